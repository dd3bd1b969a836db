package clock_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"example.com/dsx/pkg/clock"
	"example.com/dsx/pkg/random"
)

// paperStamp is the pair (l, c), advanced case by case as the paper does.
type paperStamp struct{ l, c int64 }

func (s paperStamp) after(physical int64, heard ...paperStamp) paperStamp {
	next := paperStamp{l: physical}
	heard = append(heard, s)
	for _, h := range heard {
		next.l = max(next.l, h.l)
	}
	for _, h := range heard {
		if h.l == next.l {
			next.c = max(next.c, h.c+1)
		}
	}
	return next
}

func TestHybridAgreesWithThePapersCases(t *testing.T) {
	r := random.New(1)
	ours, theirs := clock.Hybrid{MaxOffset: time.Hour}, paperStamp{}
	for step := range int64(20_000) {
		physical := step/4 + r.Int64N(6)
		now := time.Duration(physical) * time.Millisecond
		var got clock.HybridTime
		if r.IntN(2) == 0 {
			got, theirs = ours.Tick(now), theirs.after(physical)
		} else {
			sent := paperStamp{step/4 + r.Int64N(6), r.Int64N(9)}
			got, _ = ours.Receive(now, clock.HybridTime(sent.l<<16|sent.c))
			theirs = theirs.after(physical, sent)
		}
		if (paperStamp{got.Millis(), int64(got.Counter())}) != theirs {
			t.Fatalf("step %d: got %v, want %v", step, got, theirs)
		}
	}
}

func TestAFullCounterCarriesIntoTheMilliseconds(t *testing.T) {
	var c clock.Hybrid
	last := c.Tick(time.Second)
	for range 1 << 16 {
		next := c.Tick(time.Second)
		if next <= last {
			t.Fatalf("%v follows %v", next, last)
		}
		last = next
	}
	if last.String() != "1001ms+0" {
		t.Errorf("ended at %v", last)
	}
}

func TestAStampBeyondTheMaximumOffsetChangesNothing(t *testing.T) {
	c := clock.Hybrid{MaxOffset: 500 * time.Millisecond}
	for _, sent := range []clock.HybridTime{1501 << 16, math.MaxUint64} {
		if _, err := c.Receive(time.Second, sent); !errors.Is(err, clock.ErrTooFarAhead) {
			t.Errorf("Receive(%v): %v", sent, err)
		}
	}
	if got := c.Tick(-time.Hour); got != 1 {
		t.Errorf("the first stamp, before the epoch, is %v", got)
	}
	if got, err := c.Receive(time.Second, 1500<<16); err != nil || got != 1500<<16+1 {
		t.Errorf("at the limit: %v, %v", got, err)
	}
}

func ExampleHybrid() {
	var fast clock.Hybrid
	slow := clock.Hybrid{MaxOffset: 500 * time.Millisecond}
	sent := fast.Tick(1200 * time.Millisecond)
	received, err := slow.Receive(1000*time.Millisecond, sent)
	fmt.Println(sent, received, err, slow.Tick(1300*time.Millisecond))
	// Output: 1200ms+0 1200ms+1 <nil> 1300ms+0
}

func ExampleExchange() {
	// Both clocks are right, but the request takes 30 ms and the reply 10.
	const ms = time.Millisecond
	e := clock.Exchange{Origin: 0, Receive: 30 * ms, Transmit: 35 * ms, Destination: 45 * ms}
	fmt.Println(e.Offset(), e.RoundTrip())
	// Output: 10ms 40ms
}

func ExamplePPM_Gain() {
	fmt.Println(clock.PPM(50).Gain(24 * time.Hour))
	// Output: 4.32s
}
