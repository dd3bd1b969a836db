// Package chart holds the pictures of numbers: [Bars], [Lines], [Grid] and
// [Ring]. Each is plain data for a report.Figure, and any data will do: what is
// not finite leaves a gap, and what does not fit is left out with a notice.
package chart

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/text"
)

// Axis says how values are laid out. The zero Axis is linear and fits the data.
type Axis struct {
	Label string // with the unit: "time (ms)"
	Log   bool   // values of 0 or less leave a gap
	Zero  bool   // a linear axis includes 0
	Whole bool   // ticks are whole numbers
	// Min and Max, if Min < Max, fix the range. Data beyond it runs off the edge.
	Min, Max float64
	// Format spells values, such as report.Percent. Nil means plain numbers.
	Format func(float64) string
}

// Mark is a labelled line across a chart, at a value of one axis.
type Mark struct {
	Label string
	At    float64
}

// Magnitudes are kept between these, so that no difference or quotient overflows.
const (
	tiniest = 1e-300
	hugest  = 1e300
)

// shows reports whether the axis has a place for x.
func (a Axis) shows(x float64) bool {
	return !math.IsNaN(x) && !math.IsInf(x, 0) && (!a.Log || x > 0)
}

// position is x, or its logarithm on a log axis.
func (a Axis) position(x float64) float64 {
	if a.Log {
		return math.Log10(clamp(x, tiniest, hugest))
	}
	return clamp(x, -hugest, hugest)
}

func (a Axis) formatValue(x float64, digits int) string {
	const longest = 14
	format := a.Format
	switch {
	case format != nil:
	case math.Abs(x) >= 1e12:
		format = func(x float64) string { return exponential(x, digits) }
	default:
		format = report.Significant(digits)
	}
	return text.Fit(format(x), longest, text.Columns)
}

func clamp(x, low, high float64) float64 { return min(max(x, low), high) }

// extent is the range of the positions on an axis.
type extent struct {
	Axis
	low, high float64
}

func newExtent(a Axis) *extent {
	e := &extent{Axis: a, low: math.Inf(1), high: math.Inf(-1)}
	if a.Zero {
		e.include(0)
	}
	return e
}

func (e *extent) include(x float64) {
	if e.shows(x) {
		at := e.position(x)
		e.low, e.high = min(e.low, at), max(e.high, at)
	}
}

// scale maps the values of an axis onto 0 to 1.
type scale struct {
	extent
	ticks []tick
}

type tick struct {
	unit  float64
	label string
}

// scale divides the axis into about that many steps. If rounded, it starts and ends on a tick.
func (e *extent) scale(steps int, rounded bool) scale {
	s := scale{extent: *e}
	if s.shows(s.Min) && s.shows(s.Max) && s.Min < s.Max {
		s.low, s.high, rounded = s.position(s.Min), s.position(s.Max), false
	}
	s.widen()
	for _, value := range s.tickValues(steps, rounded) {
		s.ticks = append(s.ticks, tick{unit: clamp(s.unit(value), 0, 1), label: s.formatValue(value, 9)})
	}
	return s
}

// widen gives empty or constant data some room.
func (s *scale) widen() {
	size := max(math.Abs(s.low), math.Abs(s.high))
	switch {
	case s.low > s.high, size < tiniest:
		s.low, s.high = 0, 1
	case s.Log && s.high-s.low < 1e-6:
		s.low, s.high = s.low-0.5, s.high+0.5
	case s.high-s.low < size*1e-7:
		s.low, s.high = s.low-size/2, s.high+size/2
	}
}

