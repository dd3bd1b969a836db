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

// workroom has a place for each long search. A large history takes them all.
type workroom struct {
	door   sync.Mutex // or two large histories could each take half
	places chan struct{}
}

func newWorkroom() *workroom { return &workroom{places: make(chan struct{}, searchesAtOnce)} }

// turn is one file's use of the workroom.
type turn struct {
	room   *workroom
	places int
}

func (t *turn) takeOne() { t.take(1) }
func (t *turn) takeAll() { t.take(searchesAtOnce) }

func (t *turn) take(places int) {
	t.room.door.Lock()
	defer t.room.door.Unlock()
	for ; t.places < places; t.places++ {
		t.room.places <- struct{}{}
	}
}

func (t *turn) end() {
	if t.places == searchesAtOnce {
		runtime.GC() // or the next would be read on top of this one's garbage
	}
	for ; t.places > 0; t.places-- {
		<-t.room.places
	}
}
