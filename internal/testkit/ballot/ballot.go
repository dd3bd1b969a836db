// Package ballot is a small protocol with planted flaws, on which to test the search and the labs.
// Its nodes elect at most one winner per round, and then a new one in a later round.
package ballot

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// Timeout is the shortest wait before a node starts a round.
const Timeout = 100 * time.Millisecond

// Flaws are all off in the correct protocol.
type Flaws struct {
	ForgetsVote  bool // on a restart
	CountsCopies bool // of one grant
	StaysIdle    bool // sets no timer on a restart, and ignores requests for votes
	FailsAudit   bool // the final check, after two requests
	GivesUp      bool // on the final check, after two requests
	TrustsClock  bool // to show the true time
	FailsOnGrant bool // returns an error
}

// Message is an "ask", a "grant", or a client's "hello".
type Message struct {
	Kind  string
	Round int
}

// Protocol has one setting, "idle", which changes nothing.
func (f Flaws) Protocol() search.Protocol[Message] {
	return search.Protocol[Message]{
		Build: func(setup search.Setup) (search.Cluster[Message], error) {
			return f.NewSystem(setup.Nodes).Cluster(), nil
		},
		Settings: []search.Setting{{Name: "idle", Default: 1, Choices: []int{7, 8}}},
		Timeout:  Timeout, Kind: func(m Message) string { return m.Kind }, Counters: []string{"elections"},
	}
}

// Voter is one node.
type Voter struct {
	Voted int // the latest round in which it voted

	flaws        Flaws
	round        int // the latest that it started
	grants       [5]int
	booted, idle bool
	hint         search.Hint
	clock        time.Duration // at its latest timeout
}

// Reset forgets everything.
func (v *Voter) Reset() { *v = Voter{flaws: v.flaws} }

// Start keeps only the vote.
func (v *Voter) Start(env *sim.Env[Message]) error {
	v.idle, v.booted, v.round = v.booted && v.flaws.StaysIdle, true, 0
	if v.flaws.ForgetsVote {
		v.Voted = 0
	}
	v.wait(env)
	return nil
}

func (v *Voter) wait(env *sim.Env[Message]) {
	if !v.idle {
		env.SetTimer(0, sim.Uniform{Min: Timeout, Max: 2 * Timeout}.Draw(env.Rand))
	}
}

// Timeout starts the next round.
func (v *Voter) Timeout(env *sim.Env[Message], _ sim.Timer) error {
	v.clock = env.Now
	v.Voted++
	v.round, v.grants = v.Voted, [5]int{}
	v.grants[env.Self] = 1
	env.Broadcast(Message{"ask", v.round})
	v.wait(env)
	return nil
}

// Receive grants one vote per round, and counts those that it gets.
func (v *Voter) Receive(env *sim.Env[Message], from sim.NodeID, m Message) error {
	switch {
	case m.Kind == "ask" && m.Round > v.Voted && !v.idle:
		v.Voted, v.hint = m.Round, search.Voted
		env.Send(from, Message{"grant", m.Round})
		v.wait(env)
	case m.Kind == "grant" && v.flaws.FailsOnGrant:
		return errors.New("no handler for a grant")
	case m.Kind == "grant" && m.Round == v.round:
		if v.grants[from] == 0 || v.flaws.CountsCopies {
			v.grants[from]++
		}
		if g := v.grants; g[0]+g[1]+g[2]+g[3]+g[4] > env.Nodes/2 {
			v.hint = search.Elected
		}
	}
	return nil
}

// System is up to five voters, and what has been seen of them.
type System struct {
	Voters []*Voter

	flaws                Flaws
	winners              map[int]sim.NodeID
	twoWinners, drift    error
	atRecovery, requests int
}

// NewSystem makes a cluster.
func (f Flaws) NewSystem(nodes int) *System {
	s := &System{flaws: f, winners: map[int]sim.NodeID{}}
	for range nodes {
		s.Voters = append(s.Voters, &Voter{flaws: f})
	}
	return s
}

// Reset forgets what has been seen.
func (s *System) Reset() {
	*s = System{Voters: s.Voters, flaws: s.flaws, winners: map[int]sim.NodeID{}}
}

// Cluster has the properties "one winner", "true time", "audit" and "progress".
func (s *System) Cluster() search.Cluster[Message] {
	cluster := search.Cluster[Message]{
		Properties: []search.Property{
			search.Always("one winner", func() error { return s.twoWinners }),
			search.Always("true time", func() error { return s.drift }),
			search.Finally("audit", s.audit),
			search.Eventually("progress", s.progress),
		},
		Request: func(r *rand.Rand) (sim.NodeID, Message, bool) {
			return sim.NodeID(r.IntN(len(s.Voters))), Message{Kind: "hello"}, true
		},
		Observe:    s.observe,
		Recovering: func() { s.atRecovery = len(s.winners) },
		Counts:     func() []int { return []int{len(s.winners)} },
	}
	for _, voter := range s.Voters {
		cluster.Nodes = append(cluster.Nodes, voter)
	}
	return cluster
}

func (s *System) observe(world *sim.Sim[Message], move *sim.Move[Message]) search.Hint {
	if move.Request.Kind == "hello" {
		s.requests++
	}
	v := s.Voters[move.Node]
	if s.flaws.TrustsClock && move.Kind == sim.Timeout && v.clock != world.Now() {
		s.drift = errors.New("a clock drifts")
	}
	hint := v.hint
	if v.hint = 0; hint == search.Elected {
		if first, won := s.winners[v.round]; won && first != move.Node {
			s.twoWinners = fmt.Errorf("two won round %d", v.round)
		}
		s.winners[v.round] = move.Node
	}
	return hint
}

func (s *System) audit() error {
	switch {
	case s.requests >= 2 && s.flaws.FailsAudit:
		return errors.New("there were two requests")
	case s.requests >= 2 && s.flaws.GivesUp:
		return search.ErrUndecided
	}
	return nil
}

func (s *System) progress() error {
	if len(s.winners) == s.atRecovery {
		return errors.New("no node won a new round")
	}
	return nil
}