func (s *scale) tickValues(steps int, rounded bool) []float64 {
	if !s.Log {
		values := multiples(s.low, s.high, s.step(s.high-s.low, steps), rounded)
		if rounded {
			s.low, s.high = values[0], values[len(values)-1]
		}
		return values
	}
	low, high := math.Pow(10, s.low), math.Pow(10, s.high)
	var values []float64
	switch decades := s.high - s.low; {
	case decades < 0.7:
		values = slices.DeleteFunc(multiples(low, high, s.step(high-low, steps-1), rounded), func(x float64) bool { return x <= 0 })
	case decades <= float64(steps)/2.5:
		for _, decade := range multiples(s.low, s.high, 1, true) {
			power := math.Pow10(int(decade))
			values = append(values, power, 2*power, 5*power)
		}
		values = covering(values, low, high, rounded)
	default:
		for _, decade := range multiples(s.low, s.high, math.Ceil(decades/float64(steps+2)), rounded) {
			values = append(values, math.Pow10(int(clamp(decade, -300, 300))))
		}
	}
	if rounded && len(values) > 0 {
		s.low, s.high = min(s.low, s.position(values[0])), max(s.high, s.position(values[len(values)-1]))
	}
	return values
}

// slack allows for the rounding in a value that should lie on a tick.
const slack = 1e-9

// step is the first of ..., 1, 2, 5, 10, ... that covers span in that many steps.
func (s *scale) step(span float64, steps int) float64 {
	least := span / float64(max(steps, 1))
	if s.Whole {
		least = max(least, 1)
	}
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least*(1-slack) {
			return factor * power
		}
	}
	return 10 * power
}

// multiples lists those of step from low to high or, if outward, just beyond them.
func multiples(low, high, step float64, outward bool) []float64 {
	first, last := math.Ceil(low/step-slack), math.Floor(high/step+slack)
	if outward {
		first = math.Floor(low/step + slack)
		last = max(math.Ceil(high/step-slack), first+1)
	}
	var values []float64
	for i := first; i <= last; i++ {
		values = append(values, i*step)
	}
	return values
}

// covering returns the sorted values from low to high or, if outward, just beyond them.
func covering(values []float64, low, high float64, outward bool) []float64 {
	if outward {
		from, _ := slices.BinarySearch(values, low*(1+slack))
		to, _ := slices.BinarySearch(values, high*(1-slack))
		return values[max(from-1, 0):min(to+1, len(values))]
	}
	return slices.DeleteFunc(values, func(x float64) bool { return x < low*(1-slack) || x > high*(1+slack) })
}

// unit is the place of x: from 0 to 1 within the range, and NaN if it has none.
func (s *scale) unit(x float64) float64 {
	const farthest = 1000 // a line towards such a point leaves the chart all but straight
	if !s.shows(x) {
		return math.NaN()
	}
	return clamp((s.position(x)-s.low)/(s.high-s.low), -farthest, farthest)
}

func inside(unit float64) bool { return unit >= -slack && unit <= 1+slack }

// spaced drops every second tick until the labels do not touch on an axis of that length.
func (s *scale) spaced(length float64, width func(label string) float64) []tick {
	for stride := 1; ; stride *= 2 {
		var kept []tick
		apart := true
		for i := 0; i < len(s.ticks); i += stride {
			t := s.ticks[i]
			if i > 0 {
				before := s.ticks[i-stride]
				apart = apart && (t.unit-before.unit)*length >= (width(t.label)+width(before.label))/2
			}
			kept = append(kept, t)
		}
		if apart {
			return kept
		}
	}
}

// maxMarks is the most marks along one axis.
const maxMarks = 6

// placed returns the first marks within range, in order of place.
func (s *scale) placed(marks []Mark) []tick {
	var ticks []tick
	for _, mark := range marks {
		if unit := s.unit(mark.At); inside(unit) && len(ticks) < maxMarks {
			ticks = append(ticks, tick{unit: unit, label: mark.Label})
		}
	}
	slices.SortStableFunc(ticks, func(a, b tick) int { return cmp.Compare(a.unit, b.unit) })
	return ticks
}

func exponential(x float64, digits int) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', min(digits, 8)-1, 64), 64) // at worst it is rounded to infinity
	return strconv.FormatFloat(x, 'e', -1, 64)
}

// notices collects the sentences that say what a picture leaves out.
type notices []string

func (n *notices) addf(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// cut notes that only the first few of total things are shown, if that is so.
func (n *notices) cut(shown, total int, things string) {
	if shown < total {
		n.addf("Only %s of the %s %s are shown.", report.Count(shown), report.Count(total), things)
	}
}

func (n notices) String() string { return strings.Join(n, " ") }
