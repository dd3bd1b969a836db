package election

import (
	"fmt"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// namedCandidates is the most that a sentence names.
const namedCandidates = 6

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
	out.Add(report.Note("Part 2: "+r.storyCause()), course.DetailUnless(r.Config.Nodes <= course.ShownLanes, r.storyFigure()))
	out.AddDetails(r.timelineTable(), r.votesTable())
	if r.Config.Nodes > 1 && r.Config.hasMajority() {
		out.Add(report.Note("Part 3: " + r.storyResolution()))
	}
}

// storyCause says where the story comes from, and why its first term elected nobody.
func (r Result) storyCause() string {
	cfg, story := r.Config, r.Story
	switch {
	case cfg.Nodes == 1:
		return "A lone node is its own majority, so its vote cannot split."
	case !cfg.hasMajority():
		return fmt.Sprintf("Term after term, no candidate can collect %d votes.", raft.Majority(cfg.Nodes))
	}
	origin := fmt.Sprintf("Trial %s of this seed has a split vote.", report.Count(story.Trial+1))
	if story.Trial >= cfg.Trials {
		origin = fmt.Sprintf("A search past --trials found a split vote in trial %s of this seed.", report.Count(story.Trial+1))
	}
	if story.Scripted > 0 {
		origin = fmt.Sprintf("A search found no split vote, so this one is scripted: %d nodes time out together at %s, "+
			"and their requests arrive in an order that divides the votes.", story.Scripted, report.Duration(cfg.Timeout.Min))
	}
	return origin + " " + whyNobodyWon(story.Terms[0], raft.Majority(cfg.Nodes))
}

func (r Result) storyResolution() string {
	cfg, outcome := r.Config, r.Story.Outcome
	switch {
	case cfg.Timeout.Min == cfg.Timeout.Max:
		return "With a fixed timeout the nodes all time out together again in every term, so the tie never breaks."
	case !outcome.Elected:
		return fmt.Sprintf("New random timeouts had not produced a lasting leader after %s.", report.Duration(cfg.TimeCap()))
	}
	drawn := listBallots(r.Story.Terms[0].Ballots, namedCandidates, func(b Ballot) string { return report.Duration(b.Timeout) })
	return fmt.Sprintf("Each candidate of term 1 drew a new random timeout (%s). Unequal timeouts let one node start first, and %s won term %d at %s.",
		drawn, name(outcome.Victory.Leader), outcome.Victory.Term, report.Duration(outcome.Victory.At))
}

func whyNobodyWon(term TermVotes, majority int) string {
	for _, ballot := range term.Ballots {
		if len(ballot.Voters) >= majority {
			return fmt.Sprintf("In term %d, %d nodes voted for %s, but too few of their votes reached it in time.",
				term.Term, len(ballot.Voters), name(ballot.Candidate))
		}
	}
	if len(term.Ballots) == 1 {
		return fmt.Sprintf("In term %d only %s was a candidate, but its request reached too few nodes in time.", term.Term, name(term.Ballots[0].Candidate))
	}
	return fmt.Sprintf("In term %d, %d candidates shared the votes (%s) and none had %d: a node has one vote per term, "+
		"and a candidate votes for itself.", term.Term, len(term.Ballots), listBallots(term.Ballots, namedCandidates, votesOf), majority)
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
		Data: columns.Rows(r.Story.Timeline), Total: int64(len(r.Story.Timeline)),
	}
}

func (r Result) votesTable() *report.Table {
	var columns report.Columns[TermVotes]
	columns.Add("term", "term", func(t TermVotes) report.Cell { return report.Int(t.Term) })
	columns.Add("candidates", "", func(t TermVotes) report.Cell {
		return report.ListOf(t.Ballots, func(b Ballot) report.Cell { return nameCell(b.Candidate) })
	})
	columns.Add("votes", "votes per candidate", func(t TermVotes) report.Cell {
		return report.ListOf(t.Ballots, func(b Ballot) report.Cell { return report.Int(len(b.Voters)) }).ShownAs(listBallots(t.Ballots, len(t.Ballots), votesOf))
	})
	columns.Add("winner", "winner", func(t TermVotes) report.Cell { return nameCell(t.Winner) })
	return &report.Table{Name: "votes", Title: "Votes cast in each term", Data: columns.Rows(r.Story.Terms)}
}

func votesOf(b Ballot) string { return report.Count(len(b.Voters)) }

// listBallots gives a figure for each of the first candidates, and counts the others.
func listBallots(ballots []Ballot, shown int, figure func(Ballot) string) string {
	var parts []string
	for _, ballot := range ballots[:min(shown, len(ballots))] {
		parts = append(parts, name(ballot.Candidate)+": "+figure(ballot))
	}
	if rest := len(ballots) - shown; rest > 0 {
		parts = append(parts, "and "+report.Plural(rest, "other"))
	}
	return strings.Join(parts, ", ")
}
