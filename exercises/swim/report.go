package swim

import (
	"fmt"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
)

var (
	eventKeys   = [events]string{"first_suspicion", "first_death", "all_know", "rejoined"}
	eventTitles = [events]string{"first suspicion", "first declared dead", "all declare it dead", "rejoined after restart"}
	twoDecimals = report.Fixed(2)
)

// Report describes the measurements.
func (r Result) Report() *report.Report {
	out := report.New("swim", "SWIM: failure detection by probes and gossip")
	out.Summarize("nodes", report.Int(r.Config.Nodes))
	out.Summarize("trials", report.Int(r.SWIM.Trials))
	for event, key := range eventKeys {
		out.Summarize(key+"_s", report.Float(r.SWIM.Seconds[event].Value()))
	}
	out.Summarize("messages_per_node_per_s", report.Float(r.SWIM.Load.Value()))
	out.Notef("How soon does a cluster detect a crash, how often does it declare a live node dead, and how many messages does that take? " +
		"SWIM is compared with all-to-all heartbeats.")
	r.describeSettings(out)
	r.describeCrash(out)
	r.describeFaults(out)
	r.describeGrowth(out)
	out.Add(&report.Details{Title: "False positives and failed probes, with predictions", Blocks: []report.Block{r.faultsTable(report.People)}})
	r.check(out)
	r.suggest(out)
	return out
}

func (r Result) suggest(out *report.Report) {
	if r.SWIM.protocol.IndirectProbes > 0 {
		out.Suggest("dsx swim --indirect 0 --details", "without indirect probes, many more probes fail")
	}
	if !r.Config.NoGossip {
		out.Suggest("dsx swim --no-gossip", "spread updates only on probes, as the original SWIM does")
	} else {
		out.Suggest("dsx gossip", "how fast an update spreads by gossip")
	}
	out.Suggest("dsx phi", "a failure detector that adapts its timeout")
}

func (r Result) describeSettings(out *report.Report) {
	cfg, p := r.Config, r.SWIM.protocol
	dissemination := "Updates are only piggybacked on probes."
	if p.GossipInterval > 0 {
		dissemination = fmt.Sprintf("Updates are gossiped every %s.", report.Duration(p.GossipInterval))
	}
	suspicion := "If the probe fails, it declares that node dead."
	if p.SuspicionMult > 0 {
		suspicion = fmt.Sprintf("If the probe fails, it suspects that node, which has at least %s to refute.", report.Duration(p.ShortestSuspicion(cfg.Nodes)))
	}
	out.Notef("Each of %s pings one other every %s, and after %s without an ack tries %s (ping-req). %s %s "+
		"With heartbeats, each node sends one to all every %s, and is declared dead once %d are missed. Messages take %v, and %s are lost.",
		report.Plural(cfg.Nodes, "node"), report.Duration(p.ProbeInterval), report.Duration(p.ProbeTimeout),
		report.Plural(min(p.IndirectProbes, cfg.Nodes-2), "indirect probe"), suspicion, dissemination,
		report.Duration(p.ProbeInterval), r.Heartbeats.suspicionPeriods(), cfg.Delay, report.Percent(cfg.Loss))
}

func (r Result) detectionTable() *report.Table {
	type row struct {
		Crashes
		event Event
	}
	var rows []row
	for _, c := range []Crashes{r.SWIM, r.Heartbeats} {
		for event := range events {
			rows = append(rows, row{c, event})
		}
	}
	var columns report.Columns[row]
	columns.Add("detector", "detector", func(c row) report.Cell { return report.Text(string(c.Detector)) })
	columns.Add("nodes", "nodes", func(c row) report.Cell { return report.Int(c.Nodes) })
	columns.Add("event", "event", func(c row) report.Cell { return report.Text(eventKeys[c.event]).ShownAs(eventTitles[c.event]) })
	columns.Add("trials", "trials", func(c row) report.Cell { return report.Int(c.Trials) })
	columns.Add("reached", "trials with it", func(c row) report.Cell { return report.Int(c.Seconds[c.event].Count()) })
	columns.AddMean("mean_s", "margin_s", "mean (s)", twoDecimals, func(c row) stats.Mean { return c.Seconds[c.event] })
	columns.Add("predicted_s", "predicted (s)", func(c row) report.Cell { return report.Float(c.predictedSeconds(c.event)) }).Format(twoDecimals)
	return &report.Table{Name: "detection", Title: "Time since the crash, or since the later restart; " + course.Margins, Data: columns.Rows(rows)}
}

