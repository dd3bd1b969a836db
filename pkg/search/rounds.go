package search

import (
	"math/rand/v2"

	"example.com/dsx/pkg/sim"
)

// maxRoundSteps ends a round whose messages would go on for ever.
const maxRoundSteps = 60

// roundProfile is the mix of faults in a trial that is played in rounds.
type roundProfile struct {
	count     int
	requests  float64 // the chance that a round begins with a request, not a timeout
	skip      float64 // that a message within the quorum is passed over
	newQuorum float64 // that an election or a commit changes the quorum
	cutShort  float64 // or ends the round
	restart   float64 // that a node restarts after a hint
	duplicate float64 // that a message is duplicated
}

func drawRoundProfile(r *rand.Rand) roundProfile {
	return roundProfile{
		count:     oneOf(r, 25, 50),
		requests:  oneOf(r, 0.4, 0.7),
		skip:      oneOf(r, 0, 0, 0.15),
		newQuorum: oneOf(r, 0.5, 1),
		cutShort:  oneOf(r, 0.3, 0.5, 0.7),
		restart:   oneOf(r, 0, 0, 0.3),
		duplicate: oneOf(r, 0, 0, 0.2),
	}
}

// rounds is a fault phase that ignores the clock.
type rounds[M any] struct {
	*trial[M]
	roundProfile
	expiry     byKind[float64]
	order      []sim.NodeID // every node, shuffled
	quorum     []sim.NodeID
	inQuorum   []bool
	quorumAt   sim.StepID // the latest step when the quorum was chosen
	actor      sim.NodeID
	hint       Hint
	waiting    []sim.Step
	passedOver map[sim.Step]bool
}

func (t *trial[M]) runRounds() error {
	d := rounds[M]{trial: t, roundProfile: drawRoundProfile(t.r), inQuorum: make([]bool, t.setup.Nodes), passedOver: map[sim.Step]bool{}}
	d.expiry.draw = func() float64 { return oneOf(t.r, 0, 0, 0.3, 1) }
	for node := range t.nodes() {
		d.order = append(d.order, node)
	}
	for round := 0; round < d.roundProfile.count && t.inFaultPhase(); round++ {
		if err := d.round(); err != nil {
			return err
		}
	}
	return nil
}

func (d *rounds[M]) round() error {
	err := d.prompt()
	clear(d.inQuorum)
	d.chooseQuorum()
	clear(d.passedOver)
	for steps := 0; steps < maxRoundSteps && err == nil && d.Violation == nil; steps++ {
		delivery, ok := d.pick()
		if !ok {
			break
		}
		err = d.deliver(delivery)
		switch {
		case d.hint&(Elected|Committed) == 0:
		case d.chance(d.cutShort):
			return err
		case d.chance(d.newQuorum):
			d.chooseQuorum()
		}
	}
	return err
}

func (d *rounds[M]) deliver(step sim.Step) error {
	if step.Message.Cause < d.quorumAt && d.chance(d.expiry.of(d.Kind(d.World.Peek(step).Body))) {
		step.Kind = sim.Drop
	} else if d.chance(d.duplicate) {
		if err := d.Apply(sim.Step{Kind: sim.Duplicate, Node: step.Node, Message: step.Message}); err != nil {
			return err
		}
	}
	err := d.Apply(step)
	if d.hint = d.Hint; err != nil || d.hint == 0 || !d.chance(d.restart) {
		return err
	}
	return d.Apply(sim.Step{Kind: sim.Restart, Node: step.Node})
}

func (d *rounds[M]) prompt() error {
	at := d.World.Now() + d.Timeout/10
	if d.chance(d.requests) {
		if submitted, err := d.submit(at); submitted || err != nil {
			d.actor = d.move.Node
			return err
		}
	}
	d.actor = d.otherThan(d.actor)
	return d.fireTimer(d.actor, at)
}

func (d *rounds[M]) chooseQuorum() {
	d.r.Shuffle(len(d.order), func(i, j int) { d.order[i], d.order[j] = d.order[j], d.order[i] })
	d.quorum = append(d.quorum[:0], d.actor)
	for _, wasIn := range [...]bool{false, true} {
		for _, node := range d.order {
			if node != d.actor && d.inQuorum[node] == wasIn && len(d.quorum) <= len(d.order)/2 {
				d.quorum = append(d.quorum, node)
			}
		}
	}
	clear(d.inQuorum)
	for _, node := range d.quorum {
		d.inQuorum[node] = true
	}
	d.quorumAt = d.move.ID
}

func (d *rounds[M]) pick() (sim.Step, bool) {
	d.waiting = d.waiting[:0]
	for _, to := range d.quorum {
		for packet := range d.World.Inbound(to) {
			if step := packet.Step(sim.Deliver); d.inQuorum[packet.From] && !d.passedOver[step] {
				d.waiting = append(d.waiting, step)
			}
		}
	}
	for left := len(d.waiting); left > 0; left-- {
		i := d.r.IntN(left)
		step := d.waiting[i]
		if !d.chance(d.skip) {
			return step, true
		}
		d.passedOver[step], d.waiting[i] = true, d.waiting[left-1]
	}
	return sim.Step{}, false
}
