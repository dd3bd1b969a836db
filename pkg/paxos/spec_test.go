package paxos

import (
	"slices"
	"testing"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/sim"
)

// This file explores every state of Lamport's specification (Paxos.tla), in which
// messages are a growing set, with this package's acceptor and proposer inside it.

const specAcceptors, specBallots = 3, 3

var specValues = [...]Value{NoOp, "x", "y"}

// specVote is a Proposal in a form that keeps states small.
type specVote struct{ ballot, value uint8 }

func (v specVote) proposal() Proposal { return Proposal{Ballot(v.ballot), specValues[v.value]} }

func specVoteOf(p Proposal) specVote {
	return specVote{uint8(p.Ballot), uint8(slices.Index(specValues[:], p.Value))}
}

type specState struct {
	promised [specAcceptors]uint8
	vote     [specAcceptors]specVote
	ballots  [specBallots]specMessages
}

// specMessages is what has been sent in one ballot.
type specMessages struct {
	prepare   bool
	promisers uint8
	reports   [specAcceptors]specVote
	value     uint8
	voters    uint8
}

type spec struct {
	quorums Quorums
	ballots int
	// The mistakes, none of which is made by default.
	rules                               Rules
	acceptKeepsPromise, volatilePromise bool
}

// act returns s after acceptor a has been through do.
func (m spec) act(s specState, a int, do func(*Acceptor, *specState)) specState {
	acceptor := Acceptor{Promised: Ballot(s.promised[a]), Votes: []Proposal{s.vote[a].proposal()}}
	do(&acceptor, &s)
	s.promised[a], s.vote[a] = uint8(acceptor.Promised), specVoteOf(acceptor.Vote(0))
	return s
}

func (m spec) successors(s specState, visit func(specState)) {
	for b, sent := range s.ballots[:m.ballots] {
		next := s
		next.ballots[b].prepare = true
		visit(next)
		for a := range specAcceptors {
			if sent.prepare {
				visit(m.act(s, a, func(acceptor *Acceptor, s *specState) {
					if promise, ok := acceptor.Prepare(Prepare{Ballot: Ballot(b + 1)}); ok {
						s.ballots[b].promisers |= 1 << a
						s.ballots[b].reports[a] = specVoteOf(promise.Vote(0))
					}
				}))
			}
			if sent.value != 0 {
				visit(m.act(s, a, func(acceptor *Acceptor, s *specState) {
					if _, ok := acceptor.Accept(Accept{Proposal: Proposal{Ballot(b + 1), specValues[sent.value]}}); ok {
						s.ballots[b].voters |= 1 << a
					}
					if m.acceptKeepsPromise {
						acceptor.Promised = Ballot(s.promised[a])
					}
				}))
			}
		}
		if sent.value == 0 {
			m.proposals(s, b, visit)
		}
	}
	for a := 0; m.volatilePromise && a < specAcceptors; a++ {
		visit(m.act(s, a, func(acceptor *Acceptor, _ *specState) { acceptor.Promised = 0 }))
	}
}

// proposals visits what ballot b can propose, with each quorum and each value of its own.
func (m spec) proposals(s specState, b int, visit func(specState)) {
	sent := s.ballots[b]
	for quorum := range nodeSet(1 << specAcceptors) {
		if quorum.size() != m.quorums.Phase1 || uint8(quorum)&^sent.promisers != 0 {
			continue
		}
		for _, own := range specValues[1:] {
			p := newProposer(Ballot(b+1), m.quorums)
			for a, vote := range sent.reports {
				if quorum.has(sim.NodeID(a)) {
					p.countPromise(sim.NodeID(a), p.ballot, vote.proposal())
				}
			}
			p.propose(own, Config{Rules: m.rules}.withDefaults(specAcceptors).Rules)
			s.ballots[b].value = specVoteOf(p.proposal()).value
			visit(s)
		}
	}
}

// explore searches breadth first until two values are chosen, and returns how far it got.
func (m spec) explore() (states, depth int, agreed bool) {
	seen := map[specState]bool{{}: true}
	for level := []specState{{}}; len(level) > 0; depth++ {
		var next []specState
		for _, s := range level {
			var chosen nodeSet
			for _, sent := range s.ballots {
				if nodeSet(sent.voters).size() >= m.quorums.Phase2 {
					chosen |= 1 << sent.value
				}
			}
			if chosen.size() > 1 {
				return len(seen), depth, false
			}
			m.successors(s, func(s specState) {
				if !seen[s] {
					seen[s], next = true, append(next, s)
				}
			})
		}
		level = next
	}
	return len(seen), depth, true
}

// The figures are those of MCPaxosTiny in github.com/tlaplus/Examples.
func TestTheAcceptorAndProposerHaveThePublishedStateSpace(t *testing.T) {
	states, depth, agreed := spec{quorums: Majorities(3), ballots: 2}.explore()
	if states != 3921 || depth != 17 || !agreed {
		t.Errorf("%d states, depth %d, agreement %v; want 3921, 17, true", states, depth, agreed)
	}
}

func TestThreeBallotsAgreeInEveryState(t *testing.T) {
	// The count is that of MCPaxosSmall in the same repository.
	if states, _, agreed := (spec{quorums: Majorities(3), ballots: 3}).explore(); !agreed || states != 185_369 {
		t.Errorf("%d states, agreement %v; want 185369, true", states, agreed)
	}
}

func TestAgreementHoldsExactlyWhenQuorumsIntersect(t *testing.T) {
	for i := range 9 {
		quorums := Quorums{Phase1: i/3 + 1, Phase2: i%3 + 1}
		if _, _, agreed := (spec{quorums: quorums, ballots: 2}).explore(); agreed != quorums.Intersect(3) {
			t.Errorf("%+v: agreement %v, but Intersect says %v", quorums, agreed, !agreed)
		}
	}
}

func TestEveryRuleIsNeeded(t *testing.T) {
	for name, wrong := range map[string]spec{
		"promise on accepting": {ballots: 3, acceptKeepsPromise: true},
		"choice of value":      {ballots: 2, rules: Rules{Choose: func(own Value, _ []Proposal) Value { return own }}},
		"restart":              {ballots: 2, volatilePromise: true},
	} {
		if wrong.ballots > 2 && !testkit.Full() {
			continue
		}
		wrong.quorums = Majorities(3)
		if _, _, agreed := wrong.explore(); agreed {
			t.Errorf("agreement survives a wrong %s", name)
		}
	}
}
