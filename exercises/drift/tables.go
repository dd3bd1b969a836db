package drift

import (
	"slices"

	"example.com/dsx/internal/names"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/stats"
)

const timestampBytes = 8

func (r Result) nodesTable() *report.Table {
	ms, unsynced, synced := report.Fixed(2), r.Unsynced.Nodes, r.Synced.Nodes
	var columns report.Columns[int]
	columns.Add("node", "node", func(node int) report.Cell { return report.Text(names.Letters(node)) })
	columns.Add("drift_ppm", "drift (ppm)", func(node int) report.Cell { return report.Float(float64(r.Config.driftOf(node))) })
	columns.Add("free_error_ms", "without NTP", func(node int) report.Cell { return report.Millis(unsynced[node].FinalError) }).Format(ms)
	columns.Add("asymmetry_ms", "asymmetry", func(node int) report.Cell { return report.Millis(r.Config.asymmetryOf(node)) }).Format(ms)
	columns.Add("exchanges", "exchanges", func(node int) report.Cell { return report.Int(synced[node].ErrorMs.Count()) })
	columns.AddMean("ntp_error_ms", "ntp_error_margin_ms", "with NTP", ms, func(node int) stats.Mean { return synced[node].ErrorMs })
	columns.Add("predicted_ntp_error_ms", "predicted", func(node int) report.Cell { return report.Millis(r.Config.predictedNTPError(node)) }).Format(ms)
	columns.Add("ntp_bound_ms", "error bound", func(node int) report.Cell { return report.Float(synced[node].BoundMs.Value()) }).Format(ms)
	return &report.Table{
		Name: "nodes", Title: "How far each clock is ahead, in ms: without NTP at the end, and with NTP after an exchange",
		Data: columns.Rows(report.Indices(len(synced))), Shown: 8, Total: int64(len(synced)),
	}
}

func (r Result) scenariosTable() *report.Table {
	var columns report.Columns[*Outcome]
	columns.Add("scenario", "scenario", func(o *Outcome) report.Cell { return report.Text(o.Name) })
	columns.Add("events", "events", func(o *Outcome) report.Cell { return report.Int(o.Events) })
	columns.Add("ordered_pairs", "ordered pairs", func(o *Outcome) report.Cell { return report.Int(o.Pairs.Ordered) })
	columns.Add("concurrent_pairs", "concurrent pairs", func(o *Outcome) report.Cell { return report.Int(o.Pairs.Concurrent) })
	columns.Add("refused_messages", "messages rejected", func(o *Outcome) report.Cell { return report.Int(o.Rejected) })
	columns.Add("largest_counter", "largest hybrid counter", func(o *Outcome) report.Cell { return report.Int(o.LargestCounter) })
	return &report.Table{Name: "scenarios", Title: "Events in each scenario, and their pairs by the happened-before relation", Data: columns.Rows(r.outcomes())}
}

// clockRow is one kind of clock in one scenario.
type clockRow struct {
	Accuracy
	outcome *Outcome
	clock   string
	bytes   int
}

func (r Result) clocksIn(o *Outcome) []clockRow {
	return []clockRow{
		{o.Wall, o, "wall", timestampBytes}, {o.Lamport, o, "lamport", timestampBytes},
		{o.Vector, o, "vector", timestampBytes * r.Config.Nodes}, {o.Hybrid, o, "hybrid", timestampBytes},
	}
}

func (r Result) clockRows() (rows []clockRow) {
	for _, o := range r.outcomes() {
		rows = append(rows, r.clocksIn(o)...)
	}
	return rows
}

func (c clockRow) tellsTime() bool { return c.AbsErrorMs.Count() > 0 }

// orderTable has a row per kind of clock and a column per scenario.
func (r Result) orderTable() *report.Table {
	clocks := r.clocksIn(&r.Unsynced)
	var columns report.Columns[int]
	columns.Add("", "clock", func(i int) report.Cell { return report.Text(clocks[i].clock) })
	columns.Add("", "bytes per timestamp", func(i int) report.Cell { return report.Int(clocks[i].bytes) })
	for _, o := range r.outcomes() {
		columns.Add("", o.Name, func(i int) report.Cell { return report.Int(r.clocksIn(o)[i].Misordered) })
	}
	return &report.Table{
		Name: "order", Title: "Misordered pairs in each of four scenarios", For: report.People, Data: columns.Rows(report.Indices(len(clocks))),
	}
}

// clockColumns leave untitled what orderTable shows.
func clockColumns() *report.Columns[clockRow] {
	ms := report.Fixed(2)
	var columns report.Columns[clockRow]
	columns.Add("scenario", "scenario", func(c clockRow) report.Cell { return report.Text(c.outcome.Name) })
	columns.Add("clock", "clock", func(c clockRow) report.Cell { return report.Text(c.clock) })
	columns.Add("stamp_bytes", "", func(c clockRow) report.Cell { return report.Int(c.bytes) })
	columns.Add("wrong_pairs", "", func(c clockRow) report.Cell { return report.Int(c.Misordered) })
	columns.Add("predicted_wrong_pairs", "", func(clockRow) report.Cell { return report.Int(0) }).
		NullUnless(func(c clockRow) bool { return c.clock != "wall" })
	columns.Add("mean_distance_ms", "mean", func(c clockRow) report.Cell { return report.Float(c.AbsErrorMs.Value()) }).Format(ms)
	columns.Add("max_distance_ms", "maximum", func(c clockRow) report.Cell { return report.Millis(c.MaxError) }).
		NullUnless(clockRow.tellsTime).Format(ms)
	columns.Add("distance_bound_ms", "guaranteed bound", func(c clockRow) report.Cell { return report.Millis(c.outcome.hybridBound()) }).
		NullUnless(func(c clockRow) bool { return c.clock == "hybrid" }).Format(ms)
	return &columns
}

func (r Result) clocksTable() *report.Table {
	return &report.Table{Name: "clocks", For: report.Programs, Data: clockColumns().Rows(r.clockRows())}
}

func (r Result) distanceTable() *report.Table {
	rows := slices.DeleteFunc(r.clockRows(), func(c clockRow) bool { return !c.tellsTime() })
	return &report.Table{
		Name: "distances", Title: "Distance of the events' timestamps from true time, in ms", For: report.People, Data: clockColumns().Rows(rows),
	}
}
