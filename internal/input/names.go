package input

import "hash/maphash"

// Names numbers distinct texts from 0, in order of first appearance. It is a hash table of its own because
// a Go map hashes every text again whenever it grows: with one, a large trace takes 40% longer to read
// (BenchmarkNames). The zero value is empty.
type Names struct {
	Texts
	slots []nameSlot // open addressing; the length is a power of two
}

// nameSlot holds the number of a text plus 1, so that the zero slot is free.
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
