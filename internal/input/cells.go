package input

// Cell is the text of one value, without quotes, outer space or a comment.
type Cell struct {
	Line int
	Text string
}

// Cells holds the values of a column. They are kept because a late one can determine how
// the first is read: its decimal mark, or whether its day or its month comes first.
type Cells struct {
	texts Texts
	lines []int32
}

func (c *Cells) add(cell Cell) {
	c.texts.Add([]byte(cell.Text))
	c.lines = Append(c.lines, int32(cell.Line))
}

// Len is the number of cells.
func (c *Cells) Len() int { return len(c.lines) }

// At returns a cell by its position, from 0.
func (c *Cells) At(i int) Cell { return Cell{Line: int(c.lines[i]), Text: c.texts.At(int32(i))} }

// All yields the cells in order.
func (c *Cells) All(yield func(Cell) bool) {
	for i := range c.lines {
		if !yield(c.At(i)) {
			return
		}
	}
}
