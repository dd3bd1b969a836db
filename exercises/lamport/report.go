package lamport

import (
	"fmt"
	"strings"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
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

	t := newTables(r)
	r.introduce(out)
	out.Add(t.figure(), t.events(), t.processTable(), t.concurrentPairs())
	r.countPairs(out)
	r.explainMisleading(out, t)
	if r.Comparison != nil {
		r.explainComparison(out, t)
	}
	detail := ""
	if r.Backward != nil {
		detail = fmt.Sprintf("not so from %s to %s", x.Name(r.Backward.A), x.Name(r.Backward.B))
	}
	out.Check("if a happened before b, then L(a) < L(b)", r.Backward == nil, detail)
	return out
}

// misleadingPairs counts the concurrent pairs whose Lamport times differ.
func (r Result) misleadingPairs() int64 { return r.Pairs.Concurrent - r.Pairs.Tied }

func (r Result) introduce(out *report.Report) {
	x, file := r.Execution, r.Config.File
	size := report.Plural(x.Len(), "event") + " on " + report.Plural(len(x.Processes()), "process")
	naming := "An event is named by its process and its place there, counting from 1."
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
	out.Notef("%s has %s, with %s. %s", subject, size, messages, naming)
	if r.Trace.Titles > 0 {
		out.Warnf("Passed over %s above the first process.", report.Plural(r.Trace.Titles, "line"))
	}
}

func (r Result) countPairs(out *report.Report) {
	all := r.Pairs.Ordered + r.Pairs.Concurrent
	if all == 0 {
		out.Notef("One event makes no pair: an event is not concurrent with itself.")
		return
	}
	out.Notef("Of %s of events, %s ordered and %s concurrent (%s). Event a happened before b when a's vector is "+
		"at most b's in every entry; when each is ahead in some entry, neither could have influenced the other.",
		report.Plural(all, "pair"), countIs(r.Pairs.Ordered), countIs(r.Pairs.Concurrent), report.Percent(float64(r.Pairs.Concurrent)/float64(all)))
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

func (r Result) explainMisleading(out *report.Report, t tables) {
	out.Add(report.Heading("Why Lamport clocks cannot detect concurrency"))
	x, pair := r.Execution, r.Misleading
	if pair == nil {
		why := "every concurrent pair has equal Lamport times"
		if r.Pairs.Concurrent == 0 {
			why = "no two events are concurrent"
		}
		out.Notef("L(a) < L(b) can hold for concurrent events too, but this run has no example: %s.", why)
		return
	}
	out.Add(t.some("misleading_pair", "A concurrent pair with L(a) < L(b)", pair.A, pair.B))
	out.Notef("L(%s) = %s is less than L(%s) = %s, just as if %[1]s had happened before %[3]s. It did not: %[5]s. "+
		"One number cannot say whose events it has counted, so it puts %[6]s of this run in an order that no message supports.",
		x.Name(pair.A), report.Count(x.Lamport(pair.A)), x.Name(pair.B), report.Count(x.Lamport(pair.B)),
		t.eachIsAhead(*pair), report.Plural(r.misleadingPairs(), "concurrent pair"))
}

func (r Result) explainComparison(out *report.Report, t tables) {
	x, c := r.Execution, r.Comparison
	a, b := x.Name(c.A), x.Name(c.B)
	out.Summarize("relation", report.Text(c.Relation.String()))
	out.Add(report.Heading(fmt.Sprintf("Comparing %s with %s", a, b)))
	switch c.Relation {
	case clock.Same:
		out.Notef("These are the same event, which is neither before nor concurrent with itself.")
	case clock.Concurrent:
		out.Add(t.some("compared", "The two events", c.A, c.B))
		out.Notef("%s and %s are concurrent: %s, so no chain of messages leads from either to the other.", a, b, t.eachIsAhead(c.Pair))
	default:
		names := make([]string, len(c.Chain))
		for i, e := range c.Chain {
			names[i] = x.Name(e)
		}
		out.Add(t.some("chain", "The causal chain: each step is a message, or moves on within a process", c.Chain...))
		out.Notef("%s happened %s %s: %s.", a, c.Relation, b, strings.Join(names, " → "))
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
