package input

import (
	"encoding/binary"
	"slices"
)

// Cell is the text of one value, without quotes, outer space or a comment.
type Cell struct {
	Line int
	Text string
}

// Cells holds the values of a column in little more memory than their text. They are kept because a
// late one can settle how the first is read: its decimal mark, or whether its day or its month comes first.
type Cells struct {
	// In a block each cell is two varints, the lines since the previous one and its length, and then its text.
	full            []string
	open            []byte
	count, lastLine int
}

func (c *Cells) add(cell Cell) {
	const blockBytes = 64 << 10
	c.open = binary.AppendUvarint(c.open, uint64(cell.Line-c.lastLine))
	c.open = append(binary.AppendUvarint(c.open, uint64(len(cell.Text))), cell.Text...)
	if c.count, c.lastLine = c.count+1, cell.Line; len(c.open) >= blockBytes {
		c.full, c.open = append(c.full, string(c.open)), c.open[:0]
	}
}

// Len is the number of cells.
func (c *Cells) Len() int { return c.count }

// All yields the cells in order.
func (c *Cells) All(yield func(Cell) bool) {
	line := 0
	for _, block := range append(slices.Clip(c.full), string(c.open)) {
		for block != "" {
			lines, rest := cutUvarint(block)
			length, rest := cutUvarint(rest)
			if line, block = line+lines, rest[length:]; !yield(Cell{Line: line, Text: rest[:length]}) {
				return
			}
		}
	}
}

// First is the first cell, if there is one.
func (c *Cells) First() Cell {
	for cell := range c.All {
		return cell
	}
	return Cell{}
}

func cutUvarint(text string) (value int, rest string) {
	x, size := binary.Uvarint([]byte(text[:min(len(text), binary.MaxVarintLen32)]))
	return int(x), text[size:]
}
