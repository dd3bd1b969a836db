package paxos

import "example.com/dsx/pkg/sim"

// learner is the values that a node knows to be chosen (§2.3).
type learner struct {
	log            []decision // by slot
	firstUnlearned Slot
}

type decision struct {
	value   Value
	learned bool
}

// Learned returns the value that the node knows to be chosen for a slot, or false.
func (n *Node) Learned(slot Slot) (Value, bool) {
	if slot < 0 || int(slot) >= len(n.learner.log) {
		return NoOp, false
	}
	return n.learner.log[slot].value, n.learner.log[slot].learned
}

// learn records a chosen value. A node with nothing left to learn stops proposing.
func (n *Node) learn(env *environment, slot Slot, value Value) {
	l := &n.learner
	l.log = extendTo(l.log, slot)
	if l.log[slot].learned {
		return
	}
	l.log[slot] = decision{value: value, learned: true}
	n.record(Event{Action: Learned, Slot: slot, Value: value})
	for int(l.firstUnlearned) < len(l.log) && l.log[l.firstUnlearned].learned {
		l.firstUnlearned++
	}
	if n.mode().finished() {
		n.volatile = volatile{}
		env.StopTimer(RetryTimer)
	}
}

func (n *Node) onLearn(env *environment, m Learn) {
	for i, value := range m.Values {
		n.learn(env, m.FirstSlot+Slot(i), value)
	}
}

func (n *Node) onAsk(env *environment, from sim.NodeID, m Ask) {
	var values []Value
	for slot := m.FirstSlot; slot < min(n.learner.firstUnlearned, m.FirstSlot+maxResent); slot++ {
		values = append(values, n.learner.log[slot].value)
	}
	if len(values) > 0 {
		env.Send(from, Learn{Ballot: n.highestBallot, FirstSlot: m.FirstSlot, Values: values})
	}
}
