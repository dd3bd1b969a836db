package clock

import (
	"errors"
	"fmt"
	"time"
)

const counterBits = 16

// HybridTime is a stamp of a [Hybrid] clock: milliseconds since the epoch in the
// high 48 bits and a counter in the low 16, so stamps compare as integers.
type HybridTime uint64

// Millis returns the physical part: the latest clock reading that the event knew of.
func (t HybridTime) Millis() int64 { return int64(t >> counterBits) }

// Counter returns the logical part, which orders events that share a physical part.
func (t HybridTime) Counter() uint16 { return uint16(t) }

// String returns both parts, as in "1500ms+2".
func (t HybridTime) String() string { return fmt.Sprintf("%dms+%d", t.Millis(), t.Counter()) }

// ErrTooFarAhead is the error for a stamp beyond a [Hybrid] clock's maximum offset.
var ErrTooFarAhead = errors.New("the stamp is further ahead of this clock than the maximum offset")

// Hybrid is a hybrid logical clock (Kulkarni et al., 2014). Like a Lamport clock it
// gives a cause a smaller stamp than its effect, even if physical time goes back,
// yet its stamps stay near physical time. It is for one goroutine.
//
// A full counter carries into the milliseconds. That keeps the order, which wrapping
// would break, and puts the stamp 1 ms further ahead per 65,536 events.
//
// Methods take the physical clock's reading as the time since an epoch that all
// processes share; an earlier reading counts as the epoch. Since 48 bits hold
// 8,900 years and a Duration 292, no reading or accepted stamp can fill them.
type Hybrid struct {
	// MaxOffset is how far ahead of the physical clock a received stamp may be. It
	// stops one bad clock from dragging every other into the future. Zero rejects any stamp ahead.
	MaxOffset time.Duration
	last      HybridTime
}

// Tick stamps a local event or a send.
func (c *Hybrid) Tick(now time.Duration) HybridTime {
	// On packed stamps, the paper's cases and the carry are one maximum.
	c.last = max(c.last+1, HybridTime(millis(now))<<counterBits)
	return c.last
}

// Receive stamps the receipt of a message stamped sent. If sent is too far ahead it
// returns [ErrTooFarAhead] and leaves the clock as it was. The caller must then
// discard the message, or its effects could be stamped before their cause.
func (c *Hybrid) Receive(now time.Duration, sent HybridTime) (HybridTime, error) {
	if sent.Millis()-millis(now) > c.MaxOffset.Milliseconds() {
		return 0, ErrTooFarAhead
	}
	c.last = max(c.last, sent)
	return c.Tick(now), nil
}

func millis(now time.Duration) int64 { return max(now.Milliseconds(), 0) }
