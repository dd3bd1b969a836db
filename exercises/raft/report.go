package raft

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/cluster/rafttext"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/course"
	"example.com/dsx/internal/stats"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

func (r Result) reportStory() *report.Report {
	cfg, story, p := r.Config, r.Story, r.Config.protocol()
	nodes, spec := cfg.storyNodes(), p.Spec()
	out := report.New("raft", "Raft on "+report.Plural(nodes, "node"))
	out.Summarize("nodes", report.Int(nodes))
	for i, counter := range spec.Counters {
		out.Summarize(counter, report.Int(story.Coverage[i]))
	}
	out.Notef("How does Raft keep one log on several nodes when the leader crashes or the network splits? "+
		"An entry is committed only once a majority stores it, here %d of %d, and only a node that has every committed entry can win an election. "+
		"In this run, messages take %v one way%s, and election timeouts are %v.",
		raft.Majority(nodes), nodes, cfg.Delay, r.conditions(), input.Range{Min: p.timeout, Max: 2 * p.timeout})
	out.Notef("%s In a table, %s.", spec.Notation, spec.BoxNotation)
	for i, chapter := range story.Chapters {
		chapter.addTo(out, i == len(story.Chapters)-1)
	}
	switch {
	case story.GaveUp:
		out.Notef("The run ends here: with %s of messages lost, the nodes did not all come to agree within %s.",
			report.Percent(cfg.Loss), report.Duration(story.TimeLimit))
	case !survivesOne(nodes):
		out.Notef("The run ends here: without its leader, a cluster of %s has no majority. A crash and a partition need --nodes 3 or more.",
			report.Plural(nodes, "node"))
	}
	out.Add(story.logsTable())
	out.MainTable = "logs"
	r.addCost(out)
	out.Checks = append(out.Checks, story.Checks...)
	return out
}

// conditions words what differs from a plain run, to follow the delay.
func (r Result) conditions() (words string) {
	if r.Config.Loss > 0 {
		words += ", " + report.Percent(r.Config.Loss) + " of them are lost"
	}
	setup := r.Config.setup()
	if setup.On(rafttext.PreVote) {
		words += ", PreVote is on"
	}
	if setup.On(rafttext.CheckQuorum) {
		words += ", CheckQuorum is on"
	}
	return words
}

// addTo leaves the logs to the details, except in the last chapter. There a large cluster, whose rows wrap, shows only the first.
func (c Chapter) addTo(out *report.Report, last bool) {
	const smallCluster = 9
	out.AddDetails(report.Heading(c.Title))
	for i, point := range c.Points {
		out.Add(report.Note(point.Account), course.DetailUnless(last && (i == 0 || len(point.Nodes) <= smallCluster), point.table()))
	}
	out.Add(&report.Figure{
		Name: c.Name, Title: c.Title + ", step by step", Picture: c.Diagram,
		Caption: "Heartbeats that change nothing are left out. A label is a client's request.",
	})
}

func (n NodeState) role() string {
	if !n.Up {
		return "down"
	}
	return n.Role.String()
}

// table gives nodes that are alike one row.
func (p TurningPoint) table() *report.Table {
	type group struct {
		NodeState
		names []string
	}
	var groups []group
	for id, node := range p.Nodes {
		at := slices.IndexFunc(groups, func(g group) bool {
			return g.role() == node.role() && g.Term == node.Term && g.CommitIndex == node.CommitIndex && slices.Equal(g.Log, node.Log)
		})
		if at < 0 {
			at, groups = len(groups), append(groups, group{NodeState: node})
		}
		groups[at].names = append(groups[at].names, name(sim.NodeID(id)))
	}
	var columns report.Columns[group]
	columns.Add("", "nodes", func(g group) report.Cell { return report.Text(strings.Join(g.names, " ")) })
	columns.Add("", "role", func(g group) report.Cell { return report.Text(g.role()) })
	columns.Add("", "term", func(g group) report.Cell { return report.Int(g.Term) })
	columns.Add("", "log", func(g group) report.Cell { return report.Text(rafttext.SpellLog(g.View, len(g.Log))) })
	return &report.Table{
		Name: strings.ReplaceAll(p.Name, " ", "_"), Title: fmt.Sprintf("The logs %s, at %s", p.Name, report.Duration(p.At)), For: report.People,
		Data: columns.Rows(groups),
	}
}

func (s Story) logsTable() *report.Table {
	type row struct {
		NodeState
		id    sim.NodeID
		point TurningPoint
	}
	var rows []row
	for _, chapter := range s.Chapters {
		for _, point := range chapter.Points {
			for id, node := range point.Nodes {
				rows = append(rows, row{node, sim.NodeID(id), point})
			}
		}
	}
	var columns report.Columns[row]
	columns.Add("moment", "", func(n row) report.Cell { return report.Text(n.point.Name) })
	columns.Add("time_ms", "", func(n row) report.Cell { return report.Millis(n.point.At) })
	columns.Add("node", "", func(n row) report.Cell { return report.Text(name(n.id)) })
	columns.Add("role", "", func(n row) report.Cell { return report.Text(n.role()) })
	columns.Add("term", "", func(n row) report.Cell { return report.Int(n.Term) })
	columns.Add("commit_index", "", func(n row) report.Cell { return report.Int(n.CommitIndex) })
	columns.Add("log", "", func(n row) report.Cell {
		return report.ListOf(n.Log, func(e raft.Entry) report.Cell { return report.Text(rafttext.Entry(e)) })
	})
	return &report.Table{Name: "logs", For: report.Programs, Data: columns.Rows(rows)}
}

func (r Result) addCost(out *report.Report) {
	cost, nodes, format := r.Cost, r.Config.storyNodes(), report.Fixed(1)
	type quantity struct {
		key, title string
		measured   stats.Mean
		predicted  float64
	}
	quantities := []quantity{
		{"commit_latency_ms", "commit latency (ms)", cost.CommitMs, cost.PredictedMs},
		{"read_latency_ms", "read latency (ms)", cost.ReadMs, cost.PredictedMs},
		{"messages_per_commit", "messages per commit", cost.Messages, cost.PredictedMessages},
	}
	for _, q := range quantities {
		out.Summarize(q.key, report.Float(q.measured.Value()))
		out.Summarize("predicted_"+q.key, report.Float(q.predicted))
	}
	var columns report.Columns[quantity]
	columns.Add("quantity", "quantity", func(q quantity) report.Cell { return report.Text(q.key).ShownAs(q.title) })
	columns.AddMean("measured", "margin", "measured mean", format, func(q quantity) stats.Mean { return q.measured })
	columns.Add("predicted", "predicted", func(q quantity) report.Cell { return report.Float(q.predicted) }).Format(format)
	out.AddDetails(report.Heading("What a command costs"), &report.Table{
		Name: "cost", Data: columns.Rows(quantities),
		Title: fmt.Sprintf("%s writes and as many reads under one leader; %s", report.Count(cost.CommitMs.Count()), course.Margins),
	})
	if nodes == 1 {
		out.Notef("A lone node is its own majority, so it answers at once and sends nothing.")
		return
	}
	repeats := ""
	if r.Config.Loss > 0 {
		repeats = " What is lost is sent again with the next heartbeat, which adds to both."
	}
	out.Notef("A write waits for a round trip to %s, %s ms on average. It takes %s messages: a request and a reply for every follower.%s "+
		"A read waits as long, to confirm that the leader still leads.",
		report.Plural(raft.Majority(nodes)-1, "follower"), report.Significant(3)(cost.CommitMs.Value()), report.Significant(3)(cost.Messages.Value()), repeats)
}
