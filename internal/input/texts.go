package input

import "strings"

// Texts is a list of many short strings, stored end to end. With a []string, which needs an allocation
// and a pointer for each, large files take a sixth longer to read (BenchmarkTexts). The zero value is empty.
type Texts struct {
	blocks []*strings.Builder // each keeps its first capacity, so no text is ever moved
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
	t.ends = Append(t.ends, textEnd{int32(last), int32(t.blocks[last].Len())})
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
