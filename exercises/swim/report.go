package swim

import (
	"fmt"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/stats"
)

var (
	eventKeys   = [events]string{"first_suspicion", "first_death", "all_know", "rejoined"}
	eventTitles = [events]string{"first suspicion", "first declared dead", "all know", "back, after restart"}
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
	r.describeSettings(out)
	r.describeCrash(out)
	r.describeFaults(out)
	r.describeGrowth(out)
	r.check(out)
	return out
}

func (r Result) describeSettings(out *report.Report) {
	cfg, p := r.Config, r.SWIM.protocol
	dissemination := "Updates are only piggybacked on probes."
	if p.GossipInterval > 0 {
		dissemination = fmt.Sprintf("Updates are piggybacked on probes, and gossiped every %s.", report.Duration(p.GossipInterval))
	}
	verdict, wait := "A failed probe is a death.", "but waits for"
	if p.SuspicionMult > 0 {
		verdict, wait = fmt.Sprintf("A suspect has at least %s to refute.", report.Duration(p.ShortestSuspicion(cfg.Nodes))), "and waits about as long:"
	}
	out.Notef("%s, preset %s, delay %v, loss %s. Each node pings one other every %s, and after %s without an ack asks %s to try. "+
		"%s %s With heartbeats, every node sends to every other as often, %s %d missed heartbeats.",
		report.Plural(cfg.Nodes, "node"), cfg.Preset, cfg.Delay, report.Percent(cfg.Loss), report.Duration(p.ProbeInterval),
		report.Duration(p.ProbeTimeout), report.Plural(min(p.IndirectProbes, cfg.Nodes-2), "helper"),
		verdict, dissemination, wait, r.Heartbeats.suspicionPeriods())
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
	columns.Add("reached", "reached", func(c row) report.Cell { return report.Int(c.Seconds[c.event].Count()) })
	columns.AddMean("mean_s", "margin_s", "mean (s)", twoDecimals, func(c row) stats.Mean { return c.Seconds[c.event] })
	columns.Add("predicted_s", "predicted (s)", func(c row) report.Cell { return report.Float(c.predictedSeconds(c.event)) }).Format(twoDecimals)
	return &report.Table{Name: "detection", Title: "One node crashes, and restarts once all know", Data: columns.Rows(rows)}
}

func (r Result) describeCrash(out *report.Report) {
	out.Add(r.detectionTable(), r.detectionFigure())
	if all := r.SWIM.Seconds[AllKnow]; all.Count() > 0 {
		out.Notef("On average SWIM first suspects the crashed node after %s s, and all know that it is dead after %s s.",
			twoDecimals(r.SWIM.Seconds[FirstSuspicion].Value()), twoDecimals(all.Value()))
	}
	if !r.Config.healthy() {
		out.Notef("These times are predicted only without loss, and with a round trip shorter than the probe interval. "+
			"Here live nodes are suspected too, so a suspicion may date from before the crash, and then counts as 0 s. "+
			"A trial waits %s for all to know, and as long for all to take the node back; the means leave out those that did not get there.",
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
	var columns report.Columns[FalseDeaths]
	columns.Add("trouble", "fault", func(d FalseDeaths) report.Cell { return report.Text(d.fault()) })
	columns.Add("detector", "detector", func(d FalseDeaths) report.Cell { return report.Text(string(d.Detector)) })
	columns.Add("nodes", "", func(d FalseDeaths) report.Cell { return report.Int(d.Nodes) })
	columns.Add("loss", "", func(d FalseDeaths) report.Cell { return report.Float(d.Loss) })
	columns.Add("min_pause_s", "", func(d FalseDeaths) report.Cell { return report.Float(d.Pause.Min.Seconds()) })
	columns.Add("max_pause_s", "", func(d FalseDeaths) report.Cell { return report.Float(d.Pause.Max.Seconds()) })
	columns.Add("watched", "watched", func(d FalseDeaths) report.Cell { return report.Int(d.Declared.Trials) })
	columns.AddRate("false_death_rate", "declared dead", func(d FalseDeaths) stats.Rate { return d.Declared })
	columns.Add("predicted_false_death_rate", "predicted", func(d FalseDeaths) report.Cell {
		return report.Float(d.predictedDeclared())
	}).Format(report.Percent)
	columns.Add("probes", "", func(d FalseDeaths) report.Cell { return report.Int(d.FailedProbes.Trials) })
	columns.Add("failed_probe_rate", "failed probes", func(d FalseDeaths) report.Cell { return report.Rate(d.FailedProbes) })
	columns.Add("predicted_failed_probe_rate", "predicted", func(d FalseDeaths) report.Cell {
		return report.Float(d.predictedFailedProbes())
	}).Format(report.Percent)
	out.Add(&report.Table{
		Name: "false_deaths", Title: "Live nodes declared dead, in a cluster of " + report.Count(first.Nodes),
		Data: columns.Rows(r.Faults),
	})
	out.Notef("Under loss every node is watched for %s; in a pause, the one that freezes. It counts if anybody declares it dead. "+
		"At %s, %s of SWIM's probes failed, and it declared dead %s of the %s watched. "+
		"No detector can tell a long enough pause from a crash.",
		report.Duration(first.period(first.periods)), first.fault(), report.Percent(first.FailedProbes.Value()),
		report.Count(first.Declared.Hits), report.Plural(first.Declared.Trials, "node"))
}

func (r Result) describeGrowth(out *report.Report) {
	var columns report.Columns[Crashes]
	columns.Add("nodes", "nodes", func(c Crashes) report.Cell { return report.Int(c.Nodes) })
	columns.Add("detector", "detector", func(c Crashes) report.Cell { return report.Text(string(c.Detector)) })
	columns.Add("trials", "trials", func(c Crashes) report.Cell { return report.Int(c.Trials) })
	columns.AddMean("messages_per_node_per_s", "messages_margin", "messages/node/s", twoDecimals, func(c Crashes) stats.Mean { return c.Load })
	columns.Add("predicted_messages_per_node_per_s", "predicted", func(c Crashes) report.Cell {
		return report.Float(c.predictedLoad())
	}).Format(twoDecimals)
	columns.AddMean("first_suspicion_s", "first_suspicion_margin_s", "first suspicion (s)", twoDecimals,
		func(c Crashes) stats.Mean { return c.Seconds[FirstSuspicion] })
	columns.AddMean("all_know_s", "all_know_margin_s", "all know (s)", twoDecimals, func(c Crashes) stats.Mean { return c.Seconds[AllKnow] })
	out.Add(&report.Table{Name: "growth", Title: "As the cluster grows", Data: columns.Rows(r.Growth)}, r.loadFigure())
	out.Notef("Before the crash, a SWIM node sends %s; a node with heartbeats sends %s.", r.loadSpan(SWIM), r.loadSpan(Heartbeats))
	if r.Config.Nodes > maxBusyNodes {
		out.Notef("Heartbeats are simulated up to %s.", report.Plural(maxBusyNodes, "node"))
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
		known += c.Seconds[AllKnow].Count()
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
