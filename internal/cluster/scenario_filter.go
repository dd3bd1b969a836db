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
	ways waySet
	// shares are the ways on which a step takes one message each, by the receivers that it names.
	shares []waySet
	kind   string // or "" for any
	labels []wanted[M]
}

// wanted is a label and the value that it must have.
type wanted[M any] struct {
	*Label[M]
	number int
	word   string
}

// waySet has a bit for each receiver, by sender.
type waySet [maxScenarioNodes]uint32

func (w *waySet) add(from, to sim.NodeID) { w[from] |= 1 << to }

func (w *waySet) has(from, to sim.NodeID) bool { return w[from]&(1<<to) != 0 }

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
		for from := range f.ways {
			f.ways[from] = 1<<maxScenarioNodes - 1
		}
		f.shares = []waySet{f.ways}
		return f, nil
	}
	f.shares = make([]waySet, len(m.To))
	for i := range f.shares {
		ways, err := s.ways(scenario.Link{From: m.From, To: m.To[i : i+1]})
		if err != nil {
			return f, err
		}
		for _, w := range ways {
			for _, set := range [...]*waySet{&f.ways, &f.shares[i]} {
				if set.add(w.from, w.to); m.BothWays {
					set.add(w.to, w.from)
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
	if !f.ways.has(p.From, p.To) {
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

// pick returns, for each of a filter's shares, a step of some kind on its nth oldest message, or the zero Step.
func (s *interpreter[M]) pick(f *filter[M], nth int, kind sim.Kind) []sim.Step {
	if len(f.shares) == 0 { // the step is not on messages
		return nil
	}
	steps, seen, left := make([]sim.Step, len(f.shares)), make([]int, len(f.shares)), len(f.shares)
	for p := range s.World.Matching(func(p *sim.Packet[M]) bool { return s.passes(f, p) }) {
		for i := range f.shares {
			if !f.shares[i].has(p.From, p.To) {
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
