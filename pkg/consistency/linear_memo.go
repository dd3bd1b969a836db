package consistency

import (
	"encoding/binary"
	"slices"
)

// memo holds the configurations from which no legal order goes on (BenchmarkHeuristics/memoisation).
// It keeps each in full, so that a collision of hashes cannot change a verdict.
type memo struct {
	// failed maps a state, frontier and window to the sets of crashed operations that had been used.
	failed map[string][]crashSet
	bytes  int
	key    []byte
}

// The costs of the memo.
const (
	stepsPerLookup = 8
	bytesPerEntry  = 96 // apart from its key
)

// configuration encodes all of the configuration but the crashed operations. The next call overwrites it.
func (s *linearSearch) configuration() []byte {
	key := binary.AppendUvarint(s.memo.key[:0], uint64(s.state))
	key = binary.AppendUvarint(key, uint64(s.frontier))
	for _, i := range s.window {
		key = binary.AppendUvarint(key, uint64(s.frontier-i))
	}
	s.memo.key = key
	return key
}

// memoiseFailure records the current configuration. It reports false when memory is used up.
func (s *linearSearch) memoiseFailure() bool {
	if s.memo.failed == nil {
		s.memo.failed = map[string][]crashSet{}
	}
	key := string(s.configuration())
	sets := s.memo.failed[key]
	if sets == nil {
		s.memo.bytes += bytesPerEntry + len(key)
	}
	s.memo.failed[key] = append(sets, s.crashes.used)
	s.memo.bytes += 8
	s.meter.used += stepsPerLookup
	return s.memo.bytes+s.crashes.bytes() <= s.meter.maxBytes()
}

// failedBefore reports whether the search has failed from this configuration,
// at a time when it still had every crashed operation that it has now.
func (s *linearSearch) failedBefore() bool {
	if s.memo.failed == nil || disabled == "memoisation" {
		return false
	}
	s.meter.used += stepsPerLookup
	for _, set := range slices.Backward(s.memo.failed[string(s.configuration())]) {
		if s.crashes.hasUsedAll(set, s.meter) {
			return true
		}
	}
	return false
}
