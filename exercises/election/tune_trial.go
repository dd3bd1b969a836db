package election

import (
	"context"
	"math/rand/v2"
	"time"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

const (
	// firstLeader leads when a trial begins.
	firstLeader sim.NodeID = 0
	// idleTicks is how long a trial without faults lasts, rounded up to whole timeouts.
	idleTicks = 2000
)

// ending is how a trial of a setting went.
type ending struct {
	happened  bool          // what the trial waits for: a new leader, or the loss of the old
	after     time.Duration // how long it was waited for
	cost      int           // in steps, and at least 1
	violation error         // of Election Safety
}

// experiment is one kind of trial.
type experiment func(*members, context.Context) (ending, error)

// members is a cluster at one setting, which runs trials one after another in the same memory.
type members struct {
	world   *conditions
	setting Setting
	sim     *sim.Sim[raft.Message]
	nodes   []*raft.Ticked

	faults    *rand.Rand
	elections raft.Elections
	steps     int
}

func newMembers(world *conditions, setting Setting) (*members, error) {
	m := &members{world: world, setting: setting}
	for range world.Nodes {
		node, err := raft.NewTicked(raft.TickedConfig{Tick: setting.Heartbeat, ElectionTicks: setting.ticks(), Established: true})
		if err != nil {
			return nil, err
		}
		m.nodes = append(m.nodes, node)
	}
	var err error
	m.sim, err = sim.New(sim.Config{Network: sim.Network{Delay: oneWay(world.Sample.OneWay), Loss: world.Loss}}, m.nodes)
	return m, err
}

func (m *members) try(ctx context.Context, run experiment, seed uint64) (ending, error) {
	m.sim.Reset(random.Derive(seed, 0))
	m.elections.Reset()
	m.faults, m.steps = random.New(seed, 1), 0
	end, err := run(m, ctx)
	end.cost, end.violation = max(m.steps+m.sim.Backlog(), 1), m.elections.Check()
	return end, err
}

// await runs until a step of some node makes done true, and reports whether one did in time.
func (m *members) await(ctx context.Context, until time.Duration, done func(sim.NodeID) bool) (happened bool, err error) {
	err = m.sim.Run(ctx, until, func(step sim.Step) bool {
		m.steps++
		if leader, term := m.nodes[step.Node].Leader(); leader == step.Node {
			m.elections.Observe(step.At, leader, raft.Status{Role: raft.Leader, Term: term})
		}
		happened = done(step.Node)
		return !happened
	})
	return happened, err
}

// showsDeposed reports whether a node shows that the first leader's term is over: it has
// stepped down, or another node has passed the pre-vote, which forces it to.
func (m *members) showsDeposed(id sim.NodeID) bool {
	leader, term := m.nodes[id].Leader()
	return term > 1 || id == firstLeader && leader != firstLeader
}

// injectFault lets heartbeats flow, then crashes or pauses the first leader at a random
// moment, which it returns.
func (m *members) injectFault(ctx context.Context, fault sim.Kind) (time.Duration, error) {
	at := sim.Uniform{Min: m.setting.window() / 2, Max: m.setting.window()/2 + m.setting.Heartbeat}.Draw(m.faults)
	if _, err := m.await(ctx, at, func(sim.NodeID) bool { return false }); err != nil {
		return 0, err
	}
	return at, m.sim.Apply(sim.Step{Kind: fault, Node: firstLeader, At: at})
}

// crash waits from the leader's crash until a successor commits an entry, and so takes writes.
func (m *members) crash(ctx context.Context) (ending, error) {
	at, err := m.injectFault(ctx, sim.Crash)
	if err != nil {
		return ending{}, err
	}
	replaced, err := m.await(ctx, at+capTimeouts*m.setting.Timeout, func(id sim.NodeID) bool {
		if leader, _ := m.nodes[id].Leader(); leader != id || id == firstLeader {
			return false
		}
		state := m.nodes[id].View()
		return state.Log.TermAt(state.CommitIndex) == state.Term
	})
	return ending{happened: replaced, after: m.sim.Now() - at}, err
}

// pause stops the leader for a while, and sees whether that deposes it.
func (m *members) pause(ctx context.Context) (ending, error) {
	at, err := m.injectFault(ctx, sim.Pause)
	if err != nil {
		return ending{}, err
	}
	end := at + min(sim.Uniform(*m.world.Pause).Draw(m.faults), capTimeouts*m.setting.Timeout)
	if lost, err := m.await(ctx, end, m.showsDeposed); lost || err != nil {
		return ending{happened: lost}, err
	}
	if err := m.sim.Apply(sim.Step{Kind: sim.Resume, Node: firstLeader, At: end}); err != nil {
		return ending{}, err
	}
	lost, err := m.await(ctx, end+m.setting.window(), m.showsDeposed)
	return ending{happened: lost}, err
}

// idle runs the cluster with only delay and loss, until the leader is deposed or time is up.
func (m *members) idle(ctx context.Context) (ending, error) {
	length := time.Duration((idleTicks-1)/m.setting.ticks()+1) * m.setting.window()
	lost, err := m.await(ctx, length, m.showsDeposed)
	if lost {
		length = m.sim.Now()
	}
	return ending{happened: lost, after: length}, err
}

// oneWay makes a sim.Distribution of a function.
type oneWay func(*rand.Rand) time.Duration

func (draw oneWay) Draw(r *rand.Rand) time.Duration { return draw(r) }
