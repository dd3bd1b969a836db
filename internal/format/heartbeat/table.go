package heartbeat

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/dsx/internal/input"
)

// Bare numbers are taken as seconds only if the median gap is then within these bounds.
const (
	shortestLikelyGap = time.Millisecond
	longestLikelyGap  = time.Minute
)

const aTime = "a time (seconds, or RFC 3339)"

var (
	// series matches the headings of columns that say whose heartbeat a row is, or whether it is one at all.
	series = regexp.MustCompile(`^((node|host|server|peer|source|src|sender|from|instance|pod|member|replica|process|device|machine|` +
		`service|agent|worker|client|target|dest|destination|dst|to|receiver|observer|ip)(id|name|ip|addr|address)?|` +
		`name|addr|address|status|state|result|event|type|up|ok|alive|success|lost|nó|servidor|máquina|origem|estado)$`)
	hints = []string{
		"time", "timestamp", "ts", "t", "datetime", "epoch", "arrival", "arrived", "received", "when", "at",
		"hora", "horário", "horario", "tempo", "instante", "chegada",
	}
	// Parts of a date and time. Excel saves one that has a fraction as 05:00.3.
	clockAlone = regexp.MustCompile(`(?i)^\d\d?(:\d\d){1,2}([.,]\d+)?( ?[ap]m)?$`)
	dayAlone   = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4})$`)
)

func (r *reader) readTable(file *input.Stream) error {
	column, err := file.Column(input.ColumnQuery{
		Name: r.options.Column, Decimal: r.options.Decimal, Where: r.options.Where,
		Series: series, Hints: hints, Accepts: looksLikeTime, What: aTime, Limit: MaxHeartbeats,
	})
	if err != nil {
		return err
	}
	// Row numbers would pass for flawless heartbeats, one a second.
	if r.options.Column == "" && input.RowNumbers.MatchString(column.Heading) || column.Guessed && countsUp(column.Cells) {
		return r.source.Errorf(0, "the only column of values seems to number the rows; name the column of times with --column")
	}
	r.log = Log{Arrivals: make([]Arrival, 0, column.Cells.Len()), Heading: column.Heading, Skipped: column.Skipped()}
	dated, bare := isDate(column.Cells.First().Text), false
	if dated {
		err = r.readDates(column.Cells)
	} else {
		bare, err = r.readNumbers(column)
	}
	if err = cmp.Or(err, r.checkResolution()); err != nil || !bare {
		return err
	}
	return r.checkSeconds()
}

// looksLikeTime takes in a clock without its date, so that the refusal can name that cause.
func looksLikeTime(text string) bool {
	return isDate(text) || !strings.Contains(text, " ") && clockAlone.MatchString(text)
}

// countsUp reports whether the cells are 0, 1, 2... or 1, 2, 3...
func countsUp(cells *input.Cells) bool {
	next := 1
	if cells.First().Text == "0" {
		next = 0
	}
	for cell := range cells.All {
		if cell.Text != strconv.Itoa(next) {
			return false
		}
		next++
	}
	return cells.Len() > 2
}

// readNumbers reports whether any was bare: taken as seconds for want of a unit.
func (r *reader) readNumbers(column input.Column) (bare bool, err error) {
	if r.options.Dates != 0 {
		return false, r.source.Errorf(0, "the times are numbers, to which --dates does not apply")
	}
	for cell := range column.Cells.All {
		number, unit := input.CutUnit(cell.Text)
		if unit = cmp.Or(unit, r.options.Unit); unit == 0 {
			unit, bare = time.Second, true
		}
		plain, ok := column.Decimal.Plain(number)
		if !ok {
			return false, r.notANumber(cell, column.Decimal)
		}
		at, ok := input.Nanoseconds(plain, unit)
		if !ok {
			return false, r.source.Errorf(cell.Line, "%s is out of range for a time (292 years from zero); give its unit with --unit ms, us or ns", input.Quote(cell.Text))
		}
		if err := r.add(cell, at, "the file may hold intervals, or be out of order"); err != nil {
			return false, err
		}
	}
	return bare, nil
}

func (r *reader) notANumber(cell input.Cell, mark input.DecimalMark) error {
	problem := "is not " + aTime
	switch {
	case input.IsNumber(cell.Text):
		problem = "is not a time in a column whose decimal mark is " + strconv.Quote(string(rune(mark)))
	case isDate(cell.Text):
		problem = "is a date, but the times above it are numbers"
	case clockAlone.MatchString(cell.Text), dayAlone.MatchString(cell.Text):
		problem = "is only a part of a date and time; " + keepSeconds
	}
	return r.source.Errorf(cell.Line, "%s %s", input.Quote(cell.Text), problem)
}

// gapsWhere counts the gaps that pass a test.
func (r *reader) gapsWhere(passes func(gap time.Duration) bool) (count int) {
	for i := 1; i < len(r.log.Arrivals); i++ {
		if passes(r.log.Arrivals[i].At - r.log.Arrivals[i-1].At) {
			count++
		}
	}
	return count
}

// checkResolution refuses times too coarse to tell the heartbeats apart, and notes how fine the others are.
func (r *reader) checkResolution() error {
	r.log.Resolution = 1e6 * time.Second
	for _, arrival := range r.log.Arrivals {
		for arrival.At%r.log.Resolution != 0 {
			r.log.Resolution /= 10
		}
	}
	gaps := len(r.log.Arrivals) - 1
	if repeats := r.gapsWhere(func(gap time.Duration) bool { return gap == 0 }); repeats > max(gaps/2, 0) {
		return r.source.Errorf(0, "%d of the %d times equal the one before; the file may hold intervals, or times that lost their last digits, as in a spreadsheet's usual formats",
			repeats, gaps+1)
	}
	return nil
}

// checkSeconds refuses bare numbers that are probably not seconds.
func (r *reader) checkSeconds() error {
	const settle = "so the unit is ambiguous; give --unit s, ms, us or ns"
	// A spreadsheet counts days from 1900. Taken as seconds, its gaps of up to a quarter of an hour are under 10 ms.
	const year2000, year2100 = 36526 * time.Second, 73051 * time.Second
	if brief := r.gapsWhere(func(gap time.Duration) bool { return gap < 10*time.Millisecond }); r.first > year2000 && r.first < year2100 && 2*brief >= len(r.log.Arrivals) {
		return r.source.Errorf(0, "the times are ambiguous, since they look like a spreadsheet's count of days; %s, or give --unit s if they are seconds", keepSeconds)
	}
	unlikely := func(gap time.Duration) bool { return gap < shortestLikelyGap || gap > longestLikelyGap }
	// Sorting is slow, and the median can be unlikely only if half the gaps are.
	if gaps := len(r.log.Arrivals) - 1; gaps > 0 && 2*r.gapsWhere(unlikely) >= gaps {
		sorted := SortedGaps(r.log.Arrivals)
		if median := (sorted[(gaps-1)/2] + sorted[gaps/2]) / 2; unlikely(median) {
			return r.source.Errorf(0, "read as seconds, the median gap is %v (outside 1ms to 60s), %s", median, settle)
		}
	}
	if unit, name := input.UnitIn(r.log.Heading); unit != 0 && unit != time.Second {
		return r.source.Errorf(0, "the heading %s suggests %s rather than seconds, %s", input.Quote(r.log.Heading), name, settle)
	}
	return nil
}

// SortedGaps returns the gaps between some arrivals, of which there is at least one, shortest first.
func SortedGaps(arrivals []Arrival) []time.Duration {
	gaps := make([]time.Duration, len(arrivals)-1)
	for i := range gaps {
		gaps[i] = arrivals[i+1].At - arrivals[i].At
	}
	slices.Sort(gaps)
	return gaps
}
