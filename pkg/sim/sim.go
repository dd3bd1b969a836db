package sim

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/dsx/pkg/random"
)

// Forever is the last moment of virtual time.
const Forever time.Duration = math.MaxInt64

// The random streams of a run. Drawing from one never shifts another.
const (
	networkStream = iota
	nodeStreams
)

// Config is the world that the nodes run in.
type Config struct {
	Seed    uint64 // of the first run; [Sim.Reset] begins others
	Network Network
	Down    []NodeID // nodes that do not start with the others
	// Drift is how fast each node's clock gains, by NodeID: at 0.01 it shows 101 s
	// after 100 s, and its timers run out that much sooner. Missing ones are 0.
	Drift []float64
}

func (c *Config) validate(nodes int) error {
	for _, id := range c.Down {
		if id < 0 || int(id) >= nodes {
			return fmt.Errorf("node %d cannot be down: there are %d nodes, numbered from 0", id, nodes)
		}
	}
	if len(c.Drift) > nodes {
		return fmt.Errorf("there are %d drifts for %d nodes", len(c.Drift), nodes)
	}
	for _, drift := range c.Drift {
		if !(drift > -1) || math.IsInf(drift, 1) {
			return fmt.Errorf("drift %v is not a finite number above -1", drift)
		}
	}
	return c.Network.validate()
}

// Sim is a cluster of nodes with messages of type M, and its virtual time. Make one with [New], and do not copy it.
type Sim[M any] struct {
	hosts    []host[M]
	drifts   []float64
	network  Network
	links    *links // nil until a link first breaks
	messages queue[Packet[M]]
	timers   queue[alarm]
	env      Env[M]
	replies  []M
	trace    *Trace[M]

	chance random.Stream // the network's
	// dice is env.Rand. A node lends it its own source for the length of a step.
	dice rand.Rand
	lent rand.PCG

	now       time.Duration
	lastStep  StepID
	scheduled uint64 // the order of the latest message or timer, which breaks ties in time
	booted    NodeID // the nodes before this one are not waiting to start
	broken    bool   // some link does not work

	room room[M]
}

// What a Sim has room for from the start: a round of messages from each of two nodes among five.
const (
	roomNodes    = 5
	roomMessages = 2 * roomNodes
	roomTimers   = roomNodes + 1
)

// room is where a Sim's slices begin. Allocating them one by one would cost as much as a short run.
type room[M any] struct {
	hosts    [roomNodes]host[M]
	outgoing [roomNodes - 1]Outgoing[M]
	changes  [2]TimerChange

	packets       [roomMessages]Packet[M]
	packetDues    [roomMessages]due
	packetWinners [roomMessages]slot
	alarms        [roomTimers]alarm
	alarmDues     [roomTimers]due
	alarmWinners  [roomTimers]slot
}

type alarm struct {
	node  NodeID
	timer Timer
}

// New returns a simulator of the given nodes, reset with the config's seed. A
// node's index is its NodeID.
func New[M any, N Node[M]](config Config, nodes []N) (*Sim[M], error) {
	if err := config.validate(len(nodes)); err != nil {
		return nil, err
	}
	s := new(Sim[M])
	r := &s.room
	s.hosts = resized(r.hosts[:0], len(nodes))
	for i, node := range nodes {
		s.hosts[i].node = node
	}
	for _, id := range config.Down {
		s.hosts[id].initially = down
	}
	s.network, s.drifts = config.Network, slices.Clone(config.Drift)
	s.messages.items, s.messages.dues, s.messages.winners = r.packets[:], r.packetDues[:], r.packetWinners[:]
	s.timers.items, s.timers.dues, s.timers.winners = r.alarms[:], r.alarmDues[:], r.alarmWinners[:]
	s.dice = *rand.New(&s.lent)
	s.env.Nodes, s.env.Rand, s.env.Messages, s.env.Timers = len(nodes), &s.dice, r.outgoing[:0], r.changes[:0]
	s.Reset(config.Seed)
	return s, nil
}

