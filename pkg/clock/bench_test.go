package clock_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"example.com/dsx/pkg/clock"
	"example.com/dsx/pkg/random"
)

// chatter is a run in which every third event receives from the latest event of some process.
func chatter(count, events int) (processes []clock.Process, messages []clock.Message) {
	for p := range count {
		processes = append(processes, clock.Process{Name: "p" + strconv.Itoa(p)})
	}
	rng := random.New(1)
	for i := range events {
		from, to := rng.IntN(count), rng.IntN(count)
		send := clock.Event{Process: from, Index: processes[from].Events}
		if processes[to].Events++; i%3 == 0 && send.Index > 0 {
			messages = append(messages, clock.Message{From: send, To: clock.Event{Process: to, Index: processes[to].Events}})
		}
	}
	return processes, messages
}

func count[T any](each func(func(T) bool)) {
	each(func(T) bool { return true })
}

// BenchmarkExecution gives the time per event. A query is put once to each event.
func BenchmarkExecution(b *testing.B) {
	ctx := b.Context()
	for _, events := range []int{100, 100_000, 1_000_000} {
		processes, messages := chatter(16, events)
		x, err := clock.NewExecution(ctx, processes, messages)
		if err != nil {
			b.Fatal(err)
		}
		run := func(name string, all func() error) {
			b.Run(fmt.Sprintf("%s/%d", name, events), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if err := all(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*events), "ns/event")
			})
		}
		query := func(name string, one func(clock.Event)) {
			run(name, func() error { x.Events()(func(e clock.Event) bool { one(e); return true }); return nil })
		}
		first := clock.Event{Process: 0, Index: 1}
		run("New", func() error { _, err := clock.NewExecution(ctx, processes, messages); return err })
		run("Log", func() error { return relog(b, x) })
		run("Pairs", func() error { x.Pairs(); return nil })
		run("Received", func() error { count(x.Received()); return nil })
		run("ConcurrentPairs", func() error { x.ConcurrentPairs()(func(_, _ clock.Event) bool { return true }); return nil })
		run("Misleading", func() error { _, err := x.Misleading(ctx); return err })
		run("Misordered", func() error {
			_, err := x.Misordered(ctx, func(e clock.Event) int64 { return int64(x.Lamport(e)) + int64(e.Process) })
			return err
		})
		query("Compare", func(e clock.Event) { x.Compare(first, e) })
		query("Chain", func(e clock.Event) { x.Chain(first, e) })
		query("ConcurrentWith", func(e clock.Event) { x.ConcurrentWith(e, 0) })
		query("Senders", func(e clock.Event) { count(x.Senders(e)) })
		query("Vector", func(e clock.Event) { x.Vector(e) })
		query("Name+Lamport+Past", func(e clock.Event) { _, _, _ = x.Name(e), x.Lamport(e), x.Past(e) })
	}
}

func relog(b *testing.B, x *clock.Execution) error {
	b.Helper()
	var log clock.Log
	processes := x.Processes()
	entries := make([]clock.Entry, len(processes))
	for e := range x.Events() {
		for p, process := range processes {
			entries[p] = clock.Entry{Process: process.Name, Count: uint64(x.Entry(e, p))}
		}
		if err := log.Add(processes[e.Process].Name, entries); err != nil {
			return err
		}
	}
	_, err := log.Execution(b.Context())
	return err
}

func BenchmarkVector(b *testing.B) {
	for _, processes := range []int{3, 100, 1000} {
		v := clock.Vector{}
		for p := range processes {
			v[strconv.Itoa(p)] = 1
		}
		sent := v.Tick("0")
		run := func(name string, step func()) {
			b.Run(fmt.Sprintf("%s/%d", name, processes), func(b *testing.B) {
				for b.Loop() {
					step()
				}
			})
		}
		run("Tick", func() { v.Tick("1") })
		run("Receive", func() { v.Receive("1", sent) })
		run("Compare", func() { v.Compare(sent) })
	}
}

// BenchmarkScalarClocks covers what has no size.
func BenchmarkScalarClocks(b *testing.B) {
	var lamport clock.Lamport
	var hybrid clock.Hybrid
	for now := time.Hour; b.Loop(); now += time.Millisecond {
		lamport.Receive(lamport.Tick())
		if _, err := hybrid.Receive(now, hybrid.Tick(now)); err != nil {
			b.Fatal(err)
		}
		exchange := clock.Exchange{Receive: clock.PPM(50).Gain(now)}
		_, _ = exchange.Offset(), exchange.RoundTrip()
	}
}
