// Package measured tells the reader of a report what was found in a file of round trips or of heartbeats.
package measured

import (
	"fmt"

	"example.com/dsx/internal/format/latency"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
)

// Describe adds what the file held, what was assumed about it and what was passed over.
func Describe(out *report.Report, sample latency.Sample) {
	out.Summarize("round_trips", report.Int(len(sample.RoundTrips)))
	out.Summarize("round_trip_p50_ms", report.Millis(sample.Quantile(0.5)))
	out.Summarize("round_trip_max_ms", report.Millis(sample.Quantile(1)))
	text := fmt.Sprintf("%s holds %s: median %s, longest %s.", sample.Name, report.Plural(len(sample.RoundTrips), "round trip"),
		report.Duration(sample.Quantile(0.5)), report.Duration(sample.Quantile(1)))
	loss := report.Null()
	if sample.Sent > 0 {
		loss = report.Float(sample.Loss())
		text += fmt.Sprintf(" Of %s, %s got no reply (%s).", report.Plural(sample.Sent, "request"), report.Count(sample.Lost), report.Percent(sample.Loss()))
	}
	out.Summarize("round_trip_loss_rate", loss)
	if sample.Bounded > 0 {
		text += fmt.Sprintf(" For %s ping gave only a bound, such as time<1ms; half of it is used.", report.Plural(sample.Bounded, "reply"))
	}
	out.Add(report.Note(text))
	DescribeReading(out, sample.Name, sample.Reading, sample.Skipped)
}

// DescribeReading says which column of a file was read, in which unit, and what was passed over.
func DescribeReading(out *report.Report, file string, reading input.Reading, skipped []input.Skipped) {
	column, unit := report.Null(), report.Null()
	if reading.Position > 0 {
		column = report.Text(reading.Column())
		out.Add(report.Reading(fmt.Sprintf("Read %s: %s.", file, reading)))
	}
	if reading.Unit != 0 {
		unit = report.Text(input.UnitName(reading.Unit))
	}
	out.Summarize("input_column", column)
	out.Summarize("input_unit", unit)

	var kinds []string
	for _, lines := range skipped {
		kinds = append(kinds, report.Plural(lines.Count, lines.Kind))
	}
	if len(kinds) > 0 {
		out.Warnf("Passed over %s in %s.", report.And(kinds), file)
	}
}