// detection says how soon one detector makes a crash known.
func (c Crashes) detection() string {
	all := c.Seconds[AllDeclaredDead]
	if all.Count() == 0 {
		return "was not declared dead by all in any trial"
	}
	return fmt.Sprintf("is suspected after a mean of %s s, and declared dead by all after %s s",
		twoDecimals(c.Seconds[FirstSuspicion].Value()), twoDecimals(all.Value()))
}

func (r Result) describeCrash(out *report.Report) {
	out.Notef("1. With SWIM, a crashed node %s. With heartbeats, it %s.", r.SWIM.detection(), r.Heartbeats.detection())
	out.Add(r.detectionTable(), r.detectionFigure())
	if !r.Config.healthy() {
		out.Notef("These times are predicted only without loss, and with a round trip shorter than the probe interval. "+
			"Here live nodes are suspected too, so a suspicion may date from before the crash, and then counts as 0 s. "+
			"A trial waits %s for all to declare the node dead, and as long for it to rejoin; each mean is of the trials with that event.",
			report.Duration(r.SWIM.timeCap()))
	}
}

func (s Setup) fault() string {
	switch {
	case s.Pause.Min < s.Pause.Max:
		return s.Pause.String() + " pause"
	case s.paused():
		return report.Duration(s.Pause.Max) + " pause"
	}
	return report.Percent(s.Loss) + " loss"
}

func (r Result) describeFaults(out *report.Report) {
	first := r.Faults[0]
	var byFault [][]FalsePositives
	for _, d := range r.Faults {
		if d.Detector == first.Detector {
			byFault = append(byFault, nil)
		}
		byFault[len(byFault)-1] = append(byFault[len(byFault)-1], d)
	}
	var rates []string
	var columns report.Columns[[]FalsePositives]
	columns.Add("", "fault", func(row []FalsePositives) report.Cell { return report.Text(row[0].fault()) })
	for i, d := range byFault[0] {
		name := strings.Replace(string(d.Detector), ", no", " without", 1)
		columns.Add("", name, func(row []FalsePositives) report.Cell { return report.Rate(row[i].Declared) })
		rates = append(rates, report.Percent(d.Declared.Value())+" for "+name)
	}
	out.Notef("2. At %s, the share of live nodes declared dead within %s (false positives) was %s. "+
		"Without suspicion, one failed probe declares a node dead. No detector can tell a long enough pause from a crash.",
		first.fault(), report.Duration(first.period(first.periods)), report.And(rates))
	out.Add(&report.Table{
		Name: "false_positives", For: report.People, Data: columns.Rows(byFault),
		Title: fmt.Sprintf("False positives among %s; %s", report.Plural(first.Nodes, "node"), course.Margins),
	})
	out.AddDetails(report.Note("Under loss every node is observed; in a pause, only the paused node. It counts if any node declares it dead."))
	out.Add(r.faultsTable(report.Programs))
}

