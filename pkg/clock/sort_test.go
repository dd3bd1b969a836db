package clock

import (
	"cmp"
	"slices"
	"testing"

	"example.com/dsx/pkg/random"
)

func randomExecution(tb testing.TB, messages int) *Execution {
	tb.Helper()
	rng, processes, sent := random.New(1), []Process{{Name: "A"}, {Name: "B"}, {Name: "C"}, {Name: "D"}}, make([]Message, messages)
	nextEvent := func() Event {
		p := rng.IntN(len(processes))
		processes[p].Events++
		return Event{p, processes[p].Events}
	}
	for i := range sent {
		sent[i] = Message{From: nextEvent(), To: nextEvent()}
	}
	x, err := NewExecution(tb.Context(), processes, sent)
	if err != nil {
		tb.Fatal(err)
	}
	return x
}

func sortByComparison(x *Execution) []Event {
	events := make([]Event, 0, x.Len())
	for p, process := range x.processes {
		for i := range process.Events {
			events = append(events, Event{p, i + 1})
		}
	}
	slices.SortFunc(events, func(a, b Event) int { return cmp.Or(cmp.Compare(x.Lamport(a), x.Lamport(b)), a.Process-b.Process) })
	return events
}

func TestTheCountingSortAgreesWithAComparisonSort(t *testing.T) {
	if x := randomExecution(t, 500); !slices.Equal(slices.Collect(x.Events()), sortByComparison(x)) {
		t.Error("the orders differ")
	}
}

func BenchmarkSortByLamport(b *testing.B) {
	x := randomExecution(b, 500_000)
	b.Run("counting", func(b *testing.B) {
		for b.Loop() {
			x.sortByLamport()
		}
	})
	b.Run("plain", func(b *testing.B) {
		for b.Loop() {
			sortByComparison(x)
		}
	})
}
