package paxos

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/pkg/paxos"
	"example.com/dsx/pkg/sim"
)

// Report describes the result.
func (r Result) Report() *report.Report {
	if r.Outcome != nil {
		out := r.reportOutcome()
		out.Suggest("dsx help paxos", "read about quorum sizes, the bugs and the checks")
		return out
	}
	title, question := "Paxos: two proposers, one value", "What stops a later proposer from replacing a value that is already chosen?"
	if r.Multi {
		title, question = "Multi-Paxos: one leader, many values", "What does a stable leader save, and what happens when it is replaced?"
	}
	out := report.New("paxos", title)
	r.summarizeQuorums(out)
	out.Summarize("chosen", report.ListOf(r.Story.Chosen, func(c paxos.Choice) report.Cell { return report.Text(string(c.Value)) }))
	r.explainStory(out, question)
	out.Notef("Each of the %d nodes is a proposer, an acceptor and a learner. A ballot is a numbered attempt, and the nodes own the numbers in turn. "+
		"A proposer needs %s (phase 1), and a value is chosen once it has %s (votes) in one ballot (phase 2). A script picks which messages arrive.",
		r.Nodes, report.Plural(r.Quorums.Phase1, "promise"), report.Plural(r.Quorums.Phase2, "acceptance"))
	figure := &report.Figure{
		Name: "story", Title: "The run, node by node", Picture: r.Story.diagram(), InTerminal: true,
		Caption: "Labels: " + strings.Join(symbolKey, "; ") + ". Messages that never arrive are left out.",
	}
	out.Add(course.DetailUnless(r.Nodes <= course.ShownLanes, figure))
	if r.Multi {
		out.AddDetails(r.Story.table())
	} else {
		out.Add(r.Story.table())
		out.Suggest("dsx paxos --multi", "see a stable leader skip phase 1")
	}
	r.reportCosts(out)
	out.Checks = append(out.Checks, r.Story.Checks()...)
	out.Suggest("dsx paxos --bug own-value", "get one rule wrong, and see two values chosen")
	out.Suggest("dsx paxos --q1 2 --q2 3", "use quorums that need not intersect")
	out.Suggest("dsx raft", "compare with Raft")
	return out
}

func (r Result) summarizeQuorums(out *report.Report) {
	out.Summarize("nodes", report.Int(r.Nodes))
	out.Summarize("q1", report.Int(r.Quorums.Phase1))
	out.Summarize("q2", report.Int(r.Quorums.Phase2))
	out.Summarize("quorums_intersect", report.Bool(!r.disjoint()))
}

func (r Result) reportOutcome() *report.Report {
	out := r.Outcome.Report()
	if r.Quorums == (paxos.Quorums{}) {
		return out
	}
	r.summarizeQuorums(out)
	if !r.disjoint() {
		return out
	}
	q := r.Quorums
	out.Notef("The quorums need not intersect: %d + %d is not more than the %d nodes. A proposer can gather %s without meeting any "+
		"acceptor of a chosen value. To be safe, raise --q1 to %d or --q2 to %d.",
		q.Phase1, q.Phase2, r.Nodes, report.Plural(q.Phase1, "promise"), r.Nodes-q.Phase2+1, r.Nodes-q.Phase1+1)
	if r.Outcome.Story == nil {
		advice := "try more --trials or another --seed"
		if r.Outcome.Exhausted != nil {
			advice = r.Outcome.Exhausted.WhyNotFound()
		}
		out.Checks = append(out.Checks, report.Check{Name: "the search exposes the quorums", Verdict: report.Unknown, Detail: "they are unsafe; " + advice})
	}
	return out
}

// row is what some nodes did in consecutive steps, each the same.
type row struct {
	nodes []string
	words string
}

// table leaves out the steps in which a node only counts a reply that reports nothing.
func (s *Story) table() *report.Table {
	var rows []row
	for i, e := range s.Trace {
		promise, _ := e.Packet.Body.(paxos.Promise)
		reports := slices.ContainsFunc(promise.Votes, func(vote paxos.Proposal) bool { return vote.Ballot > 0 })
		if len(s.Actions[i]) == 0 && e.Kind != sim.Restart && !reports {
			continue
		}
		node := name(e.Node)
		words := strings.TrimSuffix(strings.TrimPrefix(s.Accounts[i].Text, node+" "), ".")
		if last := len(rows) - 1; last >= 0 && rows[last].words == words {
			rows[last].nodes = append(rows[last].nodes, node)
		} else {
			rows = append(rows, row{nodes: []string{node}, words: words})
		}
	}
	var columns report.Columns[row]
	columns.Add("nodes", "node", func(r row) report.Cell { return report.ListOf(r.nodes, report.Text) })
	columns.Add("event", "what it does", func(r row) report.Cell { return report.Text(r.words) })
	return &report.Table{
		Name: "story", Title: "What happens, in order (replies that change nothing yet are left out)", Data: columns.Rows(rows),
	}
}

