package stats

import "math"

// Tail gives one high quantile of a sample exactly as Sorted would, but keeps only the largest values.
type Tail struct {
	ranks   ranks // among the values that are kept
	keep    int
	largest []float64
	floor   float64 // no value up to this one is needed
}

// NewTail is for the quantile p of a sample that will have size values, at least one and none of them NaN.
func NewTail(p float64, size int) *Tail {
	r := ranksOf(p, size)
	dropped := max(0, r.low-1)
	return &Tail{ranks: ranks{r.low - dropped, r.quantile - dropped, r.high - dropped}, keep: size - dropped, floor: math.Inf(-1)}
}

// Add takes in one value.
func (t *Tail) Add(x float64) {
	if x <= t.floor {
		return
	}
	if t.largest = append(t.largest, x); len(t.largest) == 2*t.keep {
		t.trim()
	}
}

func (t *Tail) trim() Sorted {
	sorted := Sort(t.largest)
	t.largest = append(t.largest[:0], sorted[len(sorted)-t.keep:]...)
	t.floor = t.largest[0]
	return t.largest
}

// Quantile returns the quantile and its margin, once the whole sample has been added.
func (t *Tail) Quantile() (value, margin float64) {
	sorted := t.trim()
	return sorted[t.ranks.quantile-1], sorted.margin(t.ranks)
}
