package heartbeat

import (
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // Windows has no database of zones that Go can read

	"example.com/dsx/internal/input"
)

const day = 24 * time.Hour

// ParseZone reads the value of --time-zone.
func ParseZone(text string) (*time.Location, error) {
	zone, err := time.LoadLocation(text)
	if err != nil || text == "" {
		return nil, fmt.Errorf("%s is not a time zone (UTC, or a name such as America/Sao_Paulo or Europe/Berlin)", input.Quote(text))
	}
	return zone, nil
}

// wallClock follows dates that have no zone. They are readings of a local clock, which does not always keep step with time.
// A reading is held as the time since 1970 that it would be in UTC.
type wallClock struct {
	zone *time.Location // nil if it is not known
	// Of the previous row, if started.
	started        bool
	shown, at, gap time.Duration
	firstOfTwo     bool // the clock showed that twice, and it was taken for the first time
}

// read returns the time of the next reading, or else what is wrong with it.
func (w *wallClock) read(shown time.Duration) (at time.Duration, problem string) {
	if at = shown; w.zone != nil {
		at, problem = w.inZone(shown)
	} else if w.started && mayHaveBeenSet(w.shown, shown) {
		problem = "is ambiguous: the clocks may have changed for daylight saving just before it; give the dates' --time-zone, such as America/New_York, or UTC if they did not"
	}
	if w.started && w.lacksHalfOfDay(shown) {
		problem = "seems to be on a 12-hour clock without its AM or PM; " + keepSeconds
	}
	if w.started {
		w.gap = at - w.at
	}
	w.started, w.shown, w.at = true, shown, at
	return at, problem
}

// inZone takes a reading from the hour that repeats for its first time, until the rows have stepped back.
func (w *wallClock) inZone(shown time.Duration) (at time.Duration, problem string) {
	offsetAt := func(at time.Duration) time.Duration {
		_, seconds := time.Unix(0, int64(at)).In(w.zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	times := slices.Compact([]time.Duration{shown - offsetAt(shown-day), shown - offsetAt(shown+day)})
	if len(times) > 1 {
		times = slices.DeleteFunc(times, func(at time.Duration) bool { return at+offsetAt(at) != shown })
	}
	switch {
	case len(times) == 0:
		return 0, "is in the hour that clocks skipped in " + w.zone.String() + "; check --time-zone"
	case len(times) == 1 && w.firstOfTwo && shown > w.shown:
		return 0, "is ambiguous: it follows the hour that came twice in " + w.zone.String() + ", and the rows do not show which of the two they are from; leave that hour out"
	case len(times) > 1 && w.started && times[0] < w.at:
		times = times[1:]
	}
	w.firstOfTwo = len(times) > 1
	return times[0], ""
}

// mayHaveBeenSet reports whether the step between two readings is what daylight saving would make.
// It ignores the calendar: the rules vary, and rows of one day do not tell that day from its month.
func mayHaveBeenSet(from, to time.Duration) bool {
	const lateEvening = 22 * time.Hour
	setBack := to < from && from-to <= time.Hour && (to%day < latestChange || to%day >= lateEvening)
	return setBack || skipsNightHour(from, to)
}

// latestChange is the time of night by which clocks have been set.
const latestChange = 4 * time.Hour

// skipsNightHour reports whether a whole hour of the night is missing between two readings, and is a large part of the gap.
func skipsNightHour(from, to time.Duration) bool {
	hour := from.Truncate(time.Hour) + time.Hour
	for ; to-from < 3*time.Hour && hour+time.Hour <= to; hour += time.Hour {
		if hour%day < latestChange {
			return true
		}
	}
	return false
}

// lacksHalfOfDay reports whether the heartbeats keep their pace from 12:59 to 1:00, or from 11:59 to 12:00 of the next day.
func (w *wallClock) lacksHalfOfDay(shown time.Duration) bool {
	var gap time.Duration
	switch [2]time.Duration{w.shown % day / time.Hour, shown % day / time.Hour} {
	case [2]time.Duration{12, 1}:
		gap = shown - w.shown + day/2
	case [2]time.Duration{11, 12}:
		gap = shown - w.shown - day
	}
	return gap > 0 && gap <= 3*w.gap && w.gap < time.Hour
}
