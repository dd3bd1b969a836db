package history

import (
	"bytes"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/consistency"
)

const maxMomentDigits = 18

// moment is a number as typed, which is compared exactly: 1.25 has the digits 125 and 2 decimals.
type moment struct {
	digits          int64
	whole, decimals int // how many digits stand before and after the point
}

// in gives the moment as a whole number of a unit that has at least its decimals.
func (m moment) in(decimals int) int64 {
	for range decimals - m.decimals {
		m.digits *= 10
	}
	return m.digits
}

func (c *cursor) digits() []byte { return c.cut(input.LeadingDigits(c.rest)) }

func (c *cursor) moment() (moment, bool) {
	c.skipSpaces()
	whole, fraction := c.digits(), []byte(nil)
	if len(c.rest) > 1 && c.rest[0] == '.' && input.IsDigit(c.rest[1]) {
		c.cut(1)
		fraction = bytes.TrimRight(c.digits(), "0")
	}
	m := moment{whole: len(whole), decimals: len(fraction)}
	for _, part := range [...][]byte{whole, fraction} {
		for _, digit := range part {
			m.digits = 10*m.digits + int64(digit-'0')
		}
	}
	return m, len(whole) > 0
}

// interval reads what follows @: 0-10, 0..10 or [0,10]. One with no end is open, and ends where it starts.
func (c *cursor) interval() (start, end moment, open, ok bool) {
	bracketed := c.takeAny("[", "(")
	start, ok = c.moment()
	if joined := c.takeAny("->", "--", "-", "..") || bracketed && c.take(","); !ok || !joined {
		return start, end, false, false
	}
	c.skipSpaces()
	if open = len(c.rest) == 0 || !input.IsDigit(c.rest[0]); open {
		end = start
		// An end such as .5 must not pass for no end.
		ok = c.takeAny("inf", "...") || len(c.rest) < 2 || c.rest[0] != '.' || !input.IsDigit(c.rest[1])
	} else {
		end, ok = c.moment()
	}
	return start, end, open, ok && (!bracketed || c.takeAny("]", ")"))
}

// readInterval sets op's times and outcome. All times are kept in the finest unit that the file has used so far.
func (r *typedReader) readInterval(op *consistency.Op) error {
	start, end, open, ok := r.interval()
	if !ok {
		return r.malformed("has no interval after its @ (@0-10, @0.5-1.5, or @5- if it never returned)")
	}
	f := r.file
	decimals := max(f.Decimals, start.decimals, end.decimals)
	if r.wholeDigits = max(r.wholeDigits, start.whole, end.whole); r.wholeDigits+decimals > maxMomentDigits {
		return r.malformed("makes the times need more than %d digits, counting the most before a point and the most after one", maxMomentDigits)
	}
	for ; f.Decimals < decimals; f.Decimals++ {
		for i := range f.History.Ops {
			f.History.Ops[i].Call *= 10
			f.History.Ops[i].Return *= 10
		}
	}
	op.Call, op.Return = start.in(decimals), end.in(decimals)
	if op.Outcome = r.outcome(op.Outcome); open && op.Outcome == consistency.OK {
		op.Outcome = consistency.Crashed
	}
	return nil
}
