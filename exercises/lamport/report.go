package lamport

import (
	"fmt"
	"strings"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/pkg/clock"
)

// Report describes the result.
func (r Result) Report() *report.Report {
	x := r.Execution
	out := report.New("lamport", "Lamport and vector clocks")
	out.Summarize("events", report.Int(x.Len()))
	out.Summarize("processes", report.Int(len(x.Processes())))
	out.Summarize("messages_received", report.Int(x.Messages()))
	out.Summarize("ordered_pairs", report.Int(r.Pairs.Ordered))
	out.Summarize("concurrent_pairs", report.Int(r.Pairs.Concurrent))
	out.Summarize("misleading_pairs", report.Int(r.misleadingPairs()))

	out.MainTable = "events"
	t := newTables(r)
	switch {
	case r.Comparison != nil:
		r.introduce(out, "")
		r.explainComparison(out, t)
		out.Add(t.figure())
		out.InDetails(func() {
			out.Add(t.events())
			r.countPairs(out, t, "")
			r.explainMisleading(out, t, "")
		})
	case r.Config.File.Given():
		r.introduce(out, "")
		r.countPairs(out, t, "")
		r.explainMisleading(out, t, "")
		out.Add(t.figure(), t.events())
	default:
		out.Notef("Exercise 1: timestamp the events of processes that exchange messages (part 1), find the concurrent pairs (2), " +
			"and explain why Lamport clocks alone cannot detect them (3).")
		r.introduce(out, "Part 1: ")
		out.Notef("Each event adds 1 to its process's Lamport time L; a receive first takes the maximum with the sender's L. " +
			"A vector clock counts the events of each process that the event knows of.")
		t.addTimestamps(out)
		r.countPairs(out, t, "Part 2: ")
		r.explainMisleading(out, t, "Part 3: ")
	}
	out.Add(t.processTable(), t.concurrentPairs())
	r.suggest(out)
	detail := ""
	if r.Backward != nil {
		detail = fmt.Sprintf("not so from %s to %s", x.Name(r.Backward.A), x.Name(r.Backward.B))
	}
	out.Check("if a happened before b, then L(a) < L(b)", r.Backward == nil, detail)
	return out
}

// addTimestamps keeps the exercise's answer within 60 lines. The diagram gives way first, since the table has the clocks.
func (t tables) addTimestamps(out *report.Report) {
	const rowsWithDiagram, rowsAlone = 17, 20 // a process takes a row of the diagram
	events := t.events()
	events.Shown = rowsAlone
	if len(t.names) > denseProcesses { // rows may wrap
		events.Shown /= 2
	}
	out.Add(course.DetailUnless(len(t.names)+t.x.Len() <= rowsWithDiagram, t.figure()), events)
}

// misleadingPairs counts the concurrent pairs whose Lamport times differ.
func (r Result) misleadingPairs() int64 { return r.Pairs.Concurrent - r.Pairs.Tied }

func (r Result) suggest(out *report.Report) {
	cfg, usual, x := r.Config, DefaultConfig(), r.Execution
	if cfg.File.Given() {
		return
	}
	// Any other run would need its own flags for the names of these events to mean the same.
	isUsual := cfg.Processes == usual.Processes && cfg.Events == usual.Events && cfg.Seed == usual.Seed
	if pair := r.Misleading; isUsual && pair != nil && r.Comparison == nil {
		out.Suggest(fmt.Sprintf("dsx lamport --compare %s,%s", x.Name(pair.A), x.Name(pair.B)), "relate any two events")
	}
	course.SuggestSolving(out)
}

// introduce, countPairs and explainMisleading start with part, which names the part of the exercise that they answer.
func (r Result) introduce(out *report.Report, part string) {
	x, file := r.Execution, r.Config.File
	size := report.Plural(x.Len(), "event") + " on " + report.Plural(len(x.Processes()), "process")
	naming := "An event is named by its process and its number there, from 1."
	if log := r.Log; log != nil {
		out.Notef("%s is a ShiViz log in which %s. It has %s, and its vector clocks imply %s, from which the Lamport times follow. %s",
			file.Name, log.Layout, size, report.Plural(x.Messages(), "message"), naming)
		if log.Sections > 1 {
			out.Notef("Its events come from %s of the file, whose markers show one execution.", report.Plural(log.Sections, "section"))
		}
		if len(log.Executions) > 1 && r.Config.Log.Execution == "" {
			out.Warnf("This is the first of %s: %s. --execution chooses another, by name or number.",
				report.Plural(len(log.Executions), "execution"), input.QuoteSome(log.Executions))
		}
		if log.Skipped > 0 {
			out.Warnf("Passed over %s with no event, starting at line %d.", report.Plural(log.Skipped, "line"), log.FirstSkipped)
		}
		out.Summarize("execution", report.Text(log.Executions[log.Chosen]))
		out.Summarize("skipped_lines", report.Int(log.Skipped))
		return
	}
	subject, unreceived := "A simulated run", "still in flight"
	if file.Given() {
		subject, unreceived = file.Name, "never received"
	}
	messages := report.Plural(x.Messages(), "message") + " received"
	if count := len(r.Trace.Unreceived); count > 0 {
		messages += fmt.Sprintf(" and %s %s", report.Count(count), unreceived)
	}
	out.Notef("%s%s has %s, with %s. %s", part, subject, size, messages, naming)
	if r.Trace.Titles > 0 {
		out.Warnf("Passed over %s above the first process.", report.Plural(r.Trace.Titles, "line"))
	}
}

