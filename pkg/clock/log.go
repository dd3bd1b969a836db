package clock

import (
	"context"
	"fmt"
	"slices"
)

// Entry is one entry of a logged vector clock.
type Entry struct {
	Process string
	Count   uint64
}

// maxLogged bounds the entries that a [Log] keeps.
const maxLogged = 50_000_000

// Log rebuilds an execution from the vector clocks that its events carried. The
// zero value is an empty log.
//
// It keeps a clock only if that differs, in more than its own entry, from the
// one added last for its process. Those may have 50,000,000 entries in all.
type Log struct {
	numbers map[string]int32
	names   []string
	records []record
	clocks  [][]point // each lists the latest event known of every other process
	logged  int       // their entries

	latest []int32 // by process: its last clock, or -1
	listed []int   // by process: the last call of Add whose clock listed it
	calls  int
	known  []point // the buffer that split reuses
}

// record is a logged event.
type record struct {
	point
	clock int32
}

// Add records an event of a process with its clock, which it copies. Events may
// come in any order: a process's own entry gives an event's index. An entry of 0
// is the same as none.
func (l *Log) Add(process string, clock []Entry) error {
	r := record{point: point{process: l.number(process)}}
	known, err := l.split(&r.point, clock)
	if err != nil {
		return err
	}
	if r.clock = l.latest[r.process]; r.clock < 0 || !slices.Equal(known, l.clocks[r.clock]) {
		if l.logged += len(known); l.logged > maxLogged {
			return fmt.Errorf("the clocks that differ from their host's previous one have more than the limit of %d entries", maxLogged)
		}
		r.clock, l.clocks = int32(len(l.clocks)), append(l.clocks, slices.Clone(known))
	}
	l.records, l.latest[r.process] = append(l.records, r), r.clock
	return CheckSize(len(l.names), len(l.records), 0)
}

// split sets e's index from its own entry, and returns the other entries, which are valid until the next call.
func (l *Log) split(e *point, clock []Entry) (known []point, err error) {
	l.calls++
	known = l.known[:0]
	for _, entry := range clock {
		if entry.Count == 0 {
			continue
		}
		if entry.Count > MaxEvents {
			return nil, fmt.Errorf("the clock has %q at %d, more than the limit of %d events", entry.Process, entry.Count, MaxEvents)
		}
		p := l.number(entry.Process)
		if l.listed[p] == l.calls {
			return nil, fmt.Errorf("impossible clock: it lists %q twice", entry.Process)
		}
		if l.listed[p] = l.calls; p == e.process {
			e.index = int32(entry.Count)
		} else {
			known = append(known, point{p, int32(entry.Count)})
		}
	}
	if e.index == 0 {
		return nil, fmt.Errorf("impossible clock: it lacks an entry of at least 1 for its own process %q", l.names[e.process])
	}
	l.known = known
	return known, nil
}

func (l *Log) number(process string) int32 {
	p, ok := l.numbers[process]
	if !ok {
		if l.numbers == nil {
			l.numbers = map[string]int32{}
		}
		p = int32(len(l.names))
		l.numbers[process] = p
		l.names = append(l.names, process)
		l.listed, l.latest = append(l.listed, 0), append(l.latest, -1)
	}
	return p
}

// Event returns the event that the i-th successful call of Add recorded, from 0.
// Processes are numbered in the order in which the log first mentions them.
func (l *Log) Event(i int) Event { return l.records[i].event() }

// Execution infers the messages from the clocks, replays them, and checks that
// this gives back every logged clock. A clock that no run could have produced is
// an [*EventError]. A message that raised no entry of a clock cannot be
// recovered; the causal order is the same without it.
func (l *Log) Execution(ctx context.Context) (*Execution, error) {
	return (&rebuild{Log: l}).run(ctx)
}
