package stats

import (
	"math"
	"time"
)

// Histogram is a sample of times, each rounded to five significant digits so that
// memory does not grow with their number. Its results are in ms. The zero Histogram is empty.
type Histogram struct {
	pages          []*page // nil where there is no time
	ended, endless int
}

// page counts the times of consecutive bins.
type page struct {
	total  int
	counts [pageBins]uint32
}

const (
	// Bin b holds b ns up to exactBins. From there, each decadeBins are ten times as wide as those before.
	exactBins  = 100_000
	decadeBins = exactBins - exactBins/10
	pageBins   = 1000
)

func binOf(d time.Duration) int {
	ns, width, first := uint64(max(d, 0)), uint64(1), 0
	for ns/exactBins >= width {
		width, first = 10*width, first+decadeBins
	}
	return first + int((ns+width/2)/width)
}

func millisOf(bin int) float64 {
	decades := max(0, bin-exactBins/10) / decadeBins
	return float64(bin-decades*decadeBins) * math.Pow10(decades) / float64(time.Millisecond)
}

// Add takes in one time.
func (h *Histogram) Add(d time.Duration) {
	bin := binOf(d)
	at := bin / pageBins
	if missing := at + 1 - len(h.pages); missing > 0 {
		h.pages = append(h.pages, make([]*page, missing)...)
	}
	if h.pages[at] == nil {
		h.pages[at] = new(page)
	}
	h.pages[at].counts[bin%pageBins]++
	h.pages[at].total++
	h.ended++
}

// AddEndless takes in a wait that was given up on, and counts as +Inf.
func (h *Histogram) AddEndless() { h.endless++ }

// Count is the sample's size.
func (h Histogram) Count() int { return h.ended + h.endless }

// Endless is how many of the times are +Inf.
func (h Histogram) Endless() int { return h.endless }

// Above counts the times that are longer than ms.
func (h Histogram) Above(ms float64) int {
	above := h.Count()
	for at, p := range h.pages {
		switch first := at * pageBins; {
		case p == nil:
		case millisOf(first+pageBins-1) <= ms:
			above -= p.total
		default:
			for i := 0; millisOf(first+i) <= ms; i++ {
				above -= int(p.counts[i])
			}
			return above
		}
	}
	return above
}

// Quantile is as [Sorted.Quantile].
func (h Histogram) Quantile(p float64) float64 {
	if h.Count() == 0 {
		return math.NaN()
	}
	return h.ranked(ranksOf(p, h.Count()).quantile)
}

// QuantileMargin is as [Sorted.QuantileMargin].
func (h Histogram) QuantileMargin(p float64) float64 {
	return ranksOf(p, h.Count()).margin(h.Count(), h.ranked)
}

// Thinned returns the finite times or, of more than most, that many at even steps of rank.
func (h Histogram) Thinned(most int) Sorted {
	thinned := make(Sorted, min(most, h.ended))
	for i := range thinned {
		thinned[i] = h.ranked(int(int64(i+1) * int64(h.ended) / int64(len(thinned))))
	}
	return thinned
}

// ranked is the time of a rank, counting from 1.
func (h Histogram) ranked(rank int) float64 {
	for at, p := range h.pages {
		switch {
		case p == nil:
		case rank > p.total:
			rank -= p.total
		default:
			for i, count := range &p.counts {
				if rank -= int(count); rank <= 0 {
					return millisOf(at*pageBins + i)
				}
			}
		}
	}
	return math.Inf(1)
}
