package shard

import (
	"fmt"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/chart"
	"example.com/dsx/pkg/ring"
)

// Report describes the result.
func (r Result) Report() *report.Report {
	cfg := r.Config
	out := report.New("shard", "Sharding: hot nodes, range scans and growth")
	out.Summarize("nodes", report.Int(cfg.Nodes))
	if cfg.KeysFile.Given() {
		r.introduceFile(out)
	} else {
		out.Summarize("requests", report.Int(cfg.Requests))
		out.Notef("Each workload sends %s to %s. Uniform and Zipf (exponent %s, the first keys most popular) choose among %s; "+
			"sequential inserts ever higher keys.",
			report.Plural(cfg.Requests, "request"), report.Plural(cfg.Nodes, "node"), report.Significant(3)(cfg.Skew), report.Plural(cfg.Keys, "key"))
	}
	out.Notef("The first half of the requests sets the ranges, and shows range-split which to split and move; the second half is measured. "+
		"Modulo is hash %% N, fixed deals out %s, and the ring has %d virtual nodes per node.",
		report.Plural(cfg.Partitions, "hash partition"), ring.DefaultVirtualNodes)
	out.Add(r.schemesTable(), r.hottestFigure())
	r.explainSchemes(out)

	movedToOld := 0
	for _, m := range r.measurements() {
		if m.Scheme != Modulo {
			movedToOld += m.MovedToOld
		}
	}
	out.Check("except under modulo, growth moves keys only to the new node", movedToOld == 0, "")
	if len(r.Incidents) > 0 {
		r.reportCascade(out)
	}
	return out
}

func (r Result) introduceFile(out *report.Report) {
	w := r.Workloads[0]
	out.Summarize("requests", report.Int(r.File.Keys))
	out.Summarize("distinct_keys", report.Int(w.Stored))
	out.Summarize("empty_lines", report.Int(r.File.EmptyLines))
	out.Notef("%s is read as %s, in order, for %s on %s.", r.Config.KeysFile.Name,
		report.Plural(r.File.Keys, "request"), report.Plural(w.Stored, "distinct key"), report.Plural(r.Config.Nodes, "node"))
	if r.File.Reading != "" {
		out.Summarize("column", report.Text(r.Config.KeysColumn.Name))
		out.Add(report.Warning(r.File.Reading))
	}
	if r.File.EmptyCells > 0 {
		out.Warnf("Passed over %s with no key.", report.Plural(r.File.EmptyCells, "row"))
	}
	if r.File.EmptyLines > 0 {
		out.Warnf("Passed over %s.", report.Plural(r.File.EmptyLines, "empty line"))
	}
	if r.File.Padded > 0 {
		out.Warnf("A space or tab at either end is part of a key, as in %s.", report.Plural(r.File.Padded, "line"))
	}
	if w.Ascending && w.Stored > 1 {
		out.Warnf("The keys are in ascending order, so they act as sequential inserts. If the file is a sorted dump rather than a log, shuffle it.")
	}
}

func (r Result) measurements() (all []Measurement) {
	for _, w := range r.Workloads {
		all = append(all, w.Schemes[:]...)
	}
	return all
}

func (r Result) schemesTable() *report.Table {
	generated := !r.Config.KeysFile.Given() // a file is not a sample, and follows no known distribution
	var columns report.Columns[Measurement]
	columns.Add("workload", "workload", func(m Measurement) report.Cell { return report.Text(m.Workload) })
	columns.Add("scheme", "scheme", func(m Measurement) report.Cell { return report.Text(m.Scheme.String()) })
	columns.Add("hottest_share", "hottest node", func(m Measurement) report.Cell {
		if m.Sampled {
			return report.Rate(m.Hottest)
		}
		return report.Float(m.Hottest.Value())
	}).Format(report.Percent)
	columns.Add("predicted_hottest_share", "predicted", func(m Measurement) report.Cell { return report.Float(m.PredictedHottest) }).
		Format(report.Percent).ShownIf(generated)
	columns.Add("scan_nodes", "scan nodes", func(m Measurement) report.Cell { return report.Float(m.ScanNodes) }).Format(report.Fixed(2))
	columns.Add("predicted_scan_nodes", "predicted", func(m Measurement) report.Cell {
		return report.Float(m.PredictedScanNodes)
	}).Format(report.Fixed(2))
	columns.Add("moved_share", "moved", func(m Measurement) report.Cell { return report.Float(m.Moved) }).Format(report.Percent)
	columns.Add("predicted_moved_share", "predicted", func(m Measurement) report.Cell { return report.Float(m.PredictedMoved) }).Format(report.Percent)
	columns.Add("measured_requests", "", func(m Measurement) report.Cell { return report.Int(m.Hottest.Trials) })
	title := "Requests on the hottest node"
	if generated {
		title += " (± 95%)"
	}
	return &report.Table{
		Name: "schemes", Title: title + ", nodes per range scan, and keys moved when a node joins",
		Data: columns.Rows(r.measurements()),
	}
}

func (r Result) explainSchemes(out *report.Report) {
	hottest := func(w Comparison, s Scheme) string { return report.Percent(w.Schemes[s].Hottest.Value()) }
	// The workload that the sentences are about: Zipf, or else the file.
	w := r.Workloads[len(r.Workloads)/2]
	load := fmt.Sprintf("A fair share is %s. In the %s workload the hottest node has %s with ranges, %s after splitting and %s with modulo; "+
		"no scheme can divide the %s that go to one key.",
		report.Percent(1/float64(r.Config.Nodes)), w.Name, hottest(w, Range), hottest(w, RangeSplit), hottest(w, Modulo), report.Percent(w.TopKeyShare))
	if last := r.Workloads[len(r.Workloads)-1]; last.Ascending && last.Schemes[RangeSplit].Hottest.Value() == 1 && last.Stored > 1 {
		load += " Splitting cannot help ascending keys: every new one lies past the last split."
	}
	out.Add(report.Note(load))
	out.Notef("In the %s workload a scan of %s touches %s nodes with ranges and %s with modulo; a client that does not know "+
		"which hashed keys exist must ask all %d. Growth moves %s of the keys with modulo, and %s with the ring.",
		w.Name, report.Plural(w.Scan, "consecutive key"), report.Fixed(2)(w.Schemes[Range].ScanNodes), report.Fixed(2)(w.Schemes[Modulo].ScanNodes),
		r.Config.Nodes, report.Percent(w.Schemes[Modulo].Moved), report.Percent(w.Schemes[Ring].Moved))
}

func (r Result) hottestFigure() *report.Figure {
	bars := chart.Bars{
		Axis:  chart.Axis{Label: "requests on the hottest node", Format: report.Percent},
		Marks: []chart.Mark{{Label: "fair share", At: 1 / float64(r.Config.Nodes)}},
	}
	for scheme := range schemeCount {
		bars.Names = append(bars.Names, scheme.String())
	}
	for _, w := range r.Workloads {
		series := chart.BarSeries{Name: w.Name}
		for _, m := range w.Schemes {
			series.Values = append(series.Values, m.Hottest.Value())
		}
		bars.Series = append(bars.Series, series)
	}
	return &report.Figure{
		Name: "hottest", Title: "The hottest node's share of the requests", Picture: bars, InTerminal: len(r.Workloads) == 1,
		Caption: "A cluster is as fast as its hottest node, so a bar near the fair share is best.",
	}
}
