package ping

import (
	"fmt"
	"strconv"
	"time"

	"example.com/dsx/internal/input"
)

const (
	sequences = 1 << 16 // a sequence number has 16 bits, and wraps
	// lateness is how many requests may overtake a reply. A longer step back is a wrap or a restart.
	lateness = 1024
)

// run follows the requests of one start of ping, numbered by their sequence numbers without the wraps.
type run struct {
	opened          bool // its opening line is in the log
	seen            bool // lowest and highest hold
	lowest, highest int
	replies         int
	// answered holds recent requests that have a reply, each plus 1 and at its number modulo lateness.
	answered []int
	numbered bool // its lines have sequence numbers, as they do outside Windows
	// unknown is the first line that was not recognised, and stands where a request could.
	unknown input.Cell
	summary
}

// summary is what ping says at the end of a run. summaryLine is 0 if the log lacks it.
type summary struct {
	summaryLine           int
	transmitted, received int
	duration              time.Duration // only Linux gives it
}

// place returns the request that a sequence number most likely means.
func (r *run) place(sequence int) int {
	if !r.seen {
		return sequence
	}
	ahead := (sequence - r.highest) & (sequences - 1)
	if ahead > sequences-lateness && r.highest+ahead >= sequences {
		ahead -= sequences
	}
	return r.highest + ahead
}

// restartsAt reports whether a reply belongs to a new start of ping whose opening line is missing:
// its request has been answered, yet ping did not call it a duplicate, or the numbers leap back to the first.
func (r *run) restartsAt(sequence, request int) bool {
	at := request % lateness
	return at < len(r.answered) && r.answered[at] == request+1 || r.seen && sequence <= 1 && request-r.highest > lateness
}

func (r *run) see(request int) {
	if !r.seen {
		r.seen, r.lowest, r.highest = true, request, request
	}
	r.lowest, r.highest = min(r.lowest, request), max(r.highest, request)
}

// next is a request without a sequence number.
func (r *run) next() int {
	request := 0
	if r.seen {
		request = r.highest + 1
	}
	r.see(request)
	return request
}

func (r *run) markAnswered(request int) {
	at := request % lateness
	r.answered = append(r.answered, make([]int, max(0, at+1-len(r.answered)))...)
	r.answered[at] = request + 1
	r.replies++
}

// readTotals reports whether l is the summary's count of requests and replies.
func (r *run) readTotals(l line, number int) bool {
	match := totals.FindSubmatch(l)
	if match == nil {
		return false
	}
	// One of each pair of groups is empty.
	transmitted, err1 := strconv.ParseInt(string(match[1])+string(match[4]), 10, 32)
	received, err2 := strconv.ParseInt(string(match[2])+string(match[5]), 10, 32)
	milliseconds, _ := strconv.ParseInt(string(match[3]), 10, 40)
	if err1 != nil || err2 != nil {
		return false
	}
	r.summary = summary{number, int(transmitted), int(received), time.Duration(milliseconds) * time.Millisecond}
	return true
}

// interval is the time between requests that the summary shows, or 0. Its duration runs from the first request
// to about the last, so only two digits are kept.
func (s summary) interval() time.Duration {
	if s.transmitted < 2 {
		return 0
	}
	interval, lastDigit := s.duration/time.Duration(s.transmitted-1), time.Duration(1)
	for interval >= 100*lastDigit {
		lastDigit *= 10
	}
	return interval.Round(lastDigit)
}

// mayBeMisprinted allows for iputils s20180629, which prints 9 s and 20 ms as "time 29ms" (its pull request 140).
func (s summary) mayBeMisprinted() bool {
	return s.duration > 0 && s.duration < time.Second+2*time.Millisecond*time.Duration(s.transmitted) && s.interval() < 100*time.Millisecond
}

// firstProblem returns the line, if there is one, that keeps the run from being read in full, and why.
func (r *run) firstProblem() (line int, reason error) {
	counted, answered := r.highest-r.lowest+1, r.replies
	switch {
	case !r.seen:
	case !r.numbered && r.unknown.Line != 0 && r.transmitted != counted:
		return r.unknown.Line, fmt.Errorf("%s may be a failed request, since Windows does not number them, and dsx knows their wording only in English and Portuguese; "+
			`write "Request timed out." for each timeout, and start other text with #`, input.Quote(r.unknown.Text))
	case r.summaryLine == 0:
	case r.numbered && counted-answered > r.transmitted-r.received && r.received > answered,
		!r.numbered && r.received == answered && r.transmitted > counted+1:
		return r.summaryLine, fmt.Errorf("the summary has %d requests and %d replies, so lines are missing above it, and the losses cannot be placed; give the whole output",
			r.transmitted, r.received)
	}
	return 0, nil
}

// span returns the run's first request and how many it sent. Only the summary shows the requests lost
// at the very end, and it is believed if it counts the replies that the log holds, so not for an excerpt.
func (r *run) span() (first, sent int) {
	if r.seen {
		first = r.lowest
		if r.opened && r.received <= r.replies {
			first = min(first, 1) // Linux starts at 1, the others at 0
		}
		sent = r.highest - first + 1
	}
	if r.received == r.replies {
		sent = max(sent, r.transmitted)
	}
	return first, sent
}
