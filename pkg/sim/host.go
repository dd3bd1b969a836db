package sim

import (
	"math/rand/v2"

	"example.com/dsx/pkg/random"
)

// host is what the simulator keeps for one node. It fits one line of a processor's cache.
type host[M any] struct {
	node              Node[M]
	source            rand.PCG
	timers            timerTable
	sentNow           uint32 // messages to this node from the step in progress
	status, initially status
}

type status uint8

const (
	waiting status = iota // for its first start
	up
	down
	paused
)

func (h *host[M]) reset(seed uint64) {
	h.status, h.source = h.initially, random.Source(seed)
	h.timers.reset()
	h.node.Reset()
}

const usualTimers = 4

// timerTable says where each of a node's running timers is queued.
type timerTable struct {
	usual [usualTimers]slot
	more  *[]slot // from the first Timer past those; nil until one is set
}

func (t *timerTable) reset() {
	t.usual = [...]slot{noSlot, noSlot, noSlot, noSlot}
	if t.more != nil {
		*t.more = (*t.more)[:0]
	}
}

// len is above every Timer that is running.
func (t *timerTable) len() int {
	if t.more == nil {
		return usualTimers
	}
	return usualTimers + len(*t.more)
}

func (t *timerTable) get(timer Timer) slot {
	switch {
	case timer < usualTimers:
		return t.usual[timer]
	case int(timer) < t.len():
		return (*t.more)[timer-usualTimers]
	}
	return noSlot
}

func (t *timerTable) set(timer Timer, s slot) {
	if timer < usualTimers {
		t.usual[timer] = s
		return
	}
	if t.more == nil {
		t.more = new([]slot)
	}
	for t.len() <= int(timer) {
		*t.more = append(*t.more, noSlot)
	}
	(*t.more)[timer-usualTimers] = s
}
