package consistency

const (
	clockBits   = 4
	clockFanOut = 1 << clockBits
)

// sharedClock is an immutable vector clock in a clockStore. 0 is all zeros.
type sharedClock = int32

// clockStore keeps vector clocks as trees that share their equal parts. A Jepsen
// run numbers thousands of processes, of which few are alive at once, so two
// clocks differ in few leaves, and only those cost time or memory (BenchmarkSharedClocks).
//
// A method that returns a clock returns a reference that the caller must release.
type clockStore struct {
	height int                  // of a root; leaves are at 0
	slots  [][clockFanOut]int32 // entries in a leaf, children elsewhere
	refs   []int32
	free   []sharedClock
}

func newClockStore(width int32) *clockStore {
	f := &clockStore{slots: make([][clockFanOut]int32, 1), refs: make([]int32, 1)}
	for ; width > clockFanOut; width = (width + clockFanOut - 1) / clockFanOut {
		f.height++
	}
	return f
}

func (f *clockStore) full() bool { return len(f.slots)*clockFanOut*4 > maxSearchBytes/2 }

func clockSlot(column int32, height int) int32 { return column >> (clockBits * height) % clockFanOut }

func (f *clockStore) get(c sharedClock, column int32) int32 {
	for height := f.height; height >= 0; height-- {
		c = f.slots[c][clockSlot(column, height)]
	}
	return c
}

func (f *clockStore) retain(c sharedClock) sharedClock {
	f.refs[c]++
	return c
}

func (f *clockStore) release(c sharedClock, height int) {
	if f.refs[c]--; c != 0 && f.refs[c] == 0 {
		f.releaseChildren(&f.slots[c], height)
		f.free = append(f.free, c)
	}
}

func (f *clockStore) releaseChildren(slots *[clockFanOut]int32, height int) {
	if height > 0 {
		for _, child := range slots {
			if child != 0 {
				f.release(child, height-1)
			}
		}
	}
}

// store makes a node, which takes over the references in slots.
func (f *clockStore) store(slots *[clockFanOut]int32) sharedClock {
	if len(f.free) == 0 {
		f.slots, f.refs = append(f.slots, *slots), append(f.refs, 1)
		return sharedClock(len(f.slots) - 1)
	}
	c := f.free[len(f.free)-1]
	f.free, f.slots[c], f.refs[c] = f.free[:len(f.free)-1], *slots, 1
	return c
}

// with is c with one entry replaced.
func (f *clockStore) with(c sharedClock, height int, column, entry int32) sharedClock {
	slots, at := f.slots[c], clockSlot(column, height)
	if height > 0 {
		entry = f.with(slots[at], height-1, column, entry)
		slots[at] = 0
		for _, child := range slots {
			if child != 0 {
				f.retain(child)
			}
		}
	}
	slots[at] = entry
	return f.store(&slots)
}

// join is the entrywise maximum.
func (f *clockStore) join(a, b sharedClock, height int, m *meter) sharedClock {
	if a > b { // of two equal trees the same one always survives, so that clocks come to share it
		a, b = b, a
	}
	if a == b || a == 0 {
		return f.retain(b)
	}
	m.spend(1)
	slots, other := f.slots[a], f.slots[b]
	for i := range slots {
		if height == 0 {
			slots[i] = max(slots[i], other[i])
		} else if slots[i]|other[i] != 0 {
			slots[i] = f.join(slots[i], other[i], height-1, m)
		}
	}
	for _, same := range [...]sharedClock{a, b} {
		if slots == f.slots[same] {
			f.releaseChildren(&slots, height)
			return f.retain(same)
		}
	}
	return f.store(&slots)
}

// ahead appends to entries those of a that exceed b's.
func (f *clockStore) ahead(entries []int32, a, b sharedClock, height int) []int32 {
	if a == b || a == 0 {
		return entries
	}
	for i, slot := range &f.slots[a] {
		if height > 0 {
			entries = f.ahead(entries, slot, f.slots[b][i], height-1)
		} else if slot > f.slots[b][i] {
			entries = append(entries, slot)
		}
	}
	return entries
}
