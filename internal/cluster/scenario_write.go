package cluster

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/format/scenario"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

// Scenario puts a run in the words of a scenario, less the moves that do not apply.
func (l Lab[M]) Scenario(ctx context.Context, run search.Run[M]) (scenario.Scenario, error) {
	reliable := search.ReliableNetwork(l.Protocol.Spec().Timeout).Delay.(sim.Uniform)
	delay := input.Range{Min: reliable.Min, Max: reliable.Max}
	s, err := l.newInterpreter(ctx, header{Setup: run.Setup, seed: run.Seed, delay: delay})
	if err != nil {
		return scenario.Scenario{}, err
	}
	written := scenario.Scenario{Protocol: s.Spec.Name, Settings: s.Spec.writeSetup(run.Setup)}
	written.Settings = append(written.Settings, scenario.Setting{Name: "seed", Value: strconv.FormatUint(run.Seed, 10)})
	for _, move := range run.Moves {
		step, before := s.stepOf(move), s.now()
		if _, err := s.perform(move, false); reasonOf(err) != "" {
			continue
		} else if err != nil {
			return scenario.Scenario{}, err
		}
		if gap := s.now() - before; gap > 0 {
			written.Steps = append(written.Steps, scenario.Step{Verb: scenario.Idle, Duration: gap})
		}
		if written.Steps = append(written.Steps, step); s.Violation != nil {
			return written, nil
		}
	}
	if run.Recover {
		written.Settings = append(written.Settings, scenario.Setting{Name: "delay", Value: delay.String()})
		written.Steps = append(written.Steps, s.recoverySteps()...)
	}
	return written, nil
}

// recoverySteps end every fault, and then check for progress.
func (s *interpreter[M]) recoverySteps() (steps []scenario.Step) {
	for id, name := range s.names {
		switch node := sim.NodeID(id); {
		case s.World.Paused(node):
			steps = append(steps, scenario.Step{Verb: scenario.Resume, Nodes: []string{name}})
		case !s.World.Up(node):
			steps = append(steps, scenario.Step{Verb: scenario.Restart, Nodes: []string{name}})
		}
	}
	if !s.World.Connected() {
		steps = append(steps, scenario.Step{Verb: scenario.Heal})
	}
	return append(steps, scenario.Step{Verb: scenario.Check, Text: scenario.Progress})
}

// stepOf spells a move that is about to be taken.
func (s *interpreter[M]) stepOf(move sim.Move[M]) scenario.Step {
	step := scenario.Step{Verb: map[sim.Kind]scenario.Verb{sim.Start: scenario.Restart, sim.Heal: scenario.Heal}[move.Kind]}
	for verb, kind := range stepKinds {
		if kind == move.Kind {
			step.Verb = verb
		}
	}
	switch move.Kind {
	case sim.Deliver, sim.Drop, sim.Duplicate:
		step.Message = s.identify(move.Step)
	case sim.Partition:
		for _, group := range *move.Groups {
			if len(group) > 0 {
				step.Groups = append(step.Groups, Names(group...))
			}
		}
	case sim.Cut, sim.Mend:
		step.Link = scenario.Link{From: s.names[move.Node], To: Names(move.Peer), BothWays: !move.OneWay}
	case sim.Heal:
	default:
		step.Nodes = Names(move.Node)
	}
	switch {
	case move.Kind == sim.Submit:
		step.Text = s.Protocol.FormatRequest(move.Request)
	case move.Kind == sim.Timeout && len(s.Spec.Timers) > 1:
		// Even the default timer is named, so that no other fires in its place when the flaw is off.
		step.Text = s.Spec.Timers[move.Timer]
	}
	return step
}

// identify names a step's message, with only the labels and the place that it
// takes to tell it from the others in flight.
func (s *interpreter[M]) identify(step sim.Step) scenario.Message {
	packet := s.World.Peek(step)
	if packet == nil {
		return scenario.Message{}
	}
	name := scenario.Message{Kind: s.Protocol.KindOf(packet.Body), Link: scenario.Link{From: s.names[packet.From], To: Names(packet.To)}}
	alike := slices.Collect(s.World.Matching(func(p *sim.Packet[M]) bool {
		return p.From == packet.From && p.To == packet.To && s.Protocol.KindOf(p.Body) == name.Kind
	}))
	for _, label := range s.labels {
		if !label.on(name.Kind) {
			continue
		}
		own, before := label.of(&packet.Body), len(alike)
		alike = slices.DeleteFunc(alike, func(p *sim.Packet[M]) bool { return !strings.EqualFold(label.of(&p.Body).Value, own.Value) })
		if len(alike) < before {
			name.Labels = append(name.Labels, own)
		}
	}
	if place := slices.IndexFunc(alike, func(p *sim.Packet[M]) bool { return p.ID == packet.ID }); place > 0 {
		name.Nth = place + 1
	}
	return name
}
