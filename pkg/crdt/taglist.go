package crdt

import (
	"slices"
	"sort"
)

// blockSize is how many dots a block of a tagList starts with. One that doubles is split.
const blockSize = 128

// tagList is a sorted list in blocks, none of them empty. A merge is one pass over it, as
// over a plain list, but an insertion moves only the rest of its block.
type tagList [][]Tagged

// listOf takes over a sorted slice.
func listOf(sorted []Tagged) tagList {
	list := make(tagList, 0, (len(sorted)+blockSize-1)/blockSize)
	for block := range slices.Chunk(sorted, blockSize) {
		list = append(list, block)
	}
	return list
}

func (l tagList) len() (dots int) {
	for _, block := range l {
		dots += len(block)
	}
	return dots
}

func (l tagList) all(yield func(Tagged) bool) {
	for c := l.start(); c.dot() != nil && yield(*c.dot()); {
		c.advance()
	}
}

// cursor is a place in a tagList.
type cursor struct {
	blocks tagList // from the present one on
	index  int
}

func (l tagList) start() cursor { return cursor{blocks: l} }

// dot is nil at the end.
func (c *cursor) dot() *Tagged {
	if len(c.blocks) == 0 {
		return nil
	}
	return &c.blocks[0][c.index]
}

func (c *cursor) advance() {
	if c.index++; c.index == len(c.blocks[0]) {
		c.blocks, c.index = c.blocks[1:], 0
	}
}

func (l tagList) equal(other tagList) bool {
	ours, theirs := l.start(), other.start()
	for ; ours.dot() != nil && theirs.dot() != nil && *ours.dot() == *theirs.dot(); theirs.advance() {
		ours.advance()
	}
	return ours.dot() == nil && theirs.dot() == nil
}

// find returns the place of the first dot that is not before t: past the last dot if all are.
func (l tagList) find(t Tagged) (block, index int, found bool) {
	if len(l) == 0 {
		return 0, 0, false
	}
	block = sort.Search(len(l)-1, func(b int) bool { return l[b][len(l[b])-1].Compare(t) >= 0 })
	index, found = slices.BinarySearchFunc(l[block], t, Tagged.Compare)
	return block, index, found
}

// first returns the first dot of an element, if it has any.
func (l tagList) first(element string) (t Tagged, found bool) {
	if block, index, _ := l.find(Tagged{Element: element}); len(l) > 0 && index < len(l[block]) {
		return l[block][index], l[block][index].Element == element
	}
	return t, false
}

func (l *tagList) insert(t Tagged) {
	switch block, index, found := l.find(t); {
	case len(*l) == 0:
		*l = append(*l, []Tagged{t})
	case !found:
		grown := slices.Insert((*l)[block], index, t)
		if (*l)[block] = grown; len(grown) == 2*blockSize {
			*l = slices.Replace(*l, block, block+1, listOf(grown)...)
		}
	}
}

func (l *tagList) delete(t Tagged) {
	if block, index, found := l.find(t); found && len((*l)[block]) == 1 {
		*l = slices.Delete(*l, block, block+1)
	} else if found {
		(*l)[block] = slices.Delete((*l)[block], index, index+1)
	}
}
