package heartbeat

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/dsx/internal/input"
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

func (r *reader) readTable(file *input.Reader) error {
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
	first, dated := parseDate(column.Cells.First().Text)
	bare := false
	if dated {
		err = r.readDates(column.Cells, first)
	} else {
		bare, err = r.readNumbers(column)
	}
	if err = cmp.Or(err, r.checkResolution()); err == nil && bare {
		err = r.checkSeconds()
	}
	return cmp.Or(err, r.checkFractions(dated && !first.zoned))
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
	if r.options.Dates != 0 || r.options.Zone != nil {
		return false, r.source.Errorf(0, "the times are numbers, to which --dates and --time-zone do not apply")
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
