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
		out.Notef("Should keys be partitioned by range or by hash? Should a cluster rebalance automatically on load?")
	}
	r.describeSchemes(out)

	movedToOld := 0
	for _, m := range r.measurements() {
		if m.Scheme != Modulo {
			movedToOld += m.MovedToOld
		}
	}
	out.Check("except under modulo, growth moves keys only to the new node", movedToOld == 0, "")
	if !cfg.KeysFile.Given() {
		r.reportCascade(out)
		out.Add(&report.Details{Title: "Every workload and scheme, with predictions", Blocks: []report.Block{r.schemesTable(report.People)}})
	}
	r.suggest(out)
	return out
}

func (r Result) suggest(out *report.Report) {
	switch {
	case r.Config.KeysFile.Given():
		out.Suggest("dsx shard", "standard workloads, and rebalancing on load")
	case r.Config.Utilization > 0.7:
		out.Suggest("dsx shard --utilization 70%", "the same slowdown with more spare capacity")
	default:
		out.Suggest("dsx shard --utilization 90%", "the same slowdown with little spare capacity")
	}
	if !r.Config.KeysFile.Given() && r.Config.Skew < 1.5 {
		out.Suggest("dsx shard --skew 1.5", "a key so hot that no scheme can balance the load")
	}
	out.Suggest("dsx ring", "consistent hashing and virtual nodes")
}

// featured is the workload that the answer is about: Zipf, or else the file.
func (r Result) featured() Comparison { return r.Workloads[len(r.Workloads)/2] }

func (r Result) describeSchemes(out *report.Report) {
	cfg := r.Config
	schemes := &report.Listing{Title: "The schemes, fitted to the first half of the requests and measured on the second", Lines: []string{
		"range         one range of keys per node, all of the same size",
		"range-split   the same, but hot ranges are split and moved",
		"modulo        hash % N, on N nodes",
		"fixed         " + report.Plural(cfg.Partitions, "hash partition") + ", assigned to the nodes in turn",
		fmt.Sprintf("ring          consistent hashing, with %d virtual nodes per node", ring.DefaultVirtualNodes),
	}}
	out.Add(r.schemesAnswer())
	if cfg.KeysFile.Given() {
		out.Add(r.schemesTable(report.Everyone), schemes, r.hottestFigure(), r.schemesRemarks())
		return
	}
	out.Add(r.overviewTable())
	out.Notef("Each workload sends %s. Uniform chooses evenly among %s, zipf chooses the kth in proportion to 1/k^%s (Zipf's law), "+
		"and sequential inserts ever higher keys.", report.Plural(cfg.Requests, "request"), report.Plural(cfg.Keys, "key"), report.Significant(3)(cfg.Skew))
	out.Add(schemes, r.hottestFigure(), r.schemesTable(report.Programs))
	out.AddDetails(r.schemesRemarks())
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

// overviewTable has a row per scheme, and the hottest node of each workload.
func (r Result) overviewTable() *report.Table {
	featured := r.featured()
	var columns report.Columns[int]
	columns.Add("", "scheme", func(s int) report.Cell { return report.Text(Scheme(s).String()) })
	for _, w := range r.Workloads {
		columns.Add("", w.Name, func(s int) report.Cell { return report.Float(w.Schemes[s].Hottest.Value()) }).Format(report.Percent)
	}
	columns.Add("", "nodes per scan ("+featured.Name+")", func(s int) report.Cell { return report.Float(featured.Schemes[s].ScanNodes) }).
		Format(report.Fixed(2))
	columns.Add("", "keys moved on a join ("+featured.Name+")", func(s int) report.Cell { return report.Float(featured.Schemes[s].Moved) }).
		Format(report.Percent)
	return &report.Table{
		Name: "overview", For: report.People, Data: columns.Rows(report.Indices(int(schemeCount))),
		Title: "The hottest node's share of the requests in three workloads, and the cost of scans and joins",
	}
}

func (r Result) schemesTable(audience report.Audience) *report.Table {
	generated := !r.Config.KeysFile.Given() // a file is not a sample, and follows no known distribution
	var columns report.Columns[Measurement]
	columns.Add("workload", "workload", func(m Measurement) report.Cell { return report.Text(m.Workload) }).ShownIf(generated)
	columns.Add("scheme", "scheme", func(m Measurement) report.Cell { return report.Text(m.Scheme.String()) })
	columns.Add("hottest_share", "load on hottest node", func(m Measurement) report.Cell {
		if m.Sampled {
			return report.Rate(m.Hottest)
		}
		return report.Float(m.Hottest.Value())
	}).Format(report.Percent)
	columns.Add("predicted_hottest_share", "predicted load", func(m Measurement) report.Cell { return report.Float(m.PredictedHottest) }).
		Format(report.Percent).ShownIf(generated)
	columns.Add("scan_nodes", "nodes per scan", func(m Measurement) report.Cell { return report.Float(m.ScanNodes) }).Format(report.Fixed(2))
	columns.Add("predicted_scan_nodes", "predicted nodes", func(m Measurement) report.Cell {
		return report.Float(m.PredictedScanNodes)
	}).Format(report.Fixed(2))
	columns.Add("moved_share", "keys moved", func(m Measurement) report.Cell { return report.Float(m.Moved) }).Format(report.Percent)
	columns.Add("predicted_moved_share", "predicted moved", func(m Measurement) report.Cell { return report.Float(m.PredictedMoved) }).
		Format(report.Percent)
	columns.Add("measured_requests", "", func(m Measurement) report.Cell { return report.Int(m.Hottest.Trials) })
	return &report.Table{
		Name: "schemes", For: audience, Data: columns.Rows(r.measurements()),
		Title: "The hottest node's share of the requests, nodes per range scan, and keys moved when a node joins",
	}
}

func (r Result) schemesAnswer() report.Note {
	w, opening := r.featured(), "1. Ranges keep a scan local, and hashing spreads the load. In the zipf workload the"
	if r.Config.KeysFile.Given() {
		opening = "The"
	}
	ranges, modulo := w.Schemes[Range], w.Schemes[Modulo]
	return report.Note(fmt.Sprintf("%s hottest of %s gets %s of the requests with ranges and %s with modulo, against a fair share of %s. "+
		"A scan of %s touches %s nodes with ranges and %s with modulo.",
		opening, report.Plural(r.Config.Nodes, "node"), report.Percent(ranges.Hottest.Value()), report.Percent(modulo.Hottest.Value()),
		report.Percent(1/float64(r.Config.Nodes)), report.Plural(w.Scan, "consecutive key"), report.Fixed(2)(ranges.ScanNodes), report.Fixed(2)(modulo.ScanNodes)))
}

func (r Result) schemesRemarks() report.Note {
	w := r.featured()
	remarks := fmt.Sprintf("In the %s workload one key gets %s of the requests, which no scheme can divide.", w.Name, report.Percent(w.TopKeyShare))
	if last := r.Workloads[len(r.Workloads)-1]; last.Ascending && last.Schemes[RangeSplit].Hottest.Value() == 1 && last.Stored > 1 {
		remarks += " Splitting cannot help ascending keys: every new one lies past the last split."
	}
	return report.Note(remarks + fmt.Sprintf(" A client that scans hashed keys without knowing which exist must ask all %d nodes.", r.Config.Nodes))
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
