package latency

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/dsx/internal/input"
)

// roundTrips is what a table is searched for.
var roundTrips = input.Quantity{
	Name: "a round trip (a number such as 12.5, or 12.5ms)", Rate: rateHeading, Allows: areNotTimestamps, Limit: MaxRoundTrips,
	// These headings say which link a row measures, or whether it succeeded.
	Series: regexp.MustCompile(`^((node|host|server|peer|source|src|from|target|dest|destination|dst|to|ip|zone|region|link|site|endpoint)(id|name|ip|addr|address)?|` +
		`addr|address|(status|response)(code)?|code|result|ok|success|lost)$`),
}

var (
	// names matches a heading, without its unit, that says round trip and nothing else.
	names = regexp.MustCompile(`^(rtt|latency|lat[eê]ncia|ping|round ?trip)( time)?$`)
	// durations matches a word for a length of time, which may be that of the whole trip or of a part.
	durations = regexp.MustCompile(`^(rtt|latency|lat[eê]ncia|ping|round|roundtrip|delay|duration|elapsed|time|tempo|total|response|connect|min|avg|mean|median|max|p)$`)
	// others matches a word for a moment, or for something that is no time.
	others = regexp.MustCompile(`^(timestamp|stamp|ts|epoch|date|datetime|at|offset|bytes|size|ttl|port|hops?|loss|jitter|stddev|mdev)$`)
)

func withoutUnits(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), input.IsUnit)
}

func rateHeading(words []string) input.Fit {
	subject := withoutUnits(words)
	switch {
	case names.MatchString(strings.Join(subject, " ")):
		return input.Named
	case slices.ContainsFunc(subject, others.MatchString):
		return input.Unfit
	case slices.ContainsFunc(subject, durations.MatchString), len(subject) < len(words):
		return input.Likely
	}
	return input.Possible
}

// areNotTimestamps rules out dates, times of day and times since 1970, and a "time" that keeps rising from the start of the run.
func areNotTimestamps(words, values []string) bool {
	const enoughValues = 10
	rises := len(values) >= enoughValues && slices.Contains([]string{"time", "t", "tempo"}, strings.Join(withoutUnits(words), " "))
	for i := 1; rises && i < len(values); i++ {
		before, _ := input.RoughValue(values[i-1])
		after, _ := input.RoughValue(values[i])
		rises = after > before
	}
	return !rises && !slices.ContainsFunc(values, clock.MatchString)
}

var clock = regexp.MustCompile(`^(\d{10}|\d+[:/-]\d|\d+\.\d+\.\d+ )`)

func (f File) readTable(file *input.Reader) (Sample, error) {
	column, err := file.Column(f.ColumnOptions, roundTrips)
	if err != nil {
		return Sample{}, err
	}
	sample := Sample{RoundTrips: make([]time.Duration, 0, column.Cells.Len()), Skipped: column.Skipped()}
	if sample.Reading, err = column.Reading(time.Millisecond); err != nil {
		return Sample{}, err
	}
	for trip, err := range column.Durations(sample.Reading.Unit) {
		if err != nil {
			return Sample{}, err
		}
		if trip.Value < 0 || trip.Value > MaxRoundTrip {
			return Sample{}, f.Errorf(trip.Line, "%s is out of range for a round trip (0 to 10 minutes); check --column and --unit", input.Quote(trip.Text))
		}
		sample.RoundTrips = append(sample.RoundTrips, trip.Value)
	}
	sample.Timeline = f.rowsTimeline(sample.RoundTrips, column.Cells)
	return sample, nil
}

// otherUnit is a unit in which bare numbers, read as milliseconds, would be plausible too, or else 0.
// A median under 1 may be seconds. One of 100 or more may be microseconds, which clocks count in whole numbers.
func (s Sample) otherUnit() time.Duration {
	hasFraction := func(trip time.Duration) bool { return trip%time.Millisecond != 0 }
	switch median := s.Quantile(0.5); {
	case !s.Reading.Assumed:
	case median < time.Millisecond:
		return time.Second
	case median >= time.Second, median >= 100*time.Millisecond && !slices.ContainsFunc(s.RoundTrips, hasFraction):
		return time.Microsecond
	}
	return 0
}
