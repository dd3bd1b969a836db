package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/format/scenario"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/sim"
)

// Label is something that tells messages of one kind apart. It has a Number or a Word.
type Label[M any] struct {
	Name   string   // part of the file format
	Kinds  []string // of the messages that carry it; nil for all
	Number func(*M) int
	Word   func(*M) string
}

func (l *Label[M]) on(kind string) bool { return l.Kinds == nil || slices.Contains(l.Kinds, kind) }

func (l *Label[M]) of(message *M) scenario.Label {
	if l.Number == nil {
		return scenario.Label{Name: l.Name, Value: l.Word(message)}
	}
	return scenario.Label{Name: l.Name, Value: strconv.Itoa(l.Number(message))}
}

// filter picks messages in flight. All is looked up beforehand, since each step asks about every one.
type filter[M any] struct {
	links linkSet
	// perReceiver has the links to each receiver that a step names. The step takes one message from each set.
	perReceiver []linkSet
	kind        string // or "" for any
	labels      []wanted[M]
}

// wanted is a label and the value that it must have.
type wanted[M any] struct {
	*Label[M]
	number int
	word   string
}

// linkSet has a bit for each receiver, by sender.
type linkSet [maxScenarioNodes]uint32

func (l *linkSet) add(from, to sim.NodeID) { l[from] |= 1 << to }

func (l *linkSet) has(from, to sim.NodeID) bool { return l[from]&(1<<to) != 0 }

func (s *interpreter[M]) filter(m scenario.Message) (f filter[M], err error) {
	if m.Kind != "" {
		var kinds []string
		for _, kind := range s.Spec.Messages {
			kinds = append(kinds, kind.Name)
		}
		at, err := lookUp(m.Kind, "a kind of message in "+s.Spec.Name, kinds)
		if err != nil {
			return f, err
		}
		f.kind = kinds[at]
	}
	for _, label := range m.Labels {
		want, err := s.want(f.kind, label)
		if err != nil {
			return f, err
		}
		f.labels = append(f.labels, want)
	}
	if m.From == "" {
		for from := range f.links {
			f.links[from] = 1<<maxScenarioNodes - 1
		}
		f.perReceiver = []linkSet{f.links}
		return f, nil
	}
	f.perReceiver = make([]linkSet, len(m.To))
	for i := range f.perReceiver {
		links, err := s.directedLinks(scenario.Link{From: m.From, To: m.To[i : i+1]})
		if err != nil {
			return f, err
		}
		for _, l := range links {
			for _, set := range [...]*linkSet{&f.links, &f.perReceiver[i]} {
				if set.add(l.from, l.to); m.BothWays {
					set.add(l.to, l.from)
				}
			}
		}
	}
	return f, nil
}

// want refuses a label that no message of a kind, or for "" of any kind, can carry.
func (s *interpreter[M]) want(kind string, label scenario.Label) (wanted[M], error) {
	var labels []*Label[M]
	var known []string
	for i := range s.labels {
		if l := &s.labels[i]; kind == "" || l.on(kind) {
			labels, known = append(labels, l), append(known, l.Name)
		}
	}
	at, err := lookUp(label.Name, "a label of "+cmp.Or(kind, "any message in "+s.Spec.Name), known)
	if err != nil {
		return wanted[M]{}, err
	}
	number, err := strconv.Atoi(label.Value)
	if labels[at].Number != nil && (err != nil || strconv.Itoa(number) != label.Value) {
		return wanted[M]{}, fmt.Errorf("the label %s takes a whole number, such as 2, not %s", known[at], input.Quote(label.Value))
	}
	return wanted[M]{Label: labels[at], number: number, word: label.Value}, nil
}

func (w *wanted[M]) matches(message *M) bool {
	if w.Number == nil {
		return strings.EqualFold(w.Word(message), w.word)
	}
	return w.Number(message) == w.number
}

func (s *interpreter[M]) passes(f *filter[M], p *sim.Packet[M]) bool {
	if !f.links.has(p.From, p.To) {
		return false
	}
	for i := range f.labels {
		if want := &f.labels[i]; !want.matches(&p.Body) || !want.on(s.Protocol.KindOf(p.Body)) {
			return false
		}
	}
	return f.kind == "" || f.kind == s.Protocol.KindOf(p.Body)
}

// all returns a step of some kind for each message that passes a filter, oldest first.
func (s *interpreter[M]) all(f *filter[M], kind sim.Kind) (steps []sim.Step) {
	for p := range s.World.Matching(func(p *sim.Packet[M]) bool { return s.passes(f, p) }) {
		steps = append(steps, p.Step(kind))
	}
	return steps
}

// pick returns, for each receiver that a filter names, a step of some kind on its nth oldest message, or the zero Step.
func (s *interpreter[M]) pick(f *filter[M], nth int, kind sim.Kind) []sim.Step {
	if len(f.perReceiver) == 0 { // the step is not on messages
		return nil
	}
	steps, seen, left := make([]sim.Step, len(f.perReceiver)), make([]int, len(f.perReceiver)), len(f.perReceiver)
	for p := range s.World.Matching(func(p *sim.Packet[M]) bool { return s.passes(f, p) }) {
		for i := range f.perReceiver {
			if !f.perReceiver[i].has(p.From, p.To) {
				continue
			}
			if seen[i]++; nth == scenario.Last {
				steps[i] = p.Step(kind)
			} else if seen[i] == max(nth, 1) {
				steps[i] = p.Step(kind)
				left--
			}
		}
		if left == 0 {
			break
		}
	}
	return steps
}
