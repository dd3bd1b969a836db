package replication

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/consistency"
)

// Report describes the result.
func (r Result) Report() *report.Report {
	c := r.Config
	out := report.New("replication", "Replication: CAP and PACELC, measured")
	out.Summarize("nodes", report.Int(c.Nodes))
	out.Summarize("n", report.Int(c.N))
	out.Summarize("w", report.Int(c.W))
	out.Summarize("r", report.Int(c.R))
	out.Notef("%d clients on %d nodes read shopping carts, and update them by reading one and writing it back with an item more. "+
		"Node A crashes at %s and returns at %s; from %s to %s, a partition leaves the leader with a minority, %d of the %d. "+
		"Async and sync have one leader; multi has one on every node; quorum has none, and for each key N = %d, W = %d, R = %d.",
		clientsPerNode*c.Nodes, c.Nodes, report.Duration(c.startOf(crashTurn)), report.Duration(c.startOf(restartTurn)),
		report.Duration(c.startOf(partitionTurn)), report.Duration(c.startOf(healTurn)), c.minority(), c.Nodes, c.N, c.W, c.R)
	out.Add(r.partitionTable(), r.partitionNote(), r.surprises(), r.partitionFigure())
	out.Add(r.latencyTable(), r.latencyNote(), r.latencyFigure(), r.levelsTable(), r.levelsNote())
	if c.SaveHistory.Path != "" {
		out.Notef("The history of %s is saved in %s, for dsx check.", c.Design, c.SaveHistory.Path)
	}
	r.addInversion(out)
	r.addChecks(out)
	return out
}

func (r Result) partitionNote() report.Note {
	raft, lww := r.of(raftDesign), r.of(multiLWW)
	note := fmt.Sprintf("Raft answered %s of the minority's updates and lost %s; multi-lww answered %s and lost %s. "+
		"Fencing took the synchronous leader's losses from %s to %s.",
		report.Percent(raft.Minority.Updates.Value()), report.Plural(raft.Lost.Hits, "acknowledged write"),
		report.Percent(lww.Minority.Updates.Value()), report.Count(lww.Lost.Hits), r.lost(syncUnfenced), r.lost(syncFenced))
	if !r.of(syncUnfenced).Converged {
		note += " Without it the old leader goes on beside the new one: a split brain."
	}
	worst := slices.MinFunc(r.Outcomes, func(a, b Outcome) int { return cmp.Compare(a.Crash.Updates.Value(), b.Crash.Updates.Value()) })
	return report.Note(note + fmt.Sprintf(" While A was down, every design answered at least %s of the updates.", report.Percent(worst.Crash.Updates.Value())))
}

// surprises explains the figures of this run that a design's name would not lead one to expect.
func (r Result) surprises() report.Note {
	c, strict := r.Config, r.of(plainQuorum)
	why := []string{"Sync-fenced reads stale values because its deposed leader answers until it hears of the new epoch."}
	if strict.Majority.Updates.Value() < 1 {
		why = append(why, fmt.Sprintf("A strict quorum refuses updates even on the majority's side, if that has fewer than %d of the key's replicas.",
			max(c.W, c.R)))
	}
	if !strict.Converged {
		why = append(why, "With no repair, a replica that missed a write stays behind.")
	}
	if !c.overlaps() {
		why = append(why, fmt.Sprintf("W + R = %d is not above N, so a read can miss an acknowledged write.", c.W+c.R))
	}
	if c.N == c.Nodes {
		why = append(why, "Every node holds every key, so a sloppy quorum has no other node to turn to.")
	} else if r.of(sloppyQuorum).Lost.Hits > r.of(multiLWW).Lost.Hits {
		why = append(why, "A fallback node starts with an empty cart, so a sloppy write can wipe out items from before the partition.")
	}
	return report.Note(strings.Join(why, " "))
}

func (r Result) lost(design string) string { return report.Count(r.of(design).Lost.Hits) }

