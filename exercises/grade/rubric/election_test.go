package rubric

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/dsx/internal/learner"
)

// raftDesign is an election: the plain one, but for the fields that are set.
type raftDesign struct {
	preVote bool    // with a sticky leader
	tick    float64 // the timer only ticks, this often
	resend  bool    // a candidate asks again at each heartbeat; needs tick
	ownRand bool    // a node seeds a generator from its first random number
	flaw    string
}

type raftArguments struct {
	Nodes      []string
	Shortest   float64 `json:"timeout_min_ms"`
	Longest    float64 `json:"timeout_max_ms"`
	Heartbeat  float64 `json:"heartbeat_ms"`
	Node, From string
	Random     float64
	Saved      raftSaved
	Message    raftMessage
}

type raftSaved struct {
	Term int    `json:"term"`
	Vote string `json:"vote,omitempty"`
}

type raftMessage struct {
	Type string `json:"type"`
	Term int    `json:"term"`
}

type raftNode struct {
	raftDesign
	raftSaved
	config, step  raftArguments
	role          string
	polling, led  bool
	votes         []string
	first         float64
	rng           *rand.Rand
	left, elapsed float64
	send          []map[string]any
	timer         *float64
}

func (d raftDesign) program() learner.Program {
	var config raftArguments
	nodes := map[string]*raftNode{}
	return solution(func(op string, args raftArguments) (any, error) {
		if op == "election.new" {
			config = args
			return nil, nil
		}
		if op == "election.start" {
			nodes[args.Node] = &raftNode{raftDesign: d, raftSaved: args.Saved, config: config, role: follower,
				first: args.Random, rng: rand.New(rand.NewPCG(uint64(args.Random*(1<<32)), 0))}
		}
		n := nodes[args.Node]
		n.step, n.send, n.timer = args, nil, nil
		switch op {
		case "election.start":
			n.restartTimeout()
		case "election.timeout":
			n.timeout()
		default:
			n.receive(args.From, args.Message)
		}
		if d.tick > 0 && op != "election.receive" {
			n.timer = &d.tick
		}
		saved := n.raftSaved
		switch {
		case d.flaw == "saves nothing":
			saved = raftSaved{}
		case d.flaw == "forgets its vote", d.flaw == "forgets its own vote" && saved.Vote == args.Node:
			saved.Vote = ""
		}
		return map[string]any{"role": n.role, "term": n.Term, "send": n.send, "timer_ms": n.timer, "saved": saved}, nil
	})
}

func (n *raftNode) wait(ms float64) {
	if n.left = ms; n.tick == 0 {
		n.timer = &ms
	}
}

func (n *raftNode) restartTimeout() {
	r := n.step.Random
	switch {
	case n.ownRand:
		r = n.rng.Float64()
	case n.flaw == "fixed timeout":
		r = 0.5
	case n.flaw == "draws its timeout once":
		r = n.first
	case n.flaw == "ignores the settings":
		n.wait(150 + 150*r)
		return
	}
	n.wait(n.config.Shortest + r*(n.config.Longest-n.config.Shortest))
}

func (n *raftNode) tell(to, kind string, term int) {
	n.send = append(n.send, map[string]any{"to": to, "message": raftMessage{kind, term}})
}

func (n *raftNode) broadcast(kind string, term int) {
	for _, to := range n.config.Nodes {
		if to != n.step.Node {
			n.tell(to, kind, term)
		}
	}
}

func (n *raftNode) timeout() {
	n.left, n.elapsed = n.left-n.tick, n.elapsed+n.tick
	switch {
	case n.tick > 0 && n.left > 0:
		if n.resend && n.role == candidate && !n.polling && math.Mod(n.elapsed, n.config.Heartbeat) == 0 {
			n.broadcast("ask", n.Term)
		}
	case n.role == leader:
		n.beat()
	case n.preVote:
		n.role, n.polling, n.led, n.votes = candidate, true, false, []string{n.step.Node}
		n.broadcast("poll", n.Term+1)
		n.restartTimeout()
	default:
		n.startElection()
	}
}

