package rubric

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/dsx/internal/learner"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

const (
	follower  = "follower"
	candidate = "candidate"
	leader    = "leader"
)

// electionSetup is all that a run depends on, besides its steps.
type electionSetup struct {
	nodes int
	electionTiming
	seed uint64
}

type electionTiming struct{ shortest, longest, heartbeat time.Duration }

// standing is what can be seen of a node.
type standing struct {
	role string
	term int64
}

func (s standing) String() string { return fmt.Sprintf("%s in term %d", s.role, s.term) }

// envelope is an opaque message with what could be seen when it was sent.
type envelope struct {
	body json.RawMessage
	term int64 // of the sender
}

// An election is a cluster of the learner's nodes in the simulator. Safety is
// checked at every step. After the first error, no more steps are taken.
type election struct {
	electionSetup
	session *session
	world   *sim.Sim[envelope]
	rng     *rand.Rand // for the script's choices
	members []*member
	winners map[int64]sim.NodeID // by term
	log     []electionEvent
	err     error
	// unsafe says that err is a broken invariant, which needs no timing to happen again.
	unsafe bool
	// tied gives the nodes all but equal random numbers.
	tied bool

	electionStory
}

// A member is one of the learner's nodes.
type member struct {
	standing
	cluster *election
	saved   json.RawMessage
	timer   time.Duration // as last set
	heard   []int64       // from each node, the highest term in which it sent what has arrived
}

// newElection returns a cluster on a calm network, with every node down.
func newElection(s *session, setup electionSetup) (*election, error) {
	e := &election{electionSetup: setup, session: s, rng: random.New(setup.seed), winners: map[int64]sim.NodeID{}}
	for range setup.nodes {
		e.members = append(e.members, &member{cluster: e, heard: slices.Repeat([]int64{-1}, setup.nodes)})
	}
	var err error
	if e.world, err = sim.New(sim.Config{Network: calmNetwork(), Down: e.all()}, e.members); err != nil {
		return nil, err
	}
	e.world.Reset(setup.seed)
	s.post("election.new", learner.Args{
		"nodes": nodeLetters(e.all()), "heartbeat_ms": setup.heartbeat.Milliseconds(),
		"timeout_min_ms": setup.shortest.Milliseconds(), "timeout_max_ms": setup.longest.Milliseconds(),
	})
	return e, nil
}

func (e *election) all() []sim.NodeID {
	ids := make([]sim.NodeID, e.nodes)
	for i := range ids {
		ids[i] = sim.NodeID(i)
	}
	return ids
}

func nodeLetter(id sim.NodeID) string { return string('A' + rune(id)) }

func nodeLetters(ids []sim.NodeID) []string {
	letters := make([]string, len(ids))
	for i, id := range ids {
		letters[i] = nodeLetter(id)
	}
	return letters
}

// take applies a step, unless it is impossible or the run has failed.
func (e *election) take(step sim.Step) {
	if e.err != nil {
		return
	}
	if step.ID == 0 {
		step.ID = e.mark() + 1
	}
	step.At = max(step.At, e.world.Now())
	e.log = append(e.log, electionEvent{Step: step})
	if e.world.Apply(step) != nil && e.err == nil {
		e.log = e.log[:len(e.log)-1] // a node's own error is in e.err, so this step was impossible
	}
}

// mark is the label of the latest step. What is sent from now on has a later cause.
func (e *election) mark() sim.StepID {
	if len(e.log) == 0 {
		return 0
	}
	return e.log[len(e.log)-1].ID
}

// Reset has nothing to forget, since a member serves one run.
func (m *member) Reset() {}

func (m *member) Start(env *sim.Env[envelope]) error {
	m.event().input = m.saved
	return m.ask(env, "election.start", learner.Args{"saved": m.saved})
}

func (m *member) Timeout(env *sim.Env[envelope], _ sim.Timer) error {
	return m.ask(env, "election.timeout", learner.Args{})
}

func (m *member) Receive(env *sim.Env[envelope], from sim.NodeID, message envelope) error {
	m.heard[from] = max(m.heard[from], message.term)
	m.event().from, m.event().input = from, message.body
	return m.ask(env, "election.receive", learner.Args{"from": nodeLetter(from), "message": message.body})
}

// event is the record of the step in progress.
func (m *member) event() *electionEvent { return &m.cluster.log[len(m.cluster.log)-1] }

