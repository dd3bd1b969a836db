package consistency

import (
	"slices"
	"testing"

	"example.com/dsx/pkg/random"
)

func TestASearchOutOfMemoryIsUnknownAndHidesNoOtherKeysFailure(t *testing.T) {
	// Whichever write comes last, one of the reads is wrong.
	const hard = "wx1@0-9 | wx2@0-9 | wx1@0-9 | wx2@0-9 | wx3@0-9 | wx3@0-9 | rx3@0-9 | rx1@10-11 rx2@12-13"
	const stale = " | wy1@0-1 wy2@2-3 wy3@4-5 wy4@6-7 wy5@8-9 wy6@10-11 wy7@12-13 wy8@14-15 wy9@16-17 ry1@18-19"
	for _, c := range []struct {
		history  string
		maxBytes int
		verdict  Verdict
		reason   Reason
	}{{hard, 0, Fails, NoLegalOrder}, {hard, 1, Unknown, OutOfMemory}, {hard + stale, 1, Fails, NoLegalOrder}} {
		m := newMeter(t.Context(), 0)
		m.memory = c.maxBytes
		if got := checkLinearizable(litmus(c.history), m, Options{}); got.Verdict != c.verdict || got.Reason != c.reason {
			t.Errorf("%s in %d bytes: got %+v", c.history, c.maxBytes, got)
		}
	}
}

func TestAMutexFailureLongAfterACrashHasFewCulprits(t *testing.T) {
	for trial := range 20 {
		rng := random.New(7, uint64(trial))
		h := &History{Timed: true, Text: []string{"free"}}
		add := func(process int32, kind Kind, outcome Outcome) {
			now := int64(2 * len(h.Ops))
			h.Ops = append(h.Ops, Op{Call: now, Return: now + 1, Process: process, Kind: kind, Outcome: outcome})
		}
		add(5, Acquire, OK)
		add(5, Release, Crashed)
		for range 20 + rng.IntN(60) {
			process := rng.Int32N(3)
			add(process, Acquire, OK)
			add(process, Release, OK)
		}
		add(3, Acquire, OK)
		add(4, Acquire, OK)
		r, err := Check(t.Context(), h, Linearizable, Options{Explain: true, Order: true})
		if err != nil || len(r.Culprits) > 6 || !slices.Contains(r.Culprits, 1) || r.Witness != len(h.Ops)-1 {
			t.Fatalf("trial %d: got %+v and %v", trial, r, err)
		}
		if (&byDefinition{h: onlyOps(h, r.Culprits)}).sequential() {
			t.Fatalf("trial %d: the culprits %v pass by themselves", trial, r.Culprits)
		}
	}
}

func TestOneVeryOldReadHasFewCulprits(t *testing.T) {
	h := LaggingStore{Ops: 20_000, Clients: 10, Keys: 1}.Generate(random.New(8))
	first := slices.IndexFunc(h.Ops, func(op Op) bool { return op.Kind == Write })
	last := h.Ops[len(h.Ops)-1]
	h.Ops = append(h.Ops, Op{Call: last.Return + 1000, Return: last.Return + 1001, Process: last.Process, Value: h.Ops[first].Value})
	for _, level := range Levels()[:Eventual] {
		if r, err := Check(t.Context(), h, level, Options{Explain: true, Order: true}); err != nil || r.Verdict != Fails || len(r.Culprits) > 8 {
			t.Errorf("%v: %v with %d culprits, error %v", level, r.Verdict, len(r.Culprits), err)
		}
	}
}
