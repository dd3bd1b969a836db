package drift

import (
	"fmt"
	"slices"
	"time"

	"example.com/dsx/internal/names"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/pkg/clock"
)

// Report describes the result.
func (r Result) Report() *report.Report {
	c := r.Config
	out := report.New("drift", "Physical time: drift, NTP and jumps against four kinds of clock")
	out.MainTable = "clocks"
	out.Summarize("nodes", report.Int(c.Nodes))
	out.Summarize("messages", report.Int(c.Messages))
	out.Notef("How far do physical clocks drift from true time? If one event happened before another, does it get the earlier timestamp?")
	r.describeErrors(out)
	r.describeOrder(out)
	r.describeHybrid(out)
	r.check(out)
	if c.Asymmetry < 80*time.Millisecond {
		out.Suggest("dsx drift --asymmetry 80ms --delay 10-40ms", "NTP over a wide-area network")
	} else {
		out.Suggest("dsx drift --asymmetry 0ms", "NTP over symmetric paths")
	}
	if c.Jump > c.MaxOffset {
		out.Suggest("dsx drift --jump 400ms", "a jump that hybrid clocks accept and follow")
	}
	out.Suggest("dsx lamport", "Lamport and vector clocks, event by event")
	return out
}

func (r Result) describeErrors(out *report.Report) {
	c := r.Config
	out.Notef("1. Without synchronization, the worst clock was %s off after %s: a drift of %s ppm (parts per million) gains %s a day. "+
		"With an NTP exchange every %s, the largest error at an event was %s.",
		report.Duration(r.Unsynced.Nodes[0].FinalError), report.Duration(c.Duration), report.Significant(6)(c.Drift),
		report.Duration(clock.PPM(c.Drift).Gain(24*time.Hour)), report.Duration(c.Poll), report.Duration(r.Synced.Wall.MaxError))
	out.Add(r.nodesTable())
	out.Notef("The asymmetry is how much longer a node's request to the time server takes than the reply. NTP assumes that there is none, "+
		"so it leaves a clock off by half of it. A node knows only the error bound: half the round trip. "+
		"In the table, %s.", course.Margins)
	out.Add(r.driftFigure())
}

func (r Result) describeOrder(out *report.Report) {
	c := r.Config
	out.Notef("2. Wall clocks misordered %s of events without NTP, and %s with it. Lamport, vector and hybrid logical clocks misordered %s. "+
		"A pair is misordered if a happened before b, but a's timestamp is not lower than b's.",
		report.Plural(r.Unsynced.Wall.Misordered, "pair"), report.Count(r.Synced.Wall.Misordered), report.Count(r.misorderedByLogicalClocks()))
	out.Add(r.orderTable())
	out.Notef("In each scenario %s exchange %s, which take %s. All but drift use NTP. In jump-back and jump-ahead, "+
		"A's clock jumps by %s halfway through. Wall clocks can misorder a pair once they differ by a message's delay, or one steps back.",
		report.Plural(c.Nodes, "node"), report.Plural(c.Messages, "message"), c.Delay, report.Duration(c.Jump))
	out.AddDetails(r.scenariosTable())
	out.Add(r.clocksTable())
}

func (r Result) describeHybrid(out *report.Report) {
	answer := fmt.Sprintf("3. Only hybrid logical clocks keep both the order and the time: with NTP they stayed within %s of true time, "+
		"or %s after a jump. Only vector clocks can tell that two events are concurrent.",
		report.Duration(r.Synced.Hybrid.MaxError), report.Duration(max(r.JumpBack.Hybrid.MaxError, r.JumpAhead.Hybrid.MaxError)))
	rejected := 0
	for _, o := range r.outcomes() {
		rejected += o.Rejected
	}
	if rejected > 0 {
		answer += fmt.Sprintf(" So as not to follow a fast clock, receivers rejected %s with a hybrid timestamp more than %s (--max-offset) ahead.",
			report.Plural(rejected, "message"), report.Duration(r.Config.MaxOffset))
	} else {
		answer += fmt.Sprintf(" No hybrid timestamp arrived more than %s (--max-offset) ahead, so even after a jump none was rejected.",
			report.Duration(r.Config.MaxOffset))
	}
	out.Add(report.Note(answer))
	if r.hybridWithinBound() {
		out.AddDetails(r.distanceTable())
	} else {
		out.Add(r.distanceTable())
	}
	out.Add(r.jumpFigure())
}

func (r Result) misorderedByLogicalClocks() (pairs int64) {
	for _, o := range r.outcomes() {
		pairs += o.Lamport.Misordered + o.Vector.Misordered + o.Hybrid.Misordered
	}
	return pairs
}

func (r Result) hybridWithinBound() bool {
	return !slices.ContainsFunc(r.outcomes(), func(o *Outcome) bool { return o.Hybrid.MaxError > o.hybridBound() })
}

func (r Result) check(out *report.Report) {
	bounded := !slices.ContainsFunc(r.Synced.Nodes, func(n NodeErrors) bool { return n.OutOfBound > 0 })
	out.Check("Lamport, vector and hybrid clocks put every cause before its effect", r.misorderedByLogicalClocks() == 0, "")
	out.Check("hybrid stamps stay within their bound of true time", r.hybridWithinBound(), "")
	out.Check("without a jump, NTP's error is within half the round trip, allowing for drift", bounded, "")
}

func errorChart(series ...chart.Series) chart.Lines {
	return chart.Lines{X: chart.Axis{Label: "true time (s)"}, Y: chart.Axis{Label: "ahead of true time (ms)", Zero: true}, Series: series}
}

func (r Result) driftFigure() *report.Figure {
	var series []chart.Series
	for _, i := range []int{0, r.Config.Nodes - 1} {
		series = append(series,
			chart.Series{Name: names.Letters(i) + " without NTP", Points: r.Unsynced.Nodes[i].Wall},
			chart.Series{Name: names.Letters(i) + " with NTP", Points: r.Synced.Nodes[i].Wall})
	}
	return &report.Figure{
		Name: "errors", Title: "The fastest and the slowest clock", Picture: errorChart(series...),
		Caption: "Without NTP, the error grows with the drift. Each NTP exchange brings it back to about half the path's asymmetry.",
	}
}

func (r Result) jumpFigure() *report.Figure {
	a, b := r.JumpAhead.Nodes[0], r.JumpAhead.Nodes[1]
	lines := errorChart(
		chart.Series{Name: "A's wall clock", Points: a.Wall},
		chart.Series{Name: "A's hybrid timestamps", Points: a.Hybrid, Style: chart.Dots},
		chart.Series{Name: "B's hybrid timestamps", Points: b.Hybrid, Style: chart.Dots})
	shown := r.Config.aroundJump()
	lines.X.Min, lines.X.Max = shown.Min.Seconds(), shown.Max.Seconds()
	lines.Moments = []chart.Mark{{Label: "jump", At: (r.Config.Duration / 2).Seconds()}}
	return &report.Figure{
		Name: "jump", Title: "A's clock jumps ahead until NTP steps it back", Picture: lines,
		Caption: "A hybrid clock never goes back: it waits for true time. B follows A only within the maximum offset.",
	}
}
