package crdt

import "example.com/dsx/internal/format/script"

// past is a causal history, as a version vector: it contains the first past[origin] updates of each origin.
type past []int

// model says what a type must hold, from the updates alone and without merging any states.
type model interface {
	// record notes the next update of its replica, made after those in seen, which it must not keep.
	record(step script.Step, seen past)
	// value is what a replica must show once the updates in seen have reached it.
	value(seen past) Value
	// state is what it must then hold.
	state(seen past) (State, error)
}

// history is the oracle: it follows which updates have reached which replica,
// and asks a model what each must hold.
type history struct {
	model    model
	received []past // by replica
	known    []int  // how many updates have reached each replica
	all      past
	updates  int
}

func newHistory(t *dataType, replicas []string) *history {
	n := len(replicas)
	h := &history{model: t.model(replicas), known: make([]int, n), all: make(past, n)}
	for range n {
		h.received = append(h.received, make(past, n))
	}
	return h
}

// follow applies one step of a script to the history.
func (h *history) follow(step script.Step) {
	if step.IsUpdate() {
		h.add(step)
		return
	}
	h.deliver(step.Replica, h.received[step.Peer])
	if step.Kind == script.Exchange {
		h.deliver(step.Peer, h.received[step.Replica])
	}
}

func (h *history) add(step script.Step) {
	if step.Kind == script.Count && step.Amount == 0 {
		return // the step has no effect for other replicas to receive
	}
	h.model.record(step, h.received[step.Replica])
	h.received[step.Replica][step.Replica]++
	h.all[step.Replica]++
	h.known[step.Replica]++
	h.updates++
}

func (h *history) deliver(to int, updates past) {
	for origin, offered := range updates {
		if had := h.received[to][origin]; offered > had {
			h.known[to] += offered - had
			h.received[to][origin] = offered
		}
	}
}

// missing counts the updates that have not reached replica.
func (h *history) missing(replica int) int {
	return h.updates - h.known[replica]
}

// synced reports whether every update has reached every replica.
func (h *history) synced() bool {
	for replica := range h.known {
		if h.missing(replica) > 0 {
			return false
		}
	}
	return true
}