func (n *raftNode) beat() {
	n.broadcast("beat", n.Term)
	if n.flaw != "one heartbeat" {
		n.wait(n.config.Heartbeat)
	}
}

func (n *raftNode) startElection() {
	n.role, n.polling, n.raftSaved = candidate, false, raftSaved{n.Term + 1, n.step.Node}
	if n.flaw != "keeps old votes" {
		n.votes = nil
	}
	n.count(n.step.Node)
	n.broadcast("ask", n.Term)
	if n.flaw != "tries once" {
		n.restartTimeout()
	}
}

// count reports whether a vote makes a majority.
func (n *raftNode) count(voter string) bool {
	if n.flaw == "counts duplicates" || !slices.Contains(n.votes, voter) {
		n.votes = append(n.votes, voter)
	}
	switch size := len(n.config.Nodes); n.flaw {
	case "half is enough":
		return 2*len(n.votes) >= size
	case "leaves out its own vote":
		return len(n.votes)-1 > size/2
	default:
		return len(n.votes) > size/2
	}
}

func (n *raftNode) receive(from string, m raftMessage) {
	switch {
	case m.Type == "poll":
		if m.Term > n.Term && !n.led && n.role != leader {
			n.tell(from, "would", m.Term)
		} else {
			n.tell(from, "no", n.Term)
		}
	case m.Type == "would":
		if n.polling && m.Term == n.Term+1 && n.count(from) {
			n.startElection()
		}
	case n.flaw == "never steps down" && n.role == leader:
	default:
		if m.Term > n.Term {
			if n.role == leader {
				n.restartTimeout()
			}
			n.role, n.polling, n.led, n.raftSaved = follower, false, false, raftSaved{Term: m.Term}
		}
		n.answer(from, m)
	}
}

func (n *raftNode) answer(from string, m raftMessage) {
	current := m.Term == n.Term
	switch {
	case m.Type == "ask" && current && (n.Vote == "" || n.Vote == from || n.flaw == "votes twice"):
		n.Vote = from
		n.tell(from, "vote", n.Term)
		n.restartTimeout()
	case m.Type == "ask", m.Type == "beat" && !current, m.Type == "no" && n.flaw == "answers answers":
		n.tell(from, "no", n.Term)
		if n.flaw == "answers answers" {
			n.broadcast("no", n.Term)
		}
	case m.Type == "beat":
		n.follow()
	case n.role != candidate || n.polling || !current && n.flaw != "counts stale votes":
	case (m.Type == "vote" || n.flaw == "counts refusals") && n.count(from):
		n.role = leader
		n.beat()
	}
}

func (n *raftNode) follow() {
	if n.flaw == "a candidate ignores heartbeats" && n.role == candidate {
		return
	}
	n.role, n.polling, n.led = follower, false, true
	if n.flaw == "a heartbeat frees the vote" {
		n.Vote = ""
	}
	if n.flaw != "a heartbeat leaves the timer" {
		n.restartTimeout()
	}
}

func TestElectionAcceptsEveryCorrectDesign(t *testing.T) {
	for name, design := range map[string]raftDesign{
		"plain": {}, "PreVote": {preVote: true}, "its own generator": {ownRand: true},
		"coarse ticks": {tick: 50}, "ticks, resends and PreVote": {tick: 25, resend: true, preVote: true},
	} {
		t.Run(name, func(t *testing.T) { accepts(t, electionRubric(), design.program()) })
	}
}

func TestElectionAcceptsATickEveryMillisecond(t *testing.T) {
	for _, check := range electionRubric().Checks[:2] {
		if failure := run(t, check, raftDesign{tick: 1}.program(), 1); failure != nil {
			t.Error(describe(failure))
		}
	}
}

