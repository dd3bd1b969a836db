package replication

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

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
	if c.SaveHistory.Path != "" {
		out.Notef("The history of %s is saved in %s, for dsx check.", c.Design, c.SaveHistory.Path)
		out.Suggest("dsx check "+shellescape.Quote(c.SaveHistory.Path), "see which operations violate each level")
	}
	out.Notef("During a partition, which designs stay available, and what consistency do they give up (CAP)? " +
		"Without one, what does consistency cost in latency (PACELC)?")
	r.addPartition(out)
	out.Add(r.latencyAnswer())
	out.AddDetails(r.latencyTable(), r.latencyFigure(), r.levelsTable(), r.levelsNote())
	r.addInversion(out)
	r.addChecks(out)
	if c.overlaps() {
		out.Suggest("dsx replication --w 1 --r 1", "quorums that need not overlap")
	} else {
		out.Suggest("dsx replication --w 3 --r 1", "quorums that overlap, with fast reads")
	}
	if c.SaveHistory.Path == "" {
		out.Suggest("dsx replication --design sync-fenced --save-history run.jsonl", "save a history for dsx check")
	}
	out.Suggest("dsx quorum", "which R and W overlap")
	return out
}

func (r Result) addPartition(out *report.Report) {
	c, raft, lww := r.Config, r.of(raftDesign), r.of(multiLWW)
	out.Notef("1. A partition forces a choice. With %d of the %d nodes cut off, the leader among them, Raft answered %s of the minority's "+
		"updates and lost %s; multi-lww answered %s and lost %s.", c.minority(), c.Nodes,
		report.Percent(raft.Minority.Updates.Value()), report.Plural(raft.Lost.Hits, "acknowledged write"),
		report.Percent(lww.Minority.Updates.Value()), report.Count(lww.Lost.Hits))
	out.Add(r.partitionTable())
	out.Notef("An update is a read and then a write. A stale read misses an acknowledged write. Convergence is timed from the end of the " +
		"partition. Linearizability is n/a where a read can return several values.")
	out.Add(&report.Listing{Title: "The designs", Lines: []string{
		"async, sync   one leader, which acknowledges a write at once, or when a majority has it",
		"fenced        nodes reject a deposed leader; unfenced nodes still follow it",
		"multi         every node is a leader; last-write-wins (lww), siblings or a CRDT resolve conflicts",
		fmt.Sprintf("quorum        no leader; of a key's N = %d replicas, a write needs W = %d and a read R = %d", c.N, c.W, c.R),
		"read-repair   a read updates stale replicas; anti-entropy does so in the background",
		"sloppy        fallback nodes take the place of replicas that cannot be reached",
	}})
	out.Add(r.partitionFigure())
	out.AddDetails(r.workloadNote(), r.fencingNote(), r.partitionExplanation())
}

func (r Result) workloadNote() report.Note {
	c := r.Config
	worst := slices.MinFunc(r.Outcomes, func(a, b Outcome) int { return cmp.Compare(a.Crash.Updates.Value(), b.Crash.Updates.Value()) })
	return report.Note(fmt.Sprintf("%d clients read shopping carts, and update one by writing it back with an item more. "+
		"A write is lost if its item is missing at the end. Node A is down from %s to %s, and meanwhile every design answered at least %s "+
		"of the updates. The partition lasts from %s to %s.",
		clientsPerNode*c.Nodes, report.Duration(c.startOf(crashTurn)), report.Duration(c.startOf(restartTurn)),
		report.Percent(worst.Crash.Updates.Value()), report.Duration(c.startOf(partitionTurn)), report.Duration(c.startOf(healTurn))))
}

func (r Result) fencingNote() report.Note {
	note := fmt.Sprintf("The synchronous leader lost %s acknowledged writes without fencing, and %s with it.", r.lost(syncUnfenced), r.lost(syncFenced))
	if !r.of(syncUnfenced).Converged {
		note += " Without fencing the old leader goes on beside the new one: a split brain."
	}
	return report.Note(note)
}

// partitionExplanation explains the figures of this run that a design's name would not lead one to expect.
func (r Result) partitionExplanation() report.Note {
	c, strict := r.Config, r.of(plainQuorum)
	why := []string{"Sync-fenced reads stale values because its deposed leader answers until it learns of the new epoch."}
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
		why = append(why, "Every node holds every key, so a sloppy quorum has no fallback node.")
	} else if r.of(sloppyQuorum).Lost.Hits > r.of(multiLWW).Lost.Hits {
		why = append(why, "A fallback node starts with an empty cart, so a sloppy write can overwrite items from before the partition.")
	}
	return report.Note(strings.Join(why, " "))
}

func (r Result) lost(design string) string {
	lost := r.of(design).Lost
	return report.Count(lost.Hits) + " of " + report.Count(lost.Trials)
}

func (r Result) latencyAnswer() report.Note {
	ms := r.Config.milliseconds()
	read := func(design string) string {
		o := r.of(design)
		return fmt.Sprintf("%s ms in %s (%s stale)", ms(o.Read.Measured.Value()), design, report.Percent(o.FaultFreeStale.Value()))
	}
	return report.Note(fmt.Sprintf("2. Without faults, fresh reads cost round trips. On average a read took %s, which reads its own copy; %s; "+
		"and %s, which confirms it with a majority.", read(multiLWW), read(plainQuorum), read(raftDesign)))
}

func (r Result) levelsNote() report.Note {
	note := report.Note("A level that this run does not violate is not guaranteed. No level applies (n/a) to reads that return several values.")
	if strict := r.of(plainQuorum); !strict.Converged && strict.Levels[consistency.Eventual] == consistency.Holds {
		note += " Eventual consistency is judged by what clients read, so quorum passes although its replicas differ."
	}
	var eventual, other bool
	for _, o := range r.Outcomes {
		for level, verdict := range o.Levels {
			eventual = eventual || verdict == consistency.Unknown && level == consistency.Eventual
			other = other || verdict == consistency.Unknown && level != consistency.Eventual
		}
	}
	if eventual {
		note += " Eventual consistency is undecided where the last reads differ by a write that timed out, which may still be in flight."
	}
	if other {
		note += " Where another level is undecided, dsx check says why, given the history that --save-history writes."
	}
	return note
}

func (r Result) addInversion(out *report.Report) {
	in := r.Inversion
	out.Summarize("staged_quorum_linearizable", report.Text(in.Verdict.String()))
	if in.Verdict == consistency.Fails {
		out.Notef("3. W + R > N is not enough for linearizability, even where the table says yes: in a scripted run with no fault, " +
			"one read returned a value that was still being written, and a later read the old one.")
	} else {
		out.Notef("3. The scripted run of quorums with W + R > N showed no violation of linearizability.")
	}
	out.InDetails(func() { r.explainInversion(out) })
}

func (r Result) explainInversion(out *report.Report) {
	in := r.Inversion
	out.Notef("The scripted run uses quorum-read-repair with N = %d, W = %d, R = %d. A's write and its repairs are slow to reach the other "+
		"replicas, and the quorum of the second read leaves A out. Below, w(x,1) writes 1 to the key x, and r(x,0) is a read of x that returns 0.",
		in.N, in.W, in.R)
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
	r.checkAll(out, "lose no acknowledged write", func(o *Outcome) bool { return o.Lost.Hits == 0 }, syncFenced, multiSiblings, multiCRDT, raftDesign)
	r.checkAll(out, "converge", func(o *Outcome) bool { return o.Converged }, asyncFenced, syncFenced, multiLWW, multiSiblings, multiCRDT, raftDesign)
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
