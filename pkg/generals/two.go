// Package generals implements agreement on whether to attack: between two generals
// whose messages can be lost ([Plan]), and among many of whom some are faulty
// ([Relay], [Oral]).
package generals

import (
	"fmt"
	"math"

	"example.com/dsx/pkg/sim"
)

// Plan is the configuration of two generals: how they use a fixed number of messages. General 0 proposes the attack.
type Plan struct {
	Messages int // at least 1
	// Acknowledge makes the generals take turns, each message confirming the one before;
	// a general attacks if all that it expects arrives. Otherwise general 0 sends
	// copies and attacks regardless, and general 1 attacks if any arrives.
	Acknowledge bool
}

func (p Plan) validate(size int) error {
	if p.Messages < 1 || size != 2 {
		return fmt.Errorf("generals: a plan needs 2 generals and at least 1 message, not %d and %d", size, p.Messages)
	}
	return nil
}

// Chances returns the exact chances that one general attacks alone and that both
// attack, if each message is lost independently with the chance loss. Both are NaN for a plan with no message.
func (p Plan) Chances(loss float64) (alone, both float64) {
	if p.Messages < 1 {
		return math.NaN(), math.NaN()
	}
	if !p.Acknowledge {
		alone = math.Pow(loss, float64(p.Messages))
		return alone, 1 - alone
	}
	// They disagree only if the last message is lost: its sender has received all that it expects.
	lastSent := math.Pow(1-loss, float64(p.Messages-1))
	return lastSent * loss, lastSent * (1 - loss)
}

// Message is a message between two generals: its number in the plan, from 1.
type Message int

// General is one of two generals, as a [sim.Node].
type General struct {
	plan    Plan
	Attacks bool // its decision if no more messages arrive
}

// NewCluster returns the generals, for [sim.New]. The size must be 2.
func NewCluster(size int, plan Plan) ([]*General, error) {
	if err := plan.validate(size); err != nil {
		return nil, err
	}
	return []*General{{plan: plan}, {plan: plan}}, nil
}

// Reset implements [sim.Node].
func (g *General) Reset() { g.Attacks = false }

// Start implements [sim.Node].
func (g *General) Start(env *sim.Env[Message]) error {
	if err := g.plan.validate(env.Nodes); err != nil {
		return err
	}
	if env.Self != 0 {
		return nil
	}
	if g.plan.Acknowledge {
		return g.Receive(env, 1, 0)
	}
	g.Attacks = true
	for i := range g.plan.Messages {
		env.Send(1, Message(i+1))
	}
	return nil
}

// Receive implements [sim.Node].
func (g *General) Receive(env *sim.Env[Message], from sim.NodeID, message Message) error {
	left := g.plan.Messages - int(message)
	g.Attacks = !g.plan.Acknowledge || left <= 1
	if g.plan.Acknowledge && left > 0 {
		env.Send(from, message+1)
	}
	return nil
}

// Timeout implements [sim.Node]. A general sets no timers.
func (g *General) Timeout(*sim.Env[Message], sim.Timer) error { return nil }