func (r Result) faultsTable(audience report.Audience) *report.Table {
	var columns report.Columns[FalsePositives]
	columns.Add("trouble", "fault", func(d FalsePositives) report.Cell { return report.Text(d.fault()) })
	columns.Add("detector", "detector", func(d FalsePositives) report.Cell { return report.Text(string(d.Detector)) })
	columns.Add("nodes", "", func(d FalsePositives) report.Cell { return report.Int(d.Nodes) })
	columns.Add("loss", "", func(d FalsePositives) report.Cell { return report.Float(d.Loss) })
	columns.Add("min_pause_s", "", func(d FalsePositives) report.Cell { return report.Float(d.Pause.Min.Seconds()) })
	columns.Add("max_pause_s", "", func(d FalsePositives) report.Cell { return report.Float(d.Pause.Max.Seconds()) })
	columns.Add("watched", "nodes observed", func(d FalsePositives) report.Cell { return report.Int(d.Declared.Trials) })
	columns.AddRate("false_death_rate", "declared dead", func(d FalsePositives) stats.Rate { return d.Declared })
	columns.Add("predicted_false_death_rate", "predicted dead", func(d FalsePositives) report.Cell {
		return report.Float(d.predictedDeclared())
	}).Format(report.Percent)
	columns.Add("probes", "", func(d FalsePositives) report.Cell { return report.Int(d.FailedProbes.Trials) })
	columns.Add("failed_probe_rate", "failed probes", func(d FalsePositives) report.Cell { return report.Rate(d.FailedProbes) })
	columns.Add("predicted_failed_probe_rate", "predicted failed", func(d FalsePositives) report.Cell {
		return report.Float(d.predictedFailedProbes())
	}).Format(report.Percent)
	return &report.Table{
		Name: "false_deaths", Title: "Live nodes declared dead, and probes of live nodes that failed", For: audience, Data: columns.Rows(r.Faults),
	}
}

func (r Result) describeGrowth(out *report.Report) {
	var columns report.Columns[Crashes]
	columns.Add("nodes", "nodes", func(c Crashes) report.Cell { return report.Int(c.Nodes) })
	columns.Add("detector", "detector", func(c Crashes) report.Cell { return report.Text(string(c.Detector)) })
	columns.Add("trials", "trials", func(c Crashes) report.Cell { return report.Int(c.Trials) })
	columns.AddMean("messages_per_node_per_s", "messages_margin", "messages per node per second", twoDecimals,
		func(c Crashes) stats.Mean { return c.Load })
	columns.Add("predicted_messages_per_node_per_s", "predicted messages", func(c Crashes) report.Cell {
		return report.Float(c.predictedLoad())
	}).Format(twoDecimals)
	columns.AddMean("first_suspicion_s", "first_suspicion_margin_s", "first suspicion (s)", twoDecimals,
		func(c Crashes) stats.Mean { return c.Seconds[FirstSuspicion] })
	columns.AddMean("all_know_s", "all_know_margin_s", "all declare it dead (s)", twoDecimals,
		func(c Crashes) stats.Mean { return c.Seconds[AllDeclaredDead] })
	out.Notef("3. SWIM's load on a node does not grow with the cluster unless probes fail: it sends %s. With heartbeats it sends %s.",
		r.loadSpan(SWIM), r.loadSpan(Heartbeats))
	out.AddDetails(&report.Table{Name: "growth", Title: "Load before the crash, and detection times, as the cluster grows", Data: columns.Rows(r.Growth)},
		r.loadFigure())
	if r.Config.Nodes > maxQuadraticNodes {
		out.Notef("Heartbeats are simulated up to %s.", report.Plural(maxQuadraticNodes, "node"))
	}
}

// sizes returns one detector's rows of Growth.
func (r Result) sizes(detector Detector) (rows []Crashes) {
	for _, c := range r.Growth {
		if c.Detector == detector {
			rows = append(rows, c)
		}
	}
	return rows
}

func (r Result) loadSpan(detector Detector) string {
	rows := r.sizes(detector)
	small, large := rows[0], rows[len(rows)-1]
	return fmt.Sprintf("%s messages a second among %s nodes and %s among %s",
		twoDecimals(small.Load.Value()), report.Count(small.Nodes), twoDecimals(large.Load.Value()), report.Count(large.Nodes))
}

// check tests what SWIM guarantees, which it does only on a healthy network.
func (r Result) check(out *report.Report) {
	if !r.Config.healthy() {
		return
	}
	var trials, known, rejoined, accurate int
	for _, c := range r.sizes(SWIM) {
		trials += c.Trials
		known += c.Seconds[AllDeclaredDead].Count()
		rejoined += c.Seconds[Rejoined].Count()
		accurate += c.Trials - c.FalselyDeclared
	}
	check := func(name string, held int) {
		out.Check(name, held == trials, fmt.Sprintf("in %s of %s", report.Count(held), report.Plural(trials, "trial")))
	}
	check("every live node learns of a crash", known)
	check("every node takes a restarted one back", rejoined)
	check("without loss or pauses, no live node is declared dead", accurate)
}
