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

// arrivalTimes is what a table is searched for.
var arrivalTimes = input.Quantity{
	Name: "a time (seconds, or RFC 3339)", Rate: rateHeading, Allows: mostlyIncrease, IsDate: looksLikeDate, Limit: MaxHeartbeats,
	// These headings say whose heartbeat a row is, or whether it is one at all.
	Series: regexp.MustCompile(`^((node|host|server|peer|source|src|sender|from|instance|pod|member|replica|process|device|machine|` +
		`service|agent|worker|client|target|dest|destination|dst|to|receiver|observer|ip)(id|name|ip|addr|address)?|` +
		`name|addr|address|status|state|result|event|type|up|ok|alive|success|lost|nó|servidor|máquina|origem|estado)$`),
}

var (
	timeWords = strings.Fields(`time timestamp ts t datetime epoch arrival arrived received receive recv rx when at
		hora horário horario tempo instante chegada`)
	// otherMoments are not arrivals, though a user may mean them.
	otherMoments = strings.Fields("send sent tx start expected scheduled envio")
	lengths      = strings.Fields("interval gap delta rtt latency delay")
)

func holdsAny(words, list []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
}

func rateHeading(words []string) input.Fit {
	switch {
	case holdsAny(words, lengths):
		return input.Unfit
	case holdsAny(words, timeWords) && !holdsAny(words, otherMoments):
		return input.Likely
	}
	return input.Possible
}

// mostlyIncrease distinguishes a column of times from one of measurements or of row numbers. It allows for some rows out of order.
func mostlyIncrease(_, values []string) bool {
	steps, rises, countsUp := len(values)-1, 0, len(values) > 2
	for i := range steps {
		before, ok1 := input.RoughValue(values[i])
		after, ok2 := input.RoughValue(values[i+1])
		if !ok1 || !ok2 || after > before {
			rises++
		}
		countsUp = countsUp && values[i] == strconv.Itoa(int(before)) && after == before+1 && before <= float64(i+1)
	}
	return 3*rises >= 2*steps && !countsUp
}

// partOfDate matches a time of day or a day by itself. Excel saves a time that has a fraction as 05:00.3.
var partOfDate = regexp.MustCompile(`(?i)^(\d\d?(:\d\d){1,2}([.,]\d+)?( ?[ap]m)?|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4})$`)

// looksLikeDate takes in a part of a date, so that the refusal can name that cause.
func looksLikeDate(text string) bool {
	return isDate(text) || !strings.Contains(text, " ") && partOfDate.MatchString(text)
}

func (r *reader) readTable(file *input.Reader) error {
	column, err := file.Column(r.options.ColumnOptions, arrivalTimes)
	if err != nil {
		return err
	}
	if column.Unnamed && numbersRows(column.Cells) { // they would pass for flawless heartbeats, one a second
		return r.Errorf(0, "the only column of values seems to number the rows; name the column of times with --column")
	}
	if column.Unnamed && holdsAny(input.Words(column.Heading), otherMoments) {
		return r.Errorf(0, "the column %s does not seem to hold arrival times; name the one to read with --column", input.Quote(column.Heading))
	}
	r.log = Log{Arrivals: make([]Arrival, 0, column.Cells.Len()), Skipped: column.Skipped()}
	first, dated := parseDate(column.Cells.At(0).Text)
	switch cell := column.Cells.At(0); {
	case dated:
		r.log.Reading = input.Reading{Position: column.Position, Heading: column.Heading, Basis: "as dates"}
		err = r.readDates(column.Cells, first)
	case partOfDate.MatchString(cell.Text):
		err = r.Errorf(cell.Line, "%s is only a part of a date and time; %s", input.Quote(cell.Text), keepSeconds)
	default:
		err = r.readNumbers(column)
	}
	if err != nil {
		return err
	}
	if err = r.checkResolution(); err == nil && r.log.Reading.Assumed {
		err = r.checkSeconds()
	}
	return cmp.Or(err, r.checkFractions(dated && !first.zoned))
}

// numbersRows reports whether the cells are 0, 1, 2... or 1, 2, 3...
func numbersRows(cells *input.Cells) bool {
	start := 1
	if cells.At(0).Text == "0" {
		start = 0
	}
	for i := range cells.Len() {
		if cells.At(i).Text != strconv.Itoa(start+i) {
			return false
		}
	}
	return cells.Len() > 2
}

func (r *reader) readNumbers(column input.Column) (err error) {
	if r.options.Dates != 0 || r.options.Zone != nil {
		return r.Errorf(0, "the times are numbers, to which --dates and --time-zone do not apply")
	}
	if r.log.Reading, err = column.Reading(time.Second); err != nil {
		return err
	}
	for at, err := range column.Durations(r.log.Reading.Unit) {
		if err != nil && isDate(at.Text) {
			err = r.Errorf(at.Line, "%s is a date, but the times above it are numbers", input.Quote(at.Text))
		}
		if err == nil {
			err = r.add(at.Cell, at.Value, "the file may hold intervals, or be out of order")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
