package crdt

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// Write is one assignment to an [LWWRegister]. Times start at 1.
type Write struct {
	Time    uint64 `json:"time"`
	Replica string `json:"replica"`
	Value   string `json:"value"`
}

// Compare orders writes by time, then by replica. The value breaks the last
// tie, which only a replica that lost its state can cause.
func (w Write) Compare(other Write) int {
	return cmp.Or(cmp.Compare(w.Time, other.Time), strings.Compare(w.Replica, other.Replica), strings.Compare(w.Value, other.Value))
}

// LWWRegister holds one value, and the last writer wins: of concurrent writes
// it keeps one and drops the rest. The zero value has never been written.
type LWWRegister struct {
	Write // the greatest that has arrived
}

// Set writes value on behalf of replica, whose clock shows now, and returns the
// write for [LWWRegister.Apply] elsewhere. The write is stamped later than the
// one that it replaces, so it wins even if the clock is slow or stopped.
// If there is no later time, Set returns an error and changes nothing.
func (r *LWWRegister) Set(replica string, now uint64, value string) (Write, error) {
	if r.Time == math.MaxUint64 {
		return Write{}, fmt.Errorf("%w: the register's time would pass 2^64 - 1", ErrOverflow)
	}
	r.Write = Write{max(now, r.Time+1), replica, value}
	return r.Write, nil
}

// Apply applies a write made elsewhere. Writes may come in any order and any number of times.
func (r *LWWRegister) Apply(w Write) {
	if w.Compare(r.Write) > 0 {
		r.Write = w
	}
}

// Get returns the value, and whether any write has arrived.
func (r *LWWRegister) Get() (value string, written bool) { return r.Value, r.Time > 0 }

// Merge keeps the greater of the two writes.
func (r *LWWRegister) Merge(other *LWWRegister) { r.Apply(other.Write) }

// Clone returns an independent copy.
func (r *LWWRegister) Clone() *LWWRegister { return &LWWRegister{r.Write} }

// Equal reports whether both hold the same write.
func (r *LWWRegister) Equal(other *LWWRegister) bool { return r.Write == other.Write }
