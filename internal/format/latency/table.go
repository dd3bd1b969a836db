package latency

import (
	"cmp"
	"regexp"
	"time"

	"example.com/dsx/internal/input"
)

// Bare numbers are taken as milliseconds only if the median is then within these bounds.
const (
	shortestLikely = 10 * time.Microsecond
	longestLikely  = 5 * time.Second
)

const aRoundTrip = "a round trip (a number such as 12.5, or 12.5ms)"

// series matches the headings of columns that say which link a row measures, or whether it succeeded.
var series = regexp.MustCompile(`^((node|host|server|peer|source|src|from|target|dest|destination|dst|to|ip|zone|region)(id|name|ip|addr|address)?|` +
	`addr|address|status|result|ok|success|lost)$`)

func (f File) readTable(stream *input.Reader) (Sample, error) {
	column, err := stream.Column(input.ColumnQuery{
		Name: f.Column, Decimal: f.Decimal, Where: f.Where, Series: series,
		Hints: []string{"rtt", "latency", "round", "roundtrip", "ping", "delay", "duration", "elapsed", "latencia", "latência"},
		What:  aRoundTrip, Limit: MaxRoundTrips,
	})
	if err != nil {
		return Sample{}, err
	}
	if f.Column == "" && input.RowNumbers.MatchString(column.Heading) {
		return Sample{}, f.Errorf(0, "the only column of values seems to number the rows; name the column of round trips with --column")
	}
	sample := Sample{RoundTrips: make([]time.Duration, 0, column.Cells.Len()), Skipped: column.Skipped()}
	headingUnit, _ := input.UnitIn(column.Heading)
	for cell := range column.Cells.All {
		number, unit := input.CutUnit(cell.Text)
		if unit = cmp.Or(unit, f.Unit, headingUnit); unit == 0 {
			unit, sample.AssumedMs = time.Millisecond, true
		}
		plain, ok := column.Decimal.Plain(number)
		if !ok {
			return Sample{}, f.Errorf(cell.Line, "%s is not %s", input.Quote(cell.Text), aRoundTrip)
		}
		trip, ok := input.Nanoseconds(plain, unit)
		if !ok || trip < 0 || trip > MaxRoundTrip {
			return Sample{}, f.Errorf(cell.Line, "%s is out of range for a round trip (0 to 10 minutes); check --column and --unit", input.Quote(cell.Text))
		}
		sample.RoundTrips = append(sample.RoundTrips, trip)
	}
	sample.Timeline = f.rowsTimeline(sample.RoundTrips, column.Cells)
	return sample, nil
}
