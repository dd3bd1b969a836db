package stats

import (
	"math"
	"time"
)

// Histogram is a sample of times, from which dsx estimates every percentile. Each time is rounded to four
// significant digits, an error of at most 0.05%, so memory does not grow with their number. Results are
// in ms. The zero Histogram is empty.
type Histogram struct {
	pages            []*page // nil where there is no time
	finite, infinite int
}

// page counts the times of consecutive bins.
type page struct {
	total  int
	counts [pageBins]uint32
}

const (
	// Bin b holds b ns up to exactBins. From there, each decadeBins are ten times as wide as those before.
	exactBins  = 10_000
	decadeBins = exactBins - exactBins/10
	pageBins   = 250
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

// roundingError is the furthest, in ms, that a time can be from the value that it was rounded to.
func roundingError(ms float64) float64 {
	if math.IsInf(ms, 1) {
		return 0
	}
	width := 1.0
	for math.Round(ms*float64(time.Millisecond)) >= exactBins*width {
		width *= 10
	}
	return math.Floor(width/2) / float64(time.Millisecond)
}

// Add records one time.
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
	h.finite++
}

// AddInfinite records a wait that never ended, as +Inf.
func (h *Histogram) AddInfinite() { h.infinite++ }

// Count is the sample's size.
func (h Histogram) Count() int { return h.finite + h.infinite }

// Infinite is how many of the times are +Inf.
func (h Histogram) Infinite() int { return h.infinite }

// Above counts the times that, once rounded, are longer than ms.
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

// atRank is the time of a rank, counting from 1.
func (h Histogram) atRank(rank int) float64 {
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