// ask has the learner's program take the step in progress.
func (m *member) ask(env *sim.Env[envelope], op string, args learner.Args) error {
	e, event := m.cluster, m.event()
	event.before = m.standing
	args["node"], args["random"] = nodeLetter(env.Self), e.draw(event.Step)
	result, err := call[json.RawMessage](e.session, op, args)
	if err == nil {
		err = m.obey(env, op, result)
	}
	if err == nil {
		event.after = m.standing
		err = e.checkSafety(env.Self, event.before)
		e.unsafe = err != nil
	}
	e.err = err
	return err
}

// draw returns a step's random number. It depends on the step's label alone,
// so it stays the same when other steps are cut from the run.
func (e *election) draw(step sim.Step) float64 {
	if e.tied {
		// They differ a little, so that a node may seed a generator of its own from one.
		return random.New(e.seed, 0).Float64()/2 + float64(step.Node)/1e6
	}
	return random.New(e.seed, uint64(step.ID)).Float64()
}

// Bounds on one step, far above what an election needs.
const (
	maxTimerMillis = 1e9
	maxSends       = 100
)

// obey does what the result of a step says.
func (m *member) obey(env *sim.Env[envelope], op string, result json.RawMessage) error {
	step, err := learner.Decode[struct {
		Role string
		Term *whole
		Send []struct {
			To      string
			Message json.RawMessage
		}
		Timer *float64 `json:"timer_ms"`
		Saved json.RawMessage
	}](op, result)
	switch {
	case err != nil:
		return err
	case step.Role != follower && step.Role != candidate && step.Role != leader:
		return learner.ShapeError(op, result, `a step whose "role" is "follower", "candidate" or "leader"`)
	case step.Term == nil || *step.Term < 0:
		return learner.ShapeError(op, result, `a step whose "term" is an integer, 0 or more`)
	case step.Timer != nil && (*step.Timer < 0 || *step.Timer > maxTimerMillis):
		return learner.ShapeError(op, result, `a step whose "timer_ms" is null or from 0 to `+report.Count(int(maxTimerMillis)))
	case len(step.Send) > maxSends:
		return learner.ShapeError(op, result, fmt.Sprintf("a step that sends at most %d messages", maxSends))
	}
	m.standing, m.saved = standing{step.Role, int64(*step.Term)}, step.Saved
	event, letters := m.event(), nodeLetters(m.cluster.all())
	for _, message := range step.Send {
		to := sim.NodeID(slices.Index(letters, message.To))
		if to < 0 {
			return learner.ShapeError(op, result, `each "to" to be one of `+report.And(letters))
		}
		env.Send(to, envelope{message.Message, m.term})
		event.sentTo = append(event.sentTo, to)
	}
	if step.Timer != nil {
		m.timer = time.Duration(*step.Timer * float64(time.Millisecond))
		env.SetTimer(0, m.timer)
		event.timer = new(m.timer)
	}
	return nil
}

// checkSafety checks, after a step at a node, what holds whatever the timing.
func (e *election) checkSafety(id sim.NodeID, before standing) error {
	m, name := e.members[id], nodeLetter(id)
	if m.term < before.term {
		return &mistake{
			expected: fmt.Sprintf("%s in term %d or later", name, before.term),
			received: fmt.Sprintf("%s is back in term %d", name, m.term),
			hint:     "A term never falls: keep it in saved, and take no term from an older message.",
		}
	}
	if m.role != leader {
		return nil
	}
	if rival, taken := e.winners[m.term]; taken && rival != id {
		return &mistake{
			expected: fmt.Sprintf("at most one leader in term %d", m.term),
			received: fmt.Sprintf("both %s and %s won it", nodeLetter(rival), name),
			hint: "A node has one vote a term, and a candidate has spent its own. Keep the vote in saved, " +
				"clear it only when the term rises, and count no refusal as a vote.",
		}
	}
	e.winners[m.term] = id
	return e.checkMajority(id)
}

// checkMajority needs no look inside a message: a vote for a term can only
// have come from a node that had reached that term.
func (e *election) checkMajority(id sim.NodeID) error {
	m := e.members[id]
	voters := slices.DeleteFunc(e.all(), func(other sim.NodeID) bool { return other == id || m.heard[other] < m.term })
	if len(voters)+1 > e.nodes/2 {
		return nil
	}
	heard := "nobody"
	if len(voters) > 0 {
		heard = "only " + report.And(nodeLetters(voters))
	}
	return &mistake{
		expected: fmt.Sprintf("no leader without the votes of %d of the %d nodes", e.nodes/2+1, e.nodes),
		received: fmt.Sprintf("%s leads term %d, and has heard from %s in that term", nodeLetter(id), m.term, heard),
		hint: "A majority is more than half of all the nodes. Count each voter once, however often its " +
			"message arrives, and only if it voted in this term.",
	}
}
