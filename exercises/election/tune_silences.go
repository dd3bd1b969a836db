package election

import (
	"slices"

	"example.com/dsx/internal/format/latency"
	"example.com/dsx/internal/format/ping"
	"example.com/dsx/internal/report"
)

// silencesCause names the file's outages and stalls in the table of causes.
const silencesCause = "silences"

func (t Tuning) describeSilences(out *report.Report) {
	sample := t.Sample
	if sample.OutageLost == 0 && t.Candidates[0].SilencesPerDay == 0 { // any stalls are too brief to matter
		return
	}
	pace := "Without timestamps, requests are taken to be " + report.Duration(sample.Interval) + " apart (--interval)."
	switch {
	case sample.Pace == latency.StampedPace:
		pace = "By the timestamps, requests were " + report.Duration(sample.Interval) + " apart."
	case sample.WindowsWaits > 0:
		pace += " Windows waits " + report.Duration(ping.WindowsWait) + " more for each that times out."
	}
	longest := sample.Silences[len(sample.Silences)-1]
	out.Notef("In %s the file has %s: a run of losses too long for chance, or a stall. The longest lasted up to %s, at line %d. "+
		"Each counts as a pause of the leader, recurring as often as in the file. %s",
		spellDays(sample.Days), report.Plural(len(sample.Silences), "silence"), report.Duration(longest.Length), longest.Line, pace)
}

// explainSilences says so if the silences alone rule out a timeout.
func (t Tuning) explainSilences(out *report.Report) {
	if slices.ContainsFunc(t.Candidates, func(c Candidate) bool {
		rest := c
		rest.SilencesPerDay = 0
		return t.objection(c) != none && t.objection(rest) == none
	}) {
		out.Notef("The file's silences rule out a timeout that would otherwise qualify. If you want a new leader during such a silence, " +
			"or it was a rare event, raise --max-elections-per-day or record for longer.")
	}
}
