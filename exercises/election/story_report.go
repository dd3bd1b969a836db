package election

import (
	"fmt"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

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
	out.Add(report.Heading(title), report.Note(r.storyOrigin()), r.storyFigure(), r.timelineTable(), r.votesTable(), report.Note(r.storyConclusion()))
}

func (r Result) storyOrigin() string {
	story := r.Story
	switch {
	case story.Scripted > 0:
		return fmt.Sprintf("A search of this seed's trials met no split vote, so this one is scripted: %d nodes time out "+
			"together at %s, and their requests arrive in an order that divides the votes. From there it runs like any other.",
			story.Scripted, report.Duration(r.Config.Timeout.Min))
	case story.Trial == 0:
		return "This is the seed's first trial; nothing in it is scripted."
	}
	return fmt.Sprintf("This is trial %s, found by searching this seed's trials for a split vote; nothing in it is scripted.",
		report.Count(story.Trial+1))
}

func (r Result) storyConclusion() string {
	cfg, outcome := r.Config, r.Story.Outcome
	switch {
	case cfg.Nodes == 1:
		return "A lone node is its own majority, so its vote cannot split."
	case !cfg.hasMajority():
		return fmt.Sprintf("Term after term, no candidate can collect %d votes.", raft.Majority(cfg.Nodes))
	}
	cause := whyNobodyWon(r.Story.Terms[0], raft.Majority(cfg.Nodes)) + " "
	switch {
	case cfg.Timeout.Min == cfg.Timeout.Max:
		return cause + "With a fixed timeout they all time out together again in every term, so the tie never breaks."
	case !outcome.Elected:
		return cause + fmt.Sprintf("Fresh timeouts had not produced a lasting leader after %s.", report.Duration(cfg.TimeCap()))
	}
	return cause + fmt.Sprintf("Each wait draws a fresh random timeout, which sets the nodes apart: %s won term %d at %s.",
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
		return fmt.Sprintf("In term %d only %s was a candidate, but its request reached too few nodes in time.", term.Term, name(term.Ballots[0].Candidate))
	}
	return fmt.Sprintf("In term %d, %d candidates shared %d votes and none had %d: a node has one vote per term, "+
		"and a candidate spends it on itself.", term.Term, len(term.Ballots), cast, majority)
}

func (r Result) storyFigure() *report.Figure {
	return &report.Figure{
		Name: "story", Title: "The election, node by node", Picture: r.Story.Diagram, InTerminal: true,
		Caption: fmt.Sprintf("A node that times out becomes a candidate, votes for itself and asks the others. It needs %s to lead, "+
			"its own included. Refusals and replies to heartbeats are left out.", report.Plural(raft.Majority(r.Config.Nodes), "vote")),
	}
}

func (r Result) timelineTable() *report.Table {
	scope := "in order"
	if outcome := r.Story.Outcome; !outcome.Elected || outcome.Victory.Term > storyTerms {
		scope = fmt.Sprintf("in the first %d terms", storyTerms)
	}
	var columns report.Columns[Event]
	columns.Add("time_ms", "time (ms)", func(e Event) report.Cell { return report.Millis(e.At) }).Format(report.Fixed(1))
	columns.Add("node", "node", func(e Event) report.Cell { return nameCell(e.Node) })
	columns.Add("term", "term", func(e Event) report.Cell { return report.Int(e.Term) })
	columns.Add("event", "what happens", func(e Event) report.Cell { return report.Text(e.Text) })
	return &report.Table{
		Name: "story", Title: "Timeouts and votes " + scope + " (refusals and heartbeats are left out)",
		Data: columns.Rows(r.Story.Timeline), Shown: 24, Total: int64(len(r.Story.Timeline)),
	}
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

// tally formats the first few candidates' votes on one line.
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
