package report

import (
	"iter"

	"example.com/dsx/internal/stats"
)

// Columns are the columns of a table that has a row for each value of type T.
// The zero value has none.
type Columns[T any] struct {
	list []*Column[T]
}

// Column is one column, with the function that computes its cell in each row.
type Column[T any] struct {
	header
	cell func(T) Cell
}

// header is what a renderer knows about a column.
type header struct {
	key, title string
	format     func(float64) string
}

// Add appends a column. The key names it for programs, in snake_case with the unit as
// suffix, and the title names it for people: "mean_ms" and "mean (ms)". An empty key or
// title hides the column from that audience, and cell is then not called.
//
// A cell is used only until the next row, so the function may reuse the items of a List.
func (c *Columns[T]) Add(key, title string, cell func(T) Cell) *Column[T] {
	column := &Column[T]{header: header{key: key, title: title}, cell: cell}
	c.list = append(c.list, column)
	return column
}

// AddMean appends a sample's mean and, for programs, its 95% margin under marginKey.
func (c *Columns[T]) AddMean(key, marginKey, title string, format func(float64) string, mean func(T) stats.Mean) {
	c.Add(key, title, func(row T) Cell { return Mean(mean(row), format) })
	c.Add(marginKey, "", func(row T) Cell { return Float(mean(row).Margin()) })
}

// AddRate appends a sampled rate and, for programs, its 95% interval as key_low and key_high.
func (c *Columns[T]) AddRate(key, title string, rate func(T) stats.Rate) {
	c.Add(key, title, func(row T) Cell { return Rate(rate(row)) })
	c.AddInterval(key, rate)
}

// AddInterval appends, for programs, the 95% interval of a sampled rate as prefix_low and prefix_high.
func (c *Columns[T]) AddInterval(prefix string, rate func(T) stats.Rate) {
	c.Add(prefix+"_low", "", func(row T) Cell {
		low, _ := rate(row).Interval()
		return Float(low)
	})
	c.Add(prefix+"_high", "", func(row T) Cell {
		_, high := rate(row).Interval()
		return Float(high)
	})
}

// Format sets how people see the column's floats. The default is Significant(4).
func (c *Column[T]) Format(format func(float64) string) *Column[T] {
	c.format = format
	return c
}

// ShownIf hides the column from people unless it is relevant. Programs still get it.
func (c *Column[T]) ShownIf(relevant bool) *Column[T] {
	if !relevant {
		c.title = ""
	}
	return c
}

// NullUnless makes the cell Null, without computing it, in the rows that have no value.
func (c *Column[T]) NullUnless(hasValue func(T) bool) *Column[T] {
	cell := c.cell
	c.cell = func(row T) Cell {
		if !hasValue(row) {
			return Null()
		}
		return cell(row)
	}
	return c
}

// Data is the columns and rows of a Table. Columns.Rows and Columns.Stream make it.
type Data interface {
	// view returns the columns that reader sees, and their cells in each row.
	// A row is valid only until the next.
	view(reader Audience) ([]header, iter.Seq2[[]Cell, error])
}

// Rows returns the columns added so far, with a row for each item.
func (c *Columns[T]) Rows(items []T) Data {
	return c.Stream(func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	})
}

// Stream is like Rows for items that are produced while the report is written. An error
// ends the output. A renderer ranges over items at most once, and not at all if its format
// leaves the table out. It keeps no item, so the iterator may reuse one.
func (c *Columns[T]) Stream(items iter.Seq2[T, error]) Data {
	return typedData[T]{columns: c.list, items: items}
}

// Indices returns 0 to n-1, the rows of a table whose columns read from several slices.
func Indices(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

type typedData[T any] struct {
	columns []*Column[T]
	items   iter.Seq2[T, error]
}

func (d typedData[T]) view(reader Audience) ([]header, iter.Seq2[[]Cell, error]) {
	var headers []header
	var cells []func(T) Cell
	for _, column := range d.columns {
		if reader == People && column.title != "" || reader == Programs && column.key != "" {
			headers, cells = append(headers, column.header), append(cells, column.cell)
		}
	}
	return headers, func(yield func([]Cell, error) bool) {
		row := make([]Cell, len(cells))
		for item, err := range d.items {
			if err != nil {
				yield(nil, err)
				return
			}
			for i, cell := range cells {
				row[i] = cell(item)
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}
