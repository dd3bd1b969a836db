package election

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// name is what the report calls a node: S1, S2 and so on, as the Raft paper does.
func name(id sim.NodeID) string { return "S" + strconv.Itoa(int(id)+1) }

func nameCell(id sim.NodeID) report.Cell {
	if id == sim.Nobody {
		return report.Null()
	}
	return report.Text(name(id))
}

func (r Result) tellStory(out *report.Report) {
	story := r.Story
	if len(story.Terms) == 0 {
		return // no node is running
	}
	title := "One split vote"
	if !story.Outcome.Split || !r.Config.hasMajority() {
		title = "One election"
	}
	out.Add(report.Heading(title), report.Note(r.storyOrigin()), r.storyFigure(), r.timelineTable(), r.votesTable(), report.Note(r.storyMoral()))
}

func (r Result) storyOrigin() string {
	story := r.Story
	switch {
	case story.Rivals > 0:
		return fmt.Sprintf("A search of this seed's trials met no split vote, so this one is scripted: %d nodes time out "+
			"together at %s, and their requests arrive in an order that shares out the votes. From there it runs like any other.",
			story.Rivals, report.Duration(r.Config.Timeout.Min))
	case story.Trial == 0:
		return "This is the seed's first trial; nothing in it is scripted."
	}
	return fmt.Sprintf("This is trial %s, found by searching this seed's trials for a split vote; nothing in it is scripted.",
		report.Count(story.Trial+1))
}

func (r Result) storyMoral() string {
	cfg, outcome := r.Config, r.Story.Outcome
	switch {
	case cfg.Nodes == 1:
		return "A lone node is its own majority, so its vote cannot split."
	case !cfg.hasMajority():
		return fmt.Sprintf("Term after term, no candidate can collect %d votes.", raft.Majority(cfg.Nodes))
	}
	moral := whyNobodyWon(r.Story.Terms[0], raft.Majority(cfg.Nodes)) + " "
	switch {
	case cfg.Timeout.Min == cfg.Timeout.Max:
		return moral + "With a fixed timeout they all stand together again in every term, so the tie never breaks."
	case !outcome.Elected:
		return moral + fmt.Sprintf("Fresh timeouts had not produced a lasting leader after %s.", report.Duration(cfg.TimeCap()))
	}
	return moral + fmt.Sprintf("Each wait draws a fresh random timeout, which sets the nodes apart: %s won term %d at %s.",
		name(outcome.Victory.Leader), outcome.Victory.Term, report.Duration(outcome.Victory.At))
}

func whyNobodyWon(term TermVotes, majority int) string {
	cast := 0
	for _, ballot := range term.Ballots {
		if len(ballot.Voters) >= majority {
			return fmt.Sprintf("In term %d, %d nodes voted for %s, but too few of their votes reached it in time.",
				term.Term, len(ballot.Voters), name(ballot.Candidate))
		}
		cast += len(ballot.Voters)
	}
	if len(term.Ballots) == 1 {
		return fmt.Sprintf("In term %d only %s stood, but its request reached too few nodes in time.", term.Term, name(term.Ballots[0].Candidate))
	}
	return fmt.Sprintf("In term %d, %d candidates shared %d votes and none had %d: a node has one vote per term, "+
		"and a candidate spends it on itself.", term.Term, len(term.Ballots), cast, majority)
}

func (r Result) timelineTable() *report.Table {
	scope := "in order"
	if outcome := r.Story.Outcome; !outcome.Elected || outcome.Victory.Term > storyTerms {
		scope = fmt.Sprintf("in the first %d terms", storyTerms)
	}
	type row struct {
		at   time.Duration
		node sim.NodeID
		term raft.Term
		text string
	}
	var rows []row
	before := make([]raft.Status, r.Config.Nodes)
	for i, event := range r.Story.Trace {
		after := r.Story.States[i]
		if text := describe(event, before[event.Node], after, raft.Majority(r.Config.Nodes)); text != "" && after.Term <= storyTerms {
			rows = append(rows, row{event.At, event.Node, after.Term, text})
		}
		before[event.Node] = after
	}
	var columns report.Columns[row]
	columns.Add("time_ms", "time (ms)", func(e row) report.Cell { return report.Millis(e.at) }).Format(report.Fixed(1))
	columns.Add("node", "node", func(e row) report.Cell { return nameCell(e.node) })
	columns.Add("term", "term", func(e row) report.Cell { return report.Int(e.term) })
	columns.Add("event", "what happens", func(e row) report.Cell { return report.Text(e.text) })
	return &report.Table{
		Name: "story", Title: "Timeouts and votes " + scope + " (refusals and heartbeats are left out)",
		Data: columns.Rows(rows), Shown: 24, Total: int64(len(rows)),
	}
}

