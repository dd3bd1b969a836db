package input

import (
	"hash/maphash"
	"strings"
)

// Texts keeps many short texts of a file, at 8 bytes each beside their own and with
// nothing for the garbage collector to follow. The zero value is an empty list.
type Texts struct {
	blocks []*strings.Builder // none ever outgrows the room that it was given
	ends   []textEnd
	bytes  int
}

// textEnd is where a text ends. It starts where the one before it ends, or else with its block.
type textEnd struct{ block, at int32 }

// Add appends a copy of text.
func (t *Texts) Add(text []byte) {
	const smallest, largest = 256, 1 << 20
	last := len(t.blocks) - 1
	if last < 0 || len(text) > t.blocks[last].Cap()-t.blocks[last].Len() {
		t.blocks, last = append(t.blocks, new(strings.Builder)), last+1
		t.blocks[last].Grow(max(len(text), min(smallest+t.bytes, largest)))
	}
	t.blocks[last].Write(text)
	t.ends = append(Roomy(t.ends), textEnd{int32(last), int32(t.blocks[last].Len())})
	t.bytes += len(text)
}

// At returns the i-th text, from 0, without copying it.
func (t *Texts) At(i int32) string {
	end, start := t.ends[i], int32(0)
	if i > 0 && t.ends[i-1].block == end.block {
		start = t.ends[i-1].at
	}
	return t.blocks[end.block].String()[start:end.at]
}

// Len is the number of texts.
func (t *Texts) Len() int { return len(t.ends) }

// Bytes is the length of all the texts together.
func (t *Texts) Bytes() int { return t.bytes }

// All lists the texts.
func (t *Texts) All() []string {
	all := make([]string, t.Len())
	for i := range all {
		all[i] = t.At(int32(i))
	}
	return all
}

// Names numbers distinct texts from 0, as they appear. With millions of them a Go map takes
// several times the memory and the time, since it hashes each text again whenever it grows.
// The zero value has none.
type Names struct {
	Texts
	slots []nameSlot // open addressing; the length is a power of two
}

// nameSlot is free if its number, which is one too high, is 0.
type nameSlot struct {
	hash   uint32
	number int32
}

// The seed decides only where a name is kept, never its number.
var nameSeed = maphash.MakeSeed()

// Number returns the number of text, adding it if it is new.
func (n *Names) Number(text []byte) int32 {
	if 4*n.Len() >= 3*len(n.slots) {
		n.grow()
	}
	slot, hash := n.find(text)
	if slot.number == 0 {
		n.Add(text)
		*slot = nameSlot{hash, int32(n.Len())}
	}
	return slot.number - 1
}

// Has reports whether text has a number.
func (n *Names) Has(text []byte) bool {
	if n.slots == nil {
		return false
	}
	slot, _ := n.find(text)
	return slot.number != 0
}

// find returns the slot that holds text, or the free one that would.
func (n *Names) find(text []byte) (*nameSlot, uint32) {
	hash := uint32(maphash.Bytes(nameSeed, text))
	for at, mask := hash, uint32(len(n.slots)-1); ; at++ {
		if slot := &n.slots[at&mask]; slot.number == 0 || slot.hash == hash && n.At(slot.number-1) == string(text) {
			return slot, hash
		}
	}
}

func (n *Names) grow() {
	old := n.slots
	n.slots = make([]nameSlot, max(16, 2*len(old)))
	mask := uint32(len(n.slots) - 1)
	for _, slot := range old {
		if slot.number == 0 {
			continue
		}
		at := slot.hash
		for n.slots[at&mask].number != 0 {
			at++
		}
		n.slots[at&mask] = slot
	}
}

// Roomy doubles a full slice. Left to itself, append copies a long one five times over.
func Roomy[T any](items []T) []T {
	if len(items) < cap(items) {
		return items
	}
	return Resized(items, max(16, 2*len(items)))
}

// Resized copies items into room for exactly so many. Unlike slices.Grow it leaves the
// rest untouched, so the system need not supply memory that is never used.
func Resized[T any](items []T, room int) []T { return append(make([]T, 0, room), items...) }