// did returns the values of one kind of action by a node.
func (s *Story) did(id sim.NodeID, action paxos.Action) (values []string) {
	for i, actions := range s.Actions {
		for _, a := range actions {
			if s.Trace[i].Node == id && a.Action == action {
				values = append(values, formatValue(a.Value))
			}
		}
	}
	return values
}

func (r Result) explainStory(out *report.Report, question string) {
	s, q, late := r.Story, r.Quorums, sim.NodeID(r.Nodes-1)
	adopted := s.did(late, paxos.Adopted)
	out.Summarize("adopted", report.ListOf(adopted, report.Text))
	if s.Violation != nil || len(s.Chosen) == 0 {
		return
	}
	overlap := fmt.Sprintf("any %d and any %d of %d nodes share at least %d", q.Phase1, q.Phase2, r.Nodes, q.Phase1+q.Phase2-r.Nodes)
	if r.Multi {
		out.Notef("%s One phase 1 covers every slot of the log, so A needed only phase 2 for each later value. %s took over with a phase 1 of its own, "+
			"and proposed %s again, not knowing what had been chosen. It could miss nothing: %s.", question, name(late), report.And(adopted), overlap)
	} else {
		out.Notef("%s Here %s wanted %s, but %s had been chosen by %s. %s did not know that, and did not need to: %s, so a promise had to "+
			"report the vote. A proposer must adopt the reported value with the highest ballot, and %s proposed %s.",
			question, name(late), report.And(s.did(late, paxos.Requested)), formatValue(s.Chosen[0].Value), report.And(cluster.Names(s.Chosen[0].Voters()...)),
			name(late), overlap, name(late), report.And(adopted))
	}
	if q != paxos.Majorities(r.Nodes) {
		out.Notef("With these quorums, phase 1 can finish with %s down and phase 2 with %d. Majorities allow %d in each.",
			report.Plural(r.Nodes-q.Phase1, "node"), r.Nodes-q.Phase2, r.Nodes-paxos.Majorities(r.Nodes).Phase1)
	}
}

func (r Result) reportCosts(out *report.Report) {
	own := r.Costs[0]
	if r.Multi {
		own, out.MainTable = r.Costs[1], "costs"
	}
	out.Summarize("messages_per_decision", report.Float(own.Decision.Messages))
	out.Summarize("round_trips_per_decision", report.Float(own.Decision.RoundTrips))
	if !r.Multi {
		out.Notef("Without faults, a decision takes %s and %g messages: each other node gets a prepare, an accept and the result, "+
			"and answers the first two.", report.Plural(int(own.Decision.RoundTrips), "round trip"), own.Decision.Messages)
		out.AddDetails(r.costsTable())
		return
	}
	out.Add(r.costsTable())
	single, peer := r.Costs[0].Decision, r.Costs[2].Decision
	out.Notef("A stable leader cuts a decision from %g messages to %g; Raft takes %g. It pays for phase 1 once, as Raft pays for an "+
		"election, and it piggybacks each decision on its next message. Heartbeats and clients' messages are not counted.",
		single.Messages, own.Decision.Messages, peer.Messages)
}

func (r Result) costsTable() *report.Table {
	hasLeader := func(c Cost) bool { return c.Takeover != nil }
	var columns report.Columns[Cost]
	columns.Add("protocol", "protocol", func(c Cost) report.Cell { return report.Text(c.Protocol) })
	columns.Add("messages", "messages", func(c Cost) report.Cell { return report.Float(c.Decision.Messages) })
	columns.Add("predicted_messages", "predicted", func(c Cost) report.Cell {
		return report.Float(c.Predicted.Messages).ShownAs(fmt.Sprintf("%s = %g", c.Formula, c.Predicted.Messages))
	})
	columns.Add("round_trips", "round trips", func(c Cost) report.Cell { return report.Float(c.Decision.RoundTrips) })
	columns.Add("predicted_round_trips", "predicted", func(c Cost) report.Cell { return report.Float(c.Predicted.RoundTrips) })
	columns.Add("takeover_messages", "messages to become leader", func(c Cost) report.Cell { return report.Float(c.Takeover.Messages) }).
		NullUnless(hasLeader).ShownIf(r.Multi)
	columns.Add("takeover_round_trips", "", func(c Cost) report.Cell { return report.Float(c.Takeover.RoundTrips) }).NullUnless(hasLeader)
	return &report.Table{
		Name: "costs", Data: columns.Rows(r.Costs),
		Title: fmt.Sprintf("The cost of a decision on n = %d nodes: mean of %d, with no faults or contention", r.Nodes, measuredDecisions),
	}
}
