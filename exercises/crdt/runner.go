package crdt

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/dsx/internal/format/script"
	"example.com/dsx/pkg/crdt"
)

// maxLawStates bounds the states that the laws are tried on, at a cost cubic in their number.
const maxLawStates = 25

// runner is a valueChecker that also checks each update, and keeps the states that the merge checks need.
type runner[S crdt.State[S]] struct {
	valueChecker[S]
	result Result

	lastUpdate []int // per replica, the step of its last update
	// contributions holds each replica's state after its last update. Together these states hold every update, and
	// they have not yet converged.
	contributions []S

	sampledSteps []int // still to come, in order
	sample       []S   // distinct states from those steps, and the empty one
	sampleNames  []string
}

func newRunner[S crdt.State[S]](s script.Script, kind implementation[S], rng *rand.Rand) *runner[S] {
	p := &runner[S]{
		valueChecker:  newValueChecker(s, kind),
		lastUpdate:    make([]int, len(s.Replicas)),
		contributions: newCluster(s.Replicas, kind).states,
		sampledSteps:  spread(rng, len(s.Steps), maxLawStates-1),
		sample:        []S{kind.empty()},
		sampleNames:   []string{"empty"},
	}
	for i, step := range s.Steps {
		if step.IsUpdate() {
			p.lastUpdate[step.Replica] = i
		}
	}
	return p
}

// spread picks one step from each of count equal stretches of the run, or every step of a short run.
func spread(rng *rand.Rand, steps, count int) []int {
	picked := make([]int, min(count, steps))
	for i := range picked {
		start, end := i*steps/len(picked), (i+1)*steps/len(picked)
		picked[i] = start + rng.IntN(end-start)
	}
	return picked
}

func (p *runner[S]) run(i int) error {
	step, do := p.script.Steps[i], p.take
	if step.IsUpdate() {
		do = p.update
	}
	if !p.history.synced() {
		p.result.SyncedAfter = i + 1
	}
	if err := do(i); err != nil {
		return err
	}
	if len(p.sampledSteps) > 0 && p.sampledSteps[0] == i {
		p.sampledSteps = p.sampledSteps[1:]
		p.keep(i, step.Replica)
	}
	return nil
}

func (p *runner[S]) update(i int) error {
	replica := p.script.Steps[i].Replica
	own := p.states[replica]
	before := own.Clone()
	if err := p.take(i); err != nil {
		return err
	}
	if p.result.LostState == "" && !crdt.Includes(own, before) {
		p.result.LostState = p.describe(i) + " is not kept by a merge with the state before it"
	}
	if p.lastUpdate[replica] == i {
		p.contributions[replica] = own.Clone()
	}
	return nil
}

func (p *runner[S]) keep(i, replica int) {
	if state := p.states[replica]; !slices.ContainsFunc(p.sample, state.Equal) {
		p.sample = append(p.sample, state.Clone())
		p.sampleNames = append(p.sampleNames, fmt.Sprintf("%s after step %d", p.names[replica], i+1))
	}
}

// outcome compares where the replicas ended with the oracle.
func (p *runner[S]) outcome() (Result, error) {
	truth, err := p.history.model.state(p.history.all)
	if err != nil {
		return Result{}, err
	}
	r := p.result
	r.WrongValue = p.wrongValue
	r.Script, r.Truth, r.Updates, r.Synced, r.Converged = p.script, truth, p.history.updates, p.history.synced(), true
	if register, ok := p.history.model.(*registerModel); ok {
		r.Dropped = new(register.dropped())
	}
	for i, held := range p.states {
		replica := Replica{Name: p.names[i], Missing: p.history.missing(i)}
		if err := p.read(&replica.State, held); err != nil {
			return Result{}, err
		}
		r.Replicas = append(r.Replicas, replica)
		r.Converged = r.Converged && p.kind.matches(replica.State, truth) && held.Equal(p.states[0])
	}
	return r, nil
}