// Reset resets every node and begins the run that seed determines, at time 0.
// Its first steps start the nodes.
func (s *Sim[M]) Reset(seed uint64) {
	s.now, s.lastStep, s.scheduled, s.booted, s.trace = 0, 0, 0, 0, nil
	if s.broken {
		s.changeLinks(&Step{Kind: Heal})
	}
	s.messages.clear(roomMessages)
	s.timers.clear(roomTimers)
	s.replies = s.replies[:0]
	s.chance.Reset(seed, networkStream)
	nodeSeed := random.Derive(seed, nodeStreams)
	for i := range s.hosts {
		s.hosts[i].reset(nodeSeed + uint64(i))
	}
}

// SetNetwork changes what befalls the messages sent from now on, in later runs too.
func (s *Sim[M]) SetNetwork(network Network) error {
	if err := network.validate(); err != nil {
		return err
	}
	s.network = network
	return nil
}

// Replies is what the latest step sent to Outside. The next step overwrites it.
func (s *Sim[M]) Replies() []M { return s.replies }

// TimerSet reports whether one of a node's timers is running.
func (s *Sim[M]) TimerSet(id NodeID, timer Timer) bool {
	return s.exists(id) && s.hosts[id].timers.get(timer) != noSlot
}

// Now is the time of the latest step.
func (s *Sim[M]) Now() time.Duration { return s.now }

// Up reports whether a node is running, and not paused.
func (s *Sim[M]) Up(id NodeID) bool { return s.exists(id) && s.hosts[id].status == up }

func (s *Sim[M]) exists(id NodeID) bool { return id >= 0 && int(id) < len(s.hosts) }

// Next returns the step that is due first, without taking it, or false when
// nothing more will happen. A message is dropped when it would have arrived, if
// the network lost it, its link is broken or its node is down.
func (s *Sim[M]) Next() (step Step, ok bool) {
	_, ok = s.choose(&step)
	return step, ok
}

// booting reports whether a node is waiting for its first start, and leaves the first such in s.booted.
func (s *Sim[M]) booting() bool {
	for ; int(s.booted) < len(s.hosts); s.booted++ {
		if s.hosts[s.booted].status == waiting {
			return true
		}
	}
	return false
}

// choose fills in an empty step, and returns the slot of its message if it has one.
func (s *Sim[M]) choose(step *Step) (message slot, found bool) {
	step.ID, step.At, message = s.lastStep+1, s.now, noSlot
	if s.booting() {
		step.Kind, step.Node = Start, s.booted
		return noSlot, true
	}
	first, arrival := s.messages.first()
	timer, expiry := s.timers.first()
	switch {
	case arrival.at < parked && arrival.precedes(expiry) == 1:
		p, kind := &s.messages.items[first], arrival.fate()
		if s.hosts[p.To].status != up || s.blocks(p.From, p.To) {
			kind = Drop
		}
		step.Kind, step.Node, step.Message, step.At = kind, p.To, p.ID, max(s.now, arrival.time())
		message, found = first, true
	case expiry.at < parked:
		a := s.timers.items[timer]
		step.Kind, step.Node, step.Timer, step.At = Timeout, a.node, a.timer, max(s.now, expiry.time())
		found = true
	}
	if calmAt := s.network.CalmAt; s.broken && calmAt > 0 && (!found || step.At >= calmAt) {
		*step = Step{ID: step.ID, At: max(s.now, calmAt), Kind: Heal, Node: Nobody}
		return noSlot, true
	}
	return message, found
}

// Run takes steps as they fall due, up to and including the time until. After
// each it calls proceed, unless that is nil, and stops if it returns false.
// The clock stays at the last step taken, which may be before until.
func (s *Sim[M]) Run(ctx context.Context, until time.Duration, proceed func(Step) bool) error {
	const stepsPerLook = 1024
	for taken := 0; ; taken++ {
		var step Step
		message, found := s.choose(&step)
		if !found || step.At > until {
			return nil
		}
		if taken%stepsPerLook == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := s.take(&step, message, nil); err != nil {
			return err
		}
		if proceed != nil && !proceed(step) {
			return nil
		}
	}
}
