package consistency

import (
	"cmp"
	"slices"
)

// deadEnds remembers the positions from which no legal order goes on. It keeps
// each in full, so that a collision of hashes cannot change a verdict.
type deadEnds struct {
	buckets []int32 // by hash: where the newest record starts; the length is 0 or a power of two
	records []int32
	count   int
	// maxBytes, if set, stands in for maxSearchBytes.
	maxBytes int
}

// The parts of a record. The window comes last.
const (
	recordNext = iota // the start of the record before it in its bucket, or 0
	recordHash
	recordSpent // the set of spent crashed operations
	recordState
	recordFrontier
	recordWidth
	recordWindow
)

func (d *deadEnds) reset() { d.buckets, d.records, d.count = d.buckets[:0], zeroed(d.records, 1), 0 }

func (d *deadEnds) bucket(hash int32) *int32 { return &d.buckets[int(hash)&(len(d.buckets)-1)] }

// link puts the record that begins at start into its bucket, and returns where the next begins.
func (d *deadEnds) link(start int32) int32 {
	record := d.records[start:]
	bucket := d.bucket(record[recordHash])
	record[recordNext], *bucket = *bucket, start
	return start + recordWindow + record[recordWidth]
}

func (s *registerSearch) hash() int32 {
	h := uint64(s.state)<<32 | uint64(s.frontier)
	for _, i := range s.window {
		h = (h ^ h>>29 + uint64(i)) * 0x9e3779b97f4a7c15
	}
	return int32(h >> 33)
}

// deadEndSteps is what a visit to the table of dead ends costs beside trying an operation.
const deadEndSteps = 8

// rememberDeadEnd reports false when memory is used up.
func (s *registerSearch) rememberDeadEnd() bool {
	d := &s.memo
	start, end := len(d.records), len(d.records)+recordWindow+len(s.window)
	most := cmp.Or(d.maxBytes, maxSearchBytes)/4 - 2*len(d.buckets) - 2*len(s.crashes.tree)
	if end > most {
		return false
	}
	if end > cap(d.records) { // in few steps, since each leaves the old copy as garbage
		d.records = append(make([]int32, 0, min(8*end, most)), d.records...)
	}
	d.records = append(d.records, 0, s.hash(), s.crashes.current, int32(s.state), s.frontier, int32(len(s.window)))
	d.records = append(d.records, s.window...)
	if d.count++; d.count > len(d.buckets) {
		d.buckets, start = zeroed(d.buckets, max(16, 4*len(d.buckets))), 1
	}
	for at := int32(start); int(at) < end; {
		at = d.link(at)
	}
	s.meter.used += deadEndSteps
	return true
}

// isDeadEnd reports whether the search has failed from here with at least these crashed operations in hand.
func (s *registerSearch) isDeadEnd() bool {
	if s.memo.count == 0 || s.frontier > s.deepest {
		return false
	}
	s.meter.used += deadEndSteps
	hash := s.hash()
	for start := *s.memo.bucket(hash); start != 0; start = s.memo.records[start+recordNext] {
		record := s.memo.records[start:]
		if record[recordHash] == hash && s.hasSpent(record[recordSpent]) && regState(record[recordState]) == s.state &&
			record[recordFrontier] == s.frontier && slices.Equal(record[recordWindow:][:record[recordWidth]], s.window) {
			return true
		}
	}
	return false
}

// hasSpent reports whether every operation of a set is spent now, or of no further use.
func (s *registerSearch) hasSpent(set int32) bool {
	p := &s.crashes
	for ; set != 0; set = p.tree[set].parent {
		s.meter.used++
		i := p.tree[set].op
		if p.info[i].set == set {
			break // the rest is shared with the present set
		}
		if p.info[i].set == 0 && (s.ops[i].piece != 0 || s.isWanted(s.ops[i].set)) {
			return false
		}
	}
	return true
}
