package jepsen

import (
	"slices"
	"sort"
)

// This file sorts the entries by their times.

// Operations that touch are concurrent, so among entries with one time invocations
// come first and completions last. Those that a process has in between keep their order.
const (
	firstInTie = iota
	midTie
	lastInTie
)

// place is where an entry is sorted to. It is packed, since millions are sorted.
type place struct {
	whole      int64
	billionths int32
	rank       uint32 // its part in a tie, and then its position
}

const positionBits = 30

func newPlace(at instant, tie, position int) place {
	return place{at.whole, at.billionths, uint32(tie<<positionBits | position)}
}

func (p place) at() instant   { return instant{p.whole, p.billionths} }
func (p place) tie() int      { return int(p.rank >> positionBits) }
func (p place) position() int { return int(p.rank & (1<<positionBits - 1)) }

func (p place) before(q place) bool {
	return p.at().before(q.at()) || p.at() == q.at() && p.rank < q.rank
}

// sorted is a merge sort that leaves alone what is in order already, as nearly all of a log is.
// On joined logs it is several times as fast as slices.SortFunc.
func sorted(places []place) []place {
	var spare []place
	for width := 1; width < len(places); width *= 2 {
		for middle := width; middle < len(places); middle += 2 * width {
			left, right := places[middle-width:middle], places[middle:min(middle+width, len(places))]
			if !right[0].before(left[width-1]) {
				continue
			}
			inPlace := sort.Search(width, func(i int) bool { return right[0].before(left[i]) })
			spare = append(spare[:0], left[inPlace:]...)
			merge(places[middle-width+inPlace:], spare, right)
		}
	}
	return places
}

// merge fills out, in which right already stands behind the room for left.
func merge(out, left, right []place) {
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && right[0].before(left[0]) {
			out[i], right = right[0], right[1:]
		} else {
			out[i], left = left[0], left[1:]
		}
	}
}

// extent says how long to make an operation that lacks a time: its process's other times bound it.
type extent bool

const (
	widest    extent = true
	narrowest extent = false
)

func (r *Reader) placesByTime(unknown extent) []place {
	stamps := r.clock.stamps
	places := make([]place, len(stamps))
	next := slices.Repeat([]instant{latest}, r.Processes.Len())
	for position, entry := range slices.Backward(stamps) {
		if entry.timed {
			next[entry.process] = entry.at()
		}
		places[position] = newPlace(next[entry.process], firstInTie, position)
	}
	lastPosition := slices.Repeat([]int{-1}, r.Processes.Len())
	for position, entry := range stamps {
		at, previous, last := places[position].at(), earliest, lastPosition[entry.process]
		if last >= 0 {
			previous = places[last].at()
		}
		takesNext := entry.kind == OK && unknown == widest || entry.kind == Invoke && unknown == narrowest
		if !entry.timed && !takesNext || entry.kind != Invoke && at.before(previous) {
			at = previous
		}
		tie := lastInTie
		if entry.kind == Invoke {
			if tie = firstInTie; last >= 0 && at == previous {
				tie, places[last] = midTie, newPlace(at, midTie, last)
			}
		}
		places[position], lastPosition[entry.process] = newPlace(at, tie, position), position
	}
	return sorted(places)
}

// placesByTimeAndLine lets the lines settle ties and missing times.
func (r *Reader) placesByTimeAndLine() []place {
	places := make([]place, len(r.clock.stamps))
	called := make([]instant, r.Processes.Len())
	previous := earliest
	for position, entry := range r.clock.stamps {
		if entry.timed {
			previous = entry.at()
		}
		at := previous
		if entry.kind == Invoke {
			called[entry.process] = at
		} else if at.before(called[entry.process]) {
			at = called[entry.process]
		}
		places[position] = newPlace(at, midTie, position)
	}
	return sorted(places)
}

// unresolvedTie finds two processes that each end one operation and start the next at
// the same time. Any order of their entries has one return before the other's call.
func (r *Reader) unresolvedTie(places []place) (firstLine, secondLine int, found bool) {
	for i := 1; i < len(places); i++ {
		if a, b := places[i-1], places[i]; a.tie() == midTie && b.tie() == midTie && a.at() == b.at() {
			if first, second := r.clock.stamps[a.position()], r.clock.stamps[b.position()]; first.process != second.process {
				return int(first.line), int(second.line), true
			}
		}
	}
	return 0, 0, false
}

func distinctMoments(places []place) []int32 {
	moments := make([]int32, len(places))
	for moment, p := range places {
		moments[p.position()] = int32(moment)
	}
	return moments
}

// tiedMoments gives entries with one time one moment.
func tiedMoments(places []place) []int32 {
	moments := make([]int32, len(places))
	moment := 0
	for i, p := range places {
		if p.at() != places[moment].at() {
			moment = i
		}
		moments[p.position()] = int32(moment)
	}
	return moments
}
