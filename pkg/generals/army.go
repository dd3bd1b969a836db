package generals

import "slices"

// Order is what a message says, or a general decides.
type Order uint8

// The orders. No general decides Silence: in doubt, it retreats.
const (
	Silence Order = iota
	Retreat
	Attack
)

// String returns "nothing", "retreat" or "attack".
func (o Order) String() string { return [...]string{"nothing", "retreat", "attack"}[o] }

func attackIf(attack bool) Order {
	if attack {
		return Attack
	}
	return Retreat
}

// Commander is the general who gives the order. The lieutenants are numbered from 1.
const Commander = 0

// Delivery is what reaches a general.
type Delivery struct {
	Order Order
	Late  bool // it arrives in the round after its own
}

func (d Delivery) attacksInTime() bool { return d.Order == Attack && !d.Late }

// Courier decides what arrives when the protocol has one general send an order to
// another, and so holds every fault. A general sends to the others in order of number.
type Courier func(from, to int, order Order) Delivery

// Protocol spreads the commander's order among n generals in synchronous rounds, and
// returns each one's decision.
type Protocol interface {
	Decide(n int, order Order, carry Courier) []Order
}

// Agreed reports whether all generals but the faulty made the same decision. With a
// loyal commander, whose decision is its order, that also means that they obeyed.
func Agreed(decisions []Order, faulty ...int) bool {
	common := Silence
	for general, decision := range decisions {
		if slices.Contains(faulty, general) {
			continue
		}
		if common != Silence && decision != common {
			return false
		}
		common = decision
	}
	return true
}

// Relay is a two-round [Protocol] for generals who do not lie. The commander tells
// everyone, some lieutenants pass on what they heard, and whoever hears attack attacks.
type Relay struct {
	Relayers int  // the first so many lieutenants pass the order on
	Deadline bool // an order that comes too late to be passed on is ignored
}

// Decide implements [Protocol].
func (r Relay) Decide(n int, order Order, carry Courier) []Order {
	if n < 1 {
		return nil
	}
	decisions, heard := make([]Order, n), make([]Order, n)
	decisions[Commander] = order
	for to := 1; to < n; to++ {
		d := carry(Commander, to, order)
		if !d.Late {
			heard[to] = d.Order
		}
		decisions[to] = attackIf(d.Order == Attack && (!d.Late || !r.Deadline))
	}
	for from := 1; from <= min(r.Relayers, n-1); from++ {
		for to := 1; to < n; to++ {
			// The courier is asked even about Silence, in whose place a traitor may speak.
			if to != from && carry(from, to, heard[from]).attacksInTime() {
				decisions[to] = Attack
			}
		}
	}
	return decisions
}
