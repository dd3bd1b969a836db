package ring

import (
	"slices"

	"example.com/dsx/internal/format/servers"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

// This file names the servers that get no keys. It does so in warnings, which every output format carries.

// warnOfNoPoints names the servers that could get no key, whatever the keys.
func (t transition) warnOfNoPoints(out *report.Report) {
	reason := "no point on the ring"
	if t.scheme == ring.SchemeKetama || t.scheme == ring.SchemeTwemproxy {
		reason = "too small a part of the total weight for a point on the ring"
	}
	warn := func(when string, names []string) {
		if len(names) > 0 {
			out.Warnf("Under %s, %s%s %s no keys at all: %s %s.", t.scheme, when, mentionSome(names),
				agree(len(names), "gets", "get"), agree(len(names), "it has", "each has"), reason)
		}
	}
	if t.after == nil || slices.Equal(t.before.withoutPoints, t.after.withoutPoints) {
		warn("", t.before.withoutPoints)
		return
	}
	warn("before the change, ", t.before.withoutPoints)
	warn("after the change, ", t.after.withoutPoints)
}

func warnOfSlotless(out *report.Report, file servers.File, name string) {
	if count := len(file.Slotless); count > 0 {
		out.Warnf("%s: %s %s no slots, and so no keys at all.", name, mentionSome(file.Slotless), agree(count, "has", "have"))
	}
}

// warnOfEmpty names the servers that could get keys, but get none of those that were placed.
func (o *Outcome) warnOfEmpty(out *report.Report) {
	before := o.before.empty(o.Before)
	if o.after == nil || slices.Equal(before, o.after.empty(o.After)) {
		warnOfEmpty(out, string(o.scheme), "", before)
		return
	}
	warnOfEmpty(out, string(o.scheme), "before the change, ", before)
	warnOfEmpty(out, string(o.scheme), "after the change, ", o.after.empty(o.After))
}

func (s *layout) empty(loads []int64) (names []string) {
	withoutPoints := s.withoutPoints // in the order of the servers
	for i, server := range s.servers {
		if len(withoutPoints) > 0 && withoutPoints[0] == server.Name {
			withoutPoints = withoutPoints[1:]
		} else if loads[s.ids[i]] == 0 {
			names = append(names, server.Name)
		}
	}
	return names
}

func (r Result) warnOfEmpty(out *report.Report) {
	for _, scheme := range []Scheme{r.Ring, r.Modulo} {
		var names []string
		for i, load := range scheme.Loads {
			if load == 0 {
				names = append(names, r.Servers[i].Name)
			}
		}
		warnOfEmpty(out, scheme.Name, "", names)
		if join := scheme.Addition; join != nil && join.Loads[len(join.Loads)-1] == 0 {
			warnOfEmpty(out, scheme.Name, "after it joins, ", []string{r.Addition.Node.Name})
		}
	}
}

func warnOfEmpty(out *report.Report, scheme, when string, names []string) {
	if len(names) > 0 {
		out.Warnf("Under %s, %s%s %s none of these keys.", scheme, when, mentionSome(names), agree(len(names), "gets", "get"))
	}
}

// mentionSome lists names for a sentence: the first few, and how many more.
func mentionSome(names []string) string {
	const shown = 6
	if len(names) > shown {
		names = append(slices.Clone(names[:shown]), report.Count(len(names)-shown)+" more")
	}
	return report.And(names)
}

func agree(count int, singular, plural string) string {
	if count == 1 {
		return singular
	}
	return plural
}
