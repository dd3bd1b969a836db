package crdt

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strings"
)

// ErrOverflow is wrapped by the error for a count or a value too large for its type.
var ErrOverflow = errors.New("overflow")

// GCounter is a grow-only counter: one count per replica, merged by taking the
// larger. The zero value is an empty counter. Copy it with Clone.
//
// Only one writer may ever use a replica name. A replica that loses its state
// must come back under a new name, or its old count hides its new increments.
type GCounter struct {
	// Sorted by replica and free of zeros, so that equal states are equal
	// slices and a merge is one pass.
	entries []entry
}

type entry struct {
	replica string
	count   uint64
}

// Increment adds amount to the count of replica, which must be the caller's own
// name. If that count would overflow, it returns an error and changes nothing.
func (c *GCounter) Increment(replica string, amount uint64) error {
	i, found := c.find(replica)
	if !found {
		if amount > 0 {
			c.entries = slices.Insert(c.entries, i, entry{replica, amount})
		}
		return nil
	}
	count, carry := bits.Add64(c.entries[i].count, amount, 0)
	if carry != 0 {
		return fmt.Errorf("%w: the count of %q would pass 2^64 - 1", ErrOverflow, replica)
	}
	c.entries[i].count = count
	return nil
}

// Count returns how much replica has added, as far as c knows.
func (c *GCounter) Count(replica string) uint64 {
	if i, found := c.find(replica); found {
		return c.entries[i].count
	}
	return 0
}

// Counts yields each replica that has added something, in name order, with its count.
func (c *GCounter) Counts() iter.Seq2[string, uint64] {
	return func(yield func(string, uint64) bool) {
		for _, e := range c.entries {
			if !yield(e.replica, e.count) {
				return
			}
		}
	}
}

// Value returns the sum of the counts. Increments that each fit can overflow
// together, and Merge must never refuse a state, so that error surfaces here.
func (c *GCounter) Value() (uint64, error) {
	high, low := c.sum()
	if high != 0 {
		return 0, fmt.Errorf("%w: the value is above 2^64 - 1", ErrOverflow)
	}
	return low, nil
}

// Merge raises each count to the one in other. It allocates only when other
// knows a replica that c does not.
func (c *GCounter) Merge(other *GCounter) {
	if unknown := mergeCounts(c.entries, other.entries); unknown > 0 {
		c.entries = union(c.entries, other.entries, len(c.entries)+unknown)
	}
}

// mergeCounts raises the counts in ours to those in theirs, and returns how many
// replicas are in theirs alone.
func mergeCounts(ours, theirs []entry) (unknown int) {
	for len(ours) > 0 && len(theirs) > 0 {
		switch {
		case ours[0].replica == theirs[0].replica:
			ours[0].count = max(ours[0].count, theirs[0].count)
			ours, theirs = ours[1:], theirs[1:]
		case ours[0].replica < theirs[0].replica:
			ours = ours[1:]
		default:
			theirs = theirs[1:]
			unknown++
		}
	}
	return unknown + len(theirs)
}

// union returns ours plus the entries of replicas that only theirs has. The result has size entries.
func union(ours, theirs []entry, size int) []entry {
	all := make([]entry, 0, size)
	for len(ours) > 0 && len(theirs) > 0 {
		switch strings.Compare(ours[0].replica, theirs[0].replica) {
		case -1:
			all, ours = append(all, ours[0]), ours[1:]
		case 1:
			all, theirs = append(all, theirs[0]), theirs[1:]
		default:
			theirs = theirs[1:]
		}
	}
	return append(append(all, ours...), theirs...)
}

// Clone returns an independent copy.
func (c *GCounter) Clone() *GCounter {
	return &GCounter{slices.Clone(c.entries)}
}

// Equal reports whether every replica has the same count in both.
func (c *GCounter) Equal(other *GCounter) bool {
	return slices.Equal(c.entries, other.entries)
}

// MarshalJSON encodes the state for another replica, as {"A": 5, "B": 3}. Its
// receiver is a value so that it also applies to a counter held by value.
func (c GCounter) MarshalJSON() ([]byte, error) {
	return json.Marshal(maps.Collect(c.Counts()))
}

// UnmarshalJSON replaces the state with the one that MarshalJSON encoded.
func (c *GCounter) UnmarshalJSON(data []byte) error {
	var counts map[string]uint64
	if err := json.Unmarshal(data, &counts); err != nil {
		return fmt.Errorf("decoding a counter: %w", err)
	}
	c.entries = nil
	for _, replica := range slices.Sorted(maps.Keys(counts)) {
		if count := counts[replica]; count > 0 {
			c.entries = append(c.entries, entry{replica, count})
		}
	}
	return nil
}

func (c *GCounter) find(replica string) (int, bool) {
	return slices.BinarySearchFunc(c.entries, replica, func(e entry, name string) int {
		return strings.Compare(e.replica, name)
	})
}

// sum adds the counts in 128 bits, which they cannot overflow.
func (c *GCounter) sum() (high, low uint64) {
	for _, e := range c.entries {
		var carry uint64
		low, carry = bits.Add64(low, e.count, 0)
		high += carry
	}
	return high, low
}
