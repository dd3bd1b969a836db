package jepsen

import (
	"cmp"
	"slices"
)

// This file sorts the entries by their times.

// For operations that touch to be concurrent, among entries with one time invocations
// come first and completions last. Those that a process has in between keep their order.
const (
	firstInTie = iota
	midTie
	lastInTie
)

// place is what an entry is sorted by.
type place struct {
	at            instant
	tie, position int32
}

// sortByTime keeps each completion after its invocation. Unless tiesOverlap, entries with one time keep the order of their lines.
func (r *Reader) sortByTime(tiesOverlap bool) []place {
	places := make([]place, len(r.clock.stamps))
	lastPlace := make([]*place, r.Processes.Len())
	for position, entry := range r.clock.stamps {
		p, last := &places[position], lastPlace[entry.process]
		*p = place{entry.at, firstInTie, int32(position)}
		if entry.kind != Invoke && (!entry.timed || entry.at.compare(last.at) < 0) {
			p.at = last.at
		}
		switch {
		case !tiesOverlap:
		case entry.kind != Invoke:
			p.tie = lastInTie
		case last != nil && last.at == p.at:
			p.tie, last.tie = midTie, midTie
		}
		lastPlace[entry.process] = p
	}
	slices.SortStableFunc(places, func(a, b place) int {
		if a.at != b.at {
			return a.at.compare(b.at)
		}
		return cmp.Compare(a.tie, b.tie)
	})
	return places
}

// unresolvedTie finds two processes that each end one operation and start the next at
// the same time. Any order of their entries has one return before the other's call.
func (r *Reader) unresolvedTie(places []place) (firstLine, secondLine int, found bool) {
	for i := 1; i < len(places); i++ {
		if a, b := places[i-1], places[i]; a.tie == midTie && b.tie == midTie && a.at == b.at {
			if first, second := r.clock.stamps[a.position], r.clock.stamps[b.position]; first.process != second.process {
				return int(first.line), int(second.line), true
			}
		}
	}
	return 0, 0, false
}

func distinctMoments(places []place) []int32 {
	moments := make([]int32, len(places))
	for moment, p := range places {
		moments[p.position] = int32(moment)
	}
	return moments
}

// tiedMoments gives entries with one time one moment.
func tiedMoments(places []place) []int32 {
	moments := make([]int32, len(places))
	moment := 0
	for i, p := range places {
		if p.at != places[moment].at {
			moment = i
		}
		moments[p.position] = int32(moment)
	}
	return moments
}