func (r Result) countPairs(out *report.Report, t tables, part string) {
	all := r.Pairs.Ordered + r.Pairs.Concurrent
	if all == 0 {
		out.Notef("%sOne event makes no pair: an event is not concurrent with itself.", part)
		return
	}
	listed := `The column "concurrent events" counts them`
	if t.compact {
		listed = `The column "concurrent with" lists them (:1-3 is events 1 to 3)`
	}
	out.Notef("%sOf %s of events, %s concurrent (%s): each vector is ahead in some entry, so neither event could have influenced the other. "+
		"%s. In any other pair, the event whose vector is ahead in no entry happened before the other.",
		part, report.Plural(all, "pair"), countIs(r.Pairs.Concurrent), report.Percent(float64(r.Pairs.Concurrent)/float64(all)), listed)
	if r.Pairs.Concurrent > int64(r.Config.Pairs) {
		out.Warnf("In CSV and JSON, the table concurrent_pairs stops after %s; --pairs raises that.", report.Plural(r.Config.Pairs, "pair"))
	}
}

func countIs(n int64) string {
	if n == 1 {
		return "1 is"
	}
	return report.Count(n) + " are"
}

func (r Result) explainMisleading(out *report.Report, t tables, part string) {
	lead := part + "Lamport clocks cannot detect concurrency, because L(a) < L(b) can hold for concurrent events."
	x, pair := r.Execution, r.Misleading
	if pair == nil {
		why := "every concurrent pair has equal Lamport times"
		if r.Pairs.Concurrent == 0 {
			why = "no two events are concurrent"
		}
		out.Notef("%s This run has no example: %s.", lead, why)
		return
	}
	out.Notef("%s L(%s) = %s is less than L(%s) = %s, just as if %[2]s had happened before %[4]s. It did not: %[6]s. "+
		"One number cannot say whose events it has counted, so L wrongly suggests an order for %[7]s.",
		lead, x.Name(pair.A), report.Count(x.Lamport(pair.A)), x.Name(pair.B), report.Count(x.Lamport(pair.B)),
		t.eachIsAhead(*pair), report.Plural(r.misleadingPairs(), "concurrent pair"))
	out.AddDetails(t.some("misleading_pair", "A concurrent pair with L(a) < L(b)", pair.A, pair.B))
}

func (r Result) explainComparison(out *report.Report, t tables) {
	x, c := r.Execution, r.Comparison
	a, b := x.Name(c.A), x.Name(c.B)
	out.Summarize("relation", report.Text(c.Relation.String()))
	switch c.Relation {
	case clock.Same:
		out.Notef("These are the same event, which is neither before nor concurrent with itself.")
	case clock.Concurrent:
		out.Notef("%s and %s are concurrent: %s, so no chain of messages leads from either to the other.", a, b, t.eachIsAhead(c.Pair))
		out.Add(t.some("compared", "The two events, with their Lamport times L", c.A, c.B))
	default:
		names := make([]string, len(c.Chain))
		for i, e := range c.Chain {
			names[i] = x.Name(e)
		}
		out.Notef("%s happened %s %s: %s.", a, c.Relation, b, strings.Join(names, " → "))
		out.Add(t.some("chain", "The causal chain, with Lamport times L: each step is a message or stays within a process", c.Chain...))
	}
}

// eachIsAhead gives the entries that prove two events concurrent.
func (t tables) eachIsAhead(pair clock.Pair) string {
	ahead := func(e, other clock.Event) string {
		return fmt.Sprintf("is ahead in %s's entry (%s against %s)",
			t.names[e.Process], report.Count(e.Index), report.Count(t.x.Entry(other, e.Process)))
	}
	return fmt.Sprintf("the vector of %s %s and that of %s %s", t.x.Name(pair.A), ahead(pair.A, pair.B), t.x.Name(pair.B), ahead(pair.B, pair.A))
}