func (r Result) latencyNote() report.Note {
	raft, local, ms := r.of(raftDesign), r.of(multiLWW), r.Config.milliseconds()
	return report.Note(fmt.Sprintf("Raft confirms each read with a majority, which took %s ms, and %s were stale; "+
		"multi-lww reads its own copy in %s ms, and %s were. Predictions count the round trips that a request waits for.",
		ms(raft.Read.Measured.Value()), report.Percent(raft.FaultFreeStale.Value()), ms(local.Read.Measured.Value()), report.Percent(local.FaultFreeStale.Value())))
}

func (r Result) levelsNote() report.Note {
	note := report.Note("RYW is read-your-writes, MR monotonic reads, MW monotonic writes and WFR writes-follow-reads. " +
		"No level applies to reads that return several values. A yes speaks of this run only.")
	if strict := r.of(plainQuorum); !strict.Converged && strict.Levels[consistency.Eventual] == consistency.Holds {
		note += " Eventual judges what clients read, so quorum passes although its copies differ."
	}
	var eventual, other bool
	for _, o := range r.Outcomes {
		for level, verdict := range o.Levels {
			eventual = eventual || verdict == consistency.Unknown && level == consistency.Eventual
			other = other || verdict == consistency.Unknown && level != consistency.Eventual
		}
	}
	if eventual {
		note += " Eventual is ? where the last reads differ by a write that timed out, which for all that clients know is still on its way."
	}
	if other {
		note += " A ? before the last column is undecided; dsx check says why, given the history that --save-history writes."
	}
	return note
}

func (r Result) addInversion(out *report.Report) {
	in := r.Inversion
	out.Summarize("staged_quorum_linearizable", report.Text(in.Verdict.String()))
	out.Add(report.Heading("W + R > N is not enough for linearizability"))
	out.Notef("A scripted run of quorum-read-repair with N = %d, W = %d, R = %d, in which nothing fails. A's write and its repairs are slow "+
		"to reach the other replicas, and the quorum of the second read leaves A out. Times are in ms.", in.N, in.W, in.R)
	if c := r.Config; !c.overlaps() {
		out.Notef("These are not the sizes of the tables, where W + R = %d is not above N = %d.", c.W+c.R, c.N)
	} else if c.R == c.N {
		out.Notef("These are not the sizes of the tables, where R = N leaves no replica out of a read.")
	}
	for _, block := range in.Explanation {
		if table, ok := block.(*report.Table); ok {
			table.For = report.Programs // the timeline shows people the same
		}
		out.Add(block)
	}
}

func (r Result) addChecks(out *report.Report) {
	raft := r.of(raftDesign)
	out.Check("raft is linearizable", raft.Levels[consistency.Linearizable] == consistency.Holds, "")
	r.checkAll(out, "lose no acknowledged write", func(o *Outcome) bool { return o.Lost.Hits == 0 }, syncFenced, multiMerge, multiCRDT, raftDesign)
	r.checkAll(out, "converge", func(o *Outcome) bool { return o.Converged }, asyncFenced, syncFenced, multiLWW, multiMerge, multiCRDT, raftDesign)
	if r.Config.overlaps() {
		failing := r.failing(func(o *Outcome) bool { return o.Lost.Hits+o.Stale.Hits == 0 }, plainQuorum, readRepair, antiEntropy)
		out.Check("strict quorums with W + R > N have no stale read and no lost write", failing == "", failing)
	}
}

func (r Result) checkAll(out *report.Report, claim string, holds func(*Outcome) bool, designs ...string) {
	failing := r.failing(holds, designs...)
	out.Check(report.And(designs)+" "+claim, failing == "", failing)
}

// failing names the designs of which something does not hold.
func (r Result) failing(holds func(*Outcome) bool, designs ...string) string {
	var names []string
	for _, design := range designs {
		if !holds(r.of(design)) {
			names = append(names, design)
		}
	}
	if names == nil {
		return ""
	}
	return "not so for " + report.And(names)
}
