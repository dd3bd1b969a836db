package explain

import (
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/pkg/consistency"
)

// This file explains a failed session guarantee from that guarantee's own rule.

func isSessionGuarantee(level consistency.Level) bool {
	return consistency.ReadYourWrites <= level && level <= consistency.WritesFollowReads
}

// obligation is a write that a guarantee requires a read to know, and the chain of facts that make it so.
type obligation struct {
	conflict
	because []edge
}

// sessionArgument returns "" if the culprits show no broken obligation, as when causality alone has a cycle.
func (p *precedence) sessionArgument() string {
	var obligations []obligation
	for _, c := range p.conflicts() {
		if p.Ops[c.reader].Process != p.Ops[p.Witness].Process {
			continue
		}
		because := p.obliges(c)
		if because == nil {
			continue
		}
		o := obligation{c, because}
		if c.source == initialWrite {
			return fmt.Sprintf("%s Yet it found %s.", p.require(o), p.valueFound(c.reader))
		}
		if older := p.path(c.source, c.otherWrite); older != nil {
			if slices.Equal(older, because[:min(len(older), len(because))]) { // the sentence has just said so
				return fmt.Sprintf("%s Yet it found the older %s.", p.require(o), p.valueFound(c.reader))
			}
			return fmt.Sprintf("%s Yet it found %s, which is older: %s.", p.require(o), p.valueFound(c.reader), p.clauses(older))
		}
		obligations = append(obligations, o)
	}
	return p.conflictingObligations(obligations)
}

func (p *precedence) require(o obligation) string {
	return fmt.Sprintf("%s. So %s requires %s to find the value of %s or a newer one.", p.clauses(o.because), p.Level, p.name(o.reader), p.cite(o.otherWrite))
}

// conflictingObligations describes a cycle in the order of writes that the obligations and causality ask for together.
func (p *precedence) conflictingObligations(obligations []obligation) string {
	all := precedence{narrator: p.narrator, edges: slices.Clone(p.edges)}
	byEdge := map[edge]obligation{}
	var cycle []edge
	for _, o := range obligations {
		e := edge{from: o.otherWrite, to: o.source, via: o.reader, basis: readLater}
		all.edges, byEdge[e] = append(all.edges, e), o
		if back := all.path(e.to, e.from); back != nil {
			cycle = slices.Concat(back, []edge{e})
			break
		}
	}
	if cycle == nil {
		return ""
	}
	var sentences []string
	for _, e := range cycle {
		if o, obliged := byEdge[e]; obliged {
			sentences = append(sentences, fmt.Sprintf("%s It found %s, so %s is the newer.", p.require(o), p.valueFound(o.reader), p.name(o.source)))
		} else {
			sentences = append(sentences, p.clause(e)+".")
		}
	}
	return strings.Join(sentences, " ") + " That is a cycle, so no order of the writes fits."
}

// obliges returns the facts by which the level requires a read to know the other write, or nil.
func (p *precedence) obliges(c conflict) []edge {
	switch p.Level {
	case consistency.ReadYourWrites:
		return p.follows(c.otherWrite, c.reader)
	case consistency.MonotonicReads:
		return p.seenAt(c.otherWrite, c.reader)
	default:
	}
	// A write that was seen rules out the older ones that it depends on.
	if dependency, seen := p.isDependency(c.source, c.otherWrite), p.seenAt(c.otherWrite, c.reader); dependency != nil && seen != nil {
		return slices.Concat(dependency, seen)
	}
	for _, write := range p.certain {
		if dependency, seen := p.isDependency(c.otherWrite, write), p.seenAt(write, c.reader); dependency != nil && seen != nil {
			return slices.Concat(dependency, seen)
		}
	}
	return nil
}

// follows returns the fact that one process did a and then b, or nil.
func (p *precedence) follows(a, b int) []edge {
	if e := (edge{from: a, to: b, basis: sameProcess}); slices.Contains(p.edges, e) {
		return []edge{e}
	}
	return nil
}

// seenAt returns the facts by which op's process has read a write, in op or before it, or nil.
func (p *precedence) seenAt(write, op int) []edge {
	for _, read := range p.certain {
		if source, known := p.source[read]; !known || source != write || write == initialWrite {
			continue
		}
		if later := p.follows(read, op); later != nil || read == op {
			return append([]edge{{from: write, to: read, basis: seenBy}}, later...)
		}
	}
	return nil
}

// isDependency returns the facts by which whoever has seen the later write must know the earlier, or nil.
func (p *precedence) isDependency(earlier, later int) []edge {
	if p.Level == consistency.MonotonicWrites {
		return p.follows(earlier, later)
	}
	return p.seenAt(earlier, later)
}