func TestElectionCatchesCommonMistakes(t *testing.T) {
	const stays, split, restart = "a leader stays on a calm network", "a split vote is resolved", "a vote survives a restart"
	for flaw, c := range map[string]struct {
		check string
		lines int
	}{
		"ignores the settings":           {"a follower waits for its timeout", 3},
		"leaves out its own vote":        {"a bare majority is enough", 21},
		"half is enough":                 {"a minority elects nobody", 7},
		"votes twice":                    {"one leader a term", 10},
		"counts refusals":                {"one leader a term", 10},
		"a heartbeat frees the vote":     {"one leader a term", 11},
		"one heartbeat":                  {stays, 21},
		"a heartbeat leaves the timer":   {stays, 21},
		"a candidate ignores heartbeats": {stays, 21},
		"answers answers":                {split, 21},
		"fixed timeout":                  {split, 21},
		"draws its timeout once":         {split, 21},
		"tries once":                     {split, 8},
		"never steps down":               {"an old leader steps down", 22},
		"counts duplicates":              {"a duplicated vote counts once", 8},
		"counts stale votes":             {"an old vote does not count", 7},
		"keeps old votes":                {"an old vote does not count", 10},
		"saves nothing":                  {restart, 6},
		"forgets its vote":               {restart, 11},
		"forgets its own vote":           {restart, 11},
	} {
		t.Run(flaw, func(t *testing.T) { catches(t, electionRubric(), c.check, raftDesign{flaw: flaw}.program(), c.lines) })
	}
}

func TestElectionAimsAtOtherDesignsToo(t *testing.T) {
	for flaw, check := range map[string]string{
		"forgets its vote":   "a vote survives a restart",
		"counts duplicates":  "a duplicated vote counts once",
		"counts stale votes": "an old vote does not count",
		"fixed timeout":      "a split vote is resolved",
	} {
		t.Run(flaw, func(t *testing.T) {
			catches(t, electionRubric(), check, raftDesign{preVote: true, flaw: flaw}.program(), 21)
			catches(t, electionRubric(), check, raftDesign{tick: 50, resend: true, flaw: flaw}.program(), 21)
		})
	}
}

func TestElectionShrinksAFailureUnderRandomFaults(t *testing.T) {
	catches(t, electionRubric(), "loss, duplication and restarts", raftDesign{flaw: "saves nothing"}.program(), 6)
}

func TestElectionNamesTheFieldOfAMalformedStep(t *testing.T) {
	for step, field := range map[string]string{
		`null`:                                             `"role"`,
		`{"role":"Leader","term":1}`:                       `"role"`,
		`{"role":"follower","term":-1}`:                    `"term"`,
		`{"role":"follower"}`:                              `"term"`,
		`{"role":"follower","term":0,"timer_ms":-1}`:       `"timer_ms"`,
		`{"role":"follower","term":0,"timer_ms":1e300}`:    `"timer_ms"`,
		`{"role":"follower","term":0,"send":[{"to":"Z"}]}`: `"to" to be`,
	} {
		program := solution(func(string, struct{}) (any, error) { return json.RawMessage(step), nil })
		for _, check := range electionRubric().Checks {
			if got := run(t, check, program, 1); got.kind() != learner.BadShape || !strings.Contains(got.Fault.Message, field) {
				t.Fatalf("%s: %q: got %+v", step, check.Name, got)
			}
		}
	}
}

func TestElectionEndsTheCaseOfAHangWithItsStep(t *testing.T) {
	correct := raftDesign{}.program().(inProcess)
	program := inProcess(func(op string, args json.RawMessage) (any, error) {
		if op == "election.receive" {
			return nil, hang(op)
		}
		return correct(op, args)
	})
	got := catches(t, electionRubric(), "a leader is elected", program, 8)
	if got.kind() != learner.TimedOut || !strings.Contains(got.Case[len(got.Case)-1], " gets ") {
		t.Error(describe(got))
	}
}
