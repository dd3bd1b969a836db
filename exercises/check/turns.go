package check

import (
	"runtime"
	"sync"
)

// This file keeps the memory for several files from growing with the number of cores.

const (
	// An ordinary file is not large, and is decided in so many steps that its search remembers little.
	ordinarySteps     = 2_000_000
	ordinaryFileBytes = 64 << 20
	// searchesAtOnce is how many longer searches may run side by side.
	searchesAtOnce = 2
)

// searchSlots is a semaphore with a slot for each long search. A large history takes them all.
type searchSlots struct {
	mu    sync.Mutex // or two large histories could each take half
	slots chan struct{}
}

func newSearchSlots() *searchSlots { return &searchSlots{slots: make(chan struct{}, searchesAtOnce)} }

// turn is one file's use of the slots.
type turn struct {
	shared *searchSlots
	slots  int
}

func (t *turn) takeOne() { t.take(1) }
func (t *turn) takeAll() { t.take(searchesAtOnce) }

func (t *turn) take(slots int) {
	t.shared.mu.Lock()
	defer t.shared.mu.Unlock()
	for ; t.slots < slots; t.slots++ {
		t.shared.slots <- struct{}{}
	}
}

func (t *turn) end() {
	if t.slots == searchesAtOnce {
		runtime.GC() // or the next would be read on top of this one's garbage
	}
	for ; t.slots > 0; t.slots-- {
		<-t.shared.slots
	}
}
