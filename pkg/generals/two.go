// Package generals implements agreement on whether to attack: between two generals
// whose messages can be lost ([Plan]), and among many of whom some are faulty
// ([Relay], [Oral]).
package generals

import (
	"fmt"
	"math"

	"example.com/dsx/pkg/sim"
)

// Plan is how two generals spend a number of messages. General 0 proposes the attack.
type Plan struct {
	Messages int // at least 1
	// Acknowledge makes the generals take turns, each message confirming the one before;
	// a general attacks if all that it expects arrives. Otherwise general 0 sends
	// copies and attacks regardless, and general 1 attacks if any arrives.
	Acknowledge bool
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
	// Only the loss of the last message parts them: its sender has all that it expects.
	lastSent := math.Pow(1-loss, float64(p.Messages-1))
	return lastSent * loss, lastSent * (1 - loss)
}

// Letter is a message between two generals: its number in the plan, from 1.
type Letter int

// General is one of two generals, as a [sim.Node].
type General struct {
	Plan    Plan
	Attacks bool // its decision, were dawn to come now
}

// Reset implements [sim.Node].
func (g *General) Reset() { g.Attacks = false }

// Start implements [sim.Node].
func (g *General) Start(env *sim.Env[Letter]) error {
	if g.Plan.Messages < 1 || env.Nodes != 2 {
		return fmt.Errorf("generals: a plan needs 2 generals and at least 1 message, not %d and %d", env.Nodes, g.Plan.Messages)
	}
	if env.Self != 0 {
		return nil
	}
	if g.Plan.Acknowledge {
		return g.Receive(env, 1, 0)
	}
	g.Attacks = true
	for i := range g.Plan.Messages {
		env.Send(1, Letter(i+1))
	}
	return nil
}

// Receive implements [sim.Node].
func (g *General) Receive(env *sim.Env[Letter], from sim.NodeID, letter Letter) error {
	left := g.Plan.Messages - int(letter)
	g.Attacks = !g.Plan.Acknowledge || left <= 1
	if g.Plan.Acknowledge && left > 0 {
		env.Send(from, letter+1)
	}
	return nil
}

// Timeout implements [sim.Node]. A general sets no timers.
func (g *General) Timeout(*sim.Env[Letter], sim.Timer) error { return nil }