// describe words an event, given its node's status on each side of it. It is
// empty for one that does not move the election on.
func describe(event sim.Event[raft.Message], before, after raft.Status, majority int) string {
	message, sender := event.Packet.Body, name(event.Packet.From)
	switch {
	case event.Kind == sim.Drop && grantsVote(message):
		return fmt.Sprintf("never gets the vote of %s, which is lost", sender)
	case event.Kind == sim.Timeout && after.Role == raft.Candidate:
		return "times out, votes for itself and asks the others" + nextTimeout(event)
	case after.Role == raft.Leader && before.Role != raft.Leader:
		if event.Kind == sim.Timeout {
			return "times out, votes for itself and becomes leader"
		}
		return fmt.Sprintf("gets the vote of %s: %d of the %d needed; becomes leader", sender, after.Votes, majority)
	case event.Kind != sim.Deliver:
		return ""
	case isRequestVote(message) && grantsVote(event.Sent[0].Body):
		return "votes for " + sender + nextTimeout(event)
	case after.Votes > before.Votes:
		return fmt.Sprintf("gets the vote of %s: %d of the %d needed", sender, after.Votes, majority)
	case before.Role == raft.Leader && after.Role != raft.Leader:
		return fmt.Sprintf("hears of a later term from %s and steps down", sender)
	}
	return ""
}

func nextTimeout(event sim.Event[raft.Message]) string {
	var wait time.Duration
	for _, change := range event.Timers {
		if change.Timer == raft.ElectionTimer {
			wait = change.After
		}
	}
	return fmt.Sprintf("; new timeout %s ms", report.Fixed(1)(stats.Millis(wait)))
}

func (r Result) votesTable() *report.Table {
	var columns report.Columns[TermVotes]
	columns.Add("term", "term", func(t TermVotes) report.Cell { return report.Int(t.Term) })
	columns.Add("candidates", "", func(t TermVotes) report.Cell {
		return report.ListOf(t.Ballots, func(b Ballot) report.Cell { return nameCell(b.Candidate) })
	})
	columns.Add("votes", "votes per candidate", func(t TermVotes) report.Cell {
		return report.ListOf(t.Ballots, func(b Ballot) report.Cell { return report.Int(len(b.Voters)) }).ShownAs(tally(t.Ballots))
	})
	columns.Add("winner", "winner", func(t TermVotes) report.Cell { return nameCell(t.Winner) })
	return &report.Table{Name: "votes", Title: "Votes cast in each term", Data: columns.Rows(r.Story.Terms)}
}

// tally spells the first few candidates' votes on one line.
func tally(ballots []Ballot) string {
	const shown = 6
	var parts []string
	for _, ballot := range ballots[:min(shown, len(ballots))] {
		parts = append(parts, fmt.Sprintf("%s: %d", name(ballot.Candidate), len(ballot.Voters)))
	}
	if rest := len(ballots) - shown; rest > 0 {
		parts = append(parts, "and "+report.Plural(rest, "other"))
	}
	return strings.Join(parts, ", ")
}

func isRequestVote(m raft.Message) bool {
	_, ok := m.(raft.RequestVote)
	return ok
}

func isHeartbeat(m raft.Message) bool {
	_, ok := m.(raft.AppendEntries)
	return ok
}

func grantsVote(m raft.Message) bool {
	reply, ok := m.(raft.RequestVoteReply)
	return ok && reply.VoteGranted
}
