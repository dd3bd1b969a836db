package consistency

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/dsx/pkg/random"
)

// litmus reads processes separated by "|". "wx1" writes 1 to x and "rx1" reads it;
// "@0-5" adds an interval, and a final "?" or "!" has the operation crash or fail.
func litmus(text string) *History {
	h := &History{Timed: strings.Contains(text, "@"), Text: strings.Split("0123456789", "")}
	for p, process := range strings.Split(text, "|") {
		for word := range strings.FieldsSeq(process) {
			op := Op{Process: int32(p), Kind: Kind(strings.IndexByte("rwc", word[0])), Key: int32(word[1] - 'x'), Value: Value(word[2] - '0')}
			op.Outcome = Outcome(1 + strings.IndexByte("!?", word[len(word)-1]))
			if _, interval, timed := strings.Cut(strings.TrimRight(word, "!?"), "@"); timed {
				call, end, _ := strings.Cut(interval, "-")
				op.Call, _ = strconv.ParseInt(call, 10, 64)
				op.Return, _ = strconv.ParseInt(end, 10, 64)
			}
			h.Ops = append(h.Ops, op)
		}
	}
	return h
}

func allLevels(tb testing.TB, h *History, options Options) []Result {
	tb.Helper()
	results, err := CheckAll(tb.Context(), h, options)
	if err != nil {
		tb.Fatal(err)
	}
	return results
}

func verdictLetters(results []Result) string {
	var letters []byte
	for _, r := range results {
		letters = append(letters, "?yn"[r.Verdict])
	}
	return string(letters)
}

func onlyOps(h *History, ops []int) *History {
	part := *h
	part.Ops = nil
	for _, i := range ops {
		part.Ops = append(part.Ops, h.Ops[i])
	}
	return &part
}

func TestLitmusHistoriesGetTheirVerdictsAndPatterns(t *testing.T) {
	for _, c := range []struct {
		name, history, want string
		level               Level
		reason              Reason
	}{
		{"new-old inversion", "wx1@0-10 | rx1@1-3 | rx0@4-6", "nyyyyyyyy", Sequential, NoReason},
		{"overlapping reads", "wx1@0-10 | rx1@1-3 | rx0@2-6", "yyyyyyyyy", Sequential, NoReason},
		{"store buffering", "wx1 ry0 | wy1 rx0", "nnyyyyyyy", Sequential, NoLegalOrder},
		{"swapped writes", "wx1 rx2 | wx2 rx1", "nnynyyyyy", CausalConvergence, ConflictingOrders},
		{"late arrival", "wz1 wx1 wy1 | wx2 rz0 ry1 rx2", "nnnyyyyyy", Causal, MissedWrite},
		{"change of mind", "wx1 | wx2 rx1 rx2", "nnnnyyyyy", Causal, ConflictingOrders},
		{"long chain", "wx1 wy1 | ry1 wz1 | rz1 rx0", "nnnnnyyyy", WeakCausal, MissedWrite},
		{"own write lost", "wx1 rx0", "nnnnnnyyy", ReadYourWrites, MissedWrite},
		{"read goes back", "wx1 | rx1 rx0", "nnnnnynyy", MonotonicReads, MissedWrite},
		{"second write first", "wx1 wy1 | ry1 rx0", "nnnnnyyny", MonotonicWrites, MissedWrite},
		{"reply before post", "wx1 | rx1 wy1 | ry1 rx0", "nnnnnyyyn", WritesFollowReads, MissedWrite},
		{"overwritten", "wx1 wx2 | rx2 rx1", "nnnnnynny", CausalConvergence, OverwrittenValue},
		{"causal cycle", "rx1 wy1 | ry1 wx1", "nnnnnnnnn", MonotonicReads, CausalCycle},
		{"thin air", "rx1", "nnnnnnnnn", WeakCausal, UnwrittenValue},
		{"failed write", "wx1! | rx1", "nnnnnnnnn", Sequential, FailedWriteRead},
		{"crashed write lands late", "wx1? rx0 rx1", "yyyyyyyyy", Causal, NoReason},
		{"repeated value", "wx1 wx1 rx0", "nn???????", Causal, RepeatedValue},
		{"repeated but sequential", "wx1 wx1 rx1", "yyyyyyyyy", Causal, NoReason},
		{"initial value written", "wx0 wx1 rx0", "nn???????", WeakCausal, InitialValueWritten},
		{"compare-and-set", "cx1 rx0", "nn???????", ReadYourWrites, NotReadWrite},
	} {
		h := litmus(c.history)
		results := allLevels(t, h, Options{Explain: true, Order: true})
		if got := verdictLetters(results[:Eventual]); got != c.want || results[c.level].Reason != c.reason {
			t.Errorf("%s: got %s and %+v, want %s and reason %d", c.name, got, results[c.level], c.want, c.reason)
		}
		if r := results[c.level]; r.Verdict == Fails && len(r.Culprits) != len(h.Ops) {
			t.Errorf("%s: every operation is needed, but the culprits are %v", c.name, r.Culprits)
		}
	}
}

func TestEventualJudgesOnlyFinalReads(t *testing.T) {
	for history, want := range map[string]Reason{
		"wx1@0-1 rx2@5-6 | wx2@0-1 rx1@2-3 rx2@5-6": NoReason,
		"wx1@0-1 rx1@5-6 | wx2@0-1 rx2@5-6":         Diverged,
		"wx1@0-1 rx1@5-6 | wx2@0-5 rx2@7-8":         NoFinalReads,
		"wx1@0-1 rx1@5-6 | ry0@5-6":                 NoFinalReads,
		"wx1@0-1 rx0@5-6 | rx0@5-6":                 MissedWrite,
		"wx1@0-1? rx0@5-6 | rx0@5-6":                NoReason,
		"wx1@0-1 rx7@5-6 | rx7@5-6":                 UnwrittenValue,
		"wx1@0-1? | rx0@5-6 | rx1@7-8":              WritesMayNotHaveStopped,
		"wx1@0-1? | rx1@5-6 | rx0@7-8":              Diverged,
		"wx1 rx2 | wx2 rx2":                         NoReason,
		"wx1 rx2 | wx2 rx1":                         Diverged,
		"wx1 rx1 | rx0":                             WritesMayNotHaveStopped,
	} {
		if got := allLevels(t, litmus(history), Options{})[Eventual]; got.Reason != want {
			t.Errorf("%s: got %+v, want reason %d", history, got, want)
		}
	}
}

// eventualByDefinition compares final reads pair by pair, in a timed history of reads and unique writes.
func eventualByDefinition(h *History) Verdict {
	wrote := func(r Op, outcome Outcome) bool {
		return slices.ContainsFunc(h.Ops, func(w Op) bool {
			return w.Kind == Write && w.Key == r.Key && w.Outcome == outcome && (w.Value == r.Value || outcome == OK && r.Value == 0)
		})
	}
	var finals []Op
	for i, r := range h.Ops {
		early := slices.ContainsFunc(h.Ops, func(w Op) bool {
			return w.Kind == Write && (w.Outcome == OK && w.Return >= r.Call || w.Outcome == Crashed && w.Call >= r.Call)
		})
		repeated := slices.ContainsFunc(h.Ops[i+1:], func(o Op) bool { return o.Outcome == OK && o.Process == r.Process && o.Key == r.Key })
		if r.Kind == Read && r.Outcome == OK && !early && !repeated {
			finals = append(finals, r)
		}
	}
	compared, differ := false, false
	for _, a := range finals {
		for _, b := range finals {
			if a.Key != b.Key || a.Process == b.Process {
				continue
			}
			compared, differ = true, differ || a.Value != b.Value
			excused := wrote(a, Crashed) && a.Return >= b.Call || wrote(b, Crashed) && b.Return >= a.Call
			if a.Value != b.Value && !excused && (!wrote(a, Crashed) || !wrote(b, Crashed)) || a.Value == 0 && wrote(a, OK) {
				return Fails
			}
		}
	}
	if compared && !differ {
		return Holds
	}
	return Unknown
}

// auditLevel checks a result's explanation against the definitions.
func auditLevel(t *testing.T, h *History, r Result) {
	t.Helper()
	if r.Verdict == Holds && r.Level == Sequential {
		d := &byDefinition{h: h}
		for b, op := range h.Ops {
			at := slices.Index(r.Order, b)
			if at < 0 && op.Outcome == OK || at >= 0 && (op.Outcome == Failed || slices.ContainsFunc(r.Order[at:], func(a int) bool { return d.programOrder(a, b) })) {
				t.Fatalf("%+v: order %v misplaces operation %d", h, r.Order, b)
			}
		}
		if !d.legal(r.Order) {
			t.Fatalf("%+v: order %v is not legal", h, r.Order)
		}
	}
	if r.Verdict != Fails {
		return
	}
	part := onlyOps(h, r.Culprits)
	if !slices.IsSorted(r.Culprits) || !slices.Contains(r.Culprits, r.Witness) || r.Reason == NoReason {
		t.Fatalf("%+v: malformed %+v", h, r)
	}
	if r.Level == Eventual && allLevels(t, part, Options{})[Eventual].Verdict != Fails || r.Level != Eventual && (&byDefinition{h: part}).holds(r.Level) {
		t.Fatalf("%+v: the culprits of %+v pass by themselves", h, r)
	}
	if r.Level != Eventual && r.Reason != UnwrittenValue && r.Reason != FailedWriteRead && unwrittenRead(part).Verdict == Fails {
		t.Fatalf("%+v: the culprits of %+v lack a write that they read", h, r)
	}
}

func TestEveryLevelAgreesWithItsDefinition(t *testing.T) {
	const trials = 4000
	var counts [Eventual + 1][3]int
	for trial := range trials {
		rng := random.New(1, uint64(trial))
		var h *History
		switch trial % 4 {
		case 0:
			h = withFaults(rng, scrambledHistory(rng, 4+rng.IntN(6)))
		case 1:
			h = LaggingStore{Ops: 9, Clients: 3, Keys: 1 + rng.IntN(2), Lag: rng.IntN(3), Crashes: 0.2}.Generate(rng)
		default:
			h = withFaults(rng, gossipHistory(rng, 13, 2+rng.IntN(2), 1+rng.IntN(2), 0.3*rng.Float64()))
		}
		for _, r := range allLevels(t, h, Options{Explain: true, Order: true})[Sequential:] {
			// A checker of its own, so that no stronger level answers for this one.
			alone, _ := Check(t.Context(), h, r.Level, Options{})
			want := alone.Verdict
			switch {
			case r.Level == Eventual && h.Timed:
				want = eventualByDefinition(h)
			case r.Level == Eventual:
			case (&byDefinition{h: h}).holds(r.Level):
				want = Holds
			default:
				want = Fails
			}
			if r.Verdict != want || alone.Verdict != want {
				t.Fatalf("trial %d, %+v: got %+v and alone %v, want %v", trial, h, r, alone.Verdict, want)
			}
			auditLevel(t, h, r)
			counts[r.Level][want]++
		}
	}
	for _, level := range Levels()[Sequential:] {
		if n := counts[level]; min(n[Holds], n[Fails]) < trials/20 {
			t.Errorf("%v held %d times and failed %d: too lopsided to prove much", level, n[Holds], n[Fails])
		}
	}
}

func TestSequentialAgreesWithItsDefinitionOnEveryKindOfOperation(t *testing.T) {
	const trials = 4000
	held := 0
	for trial := range trials {
		rng := random.New(2, uint64(trial))
		h := withFaults(rng, mixedHistory(rng, 2+rng.IntN(7)))
		r := allLevels(t, h, Options{Explain: true, Order: true})[Sequential]
		if want := (&byDefinition{h: h}).sequential(); r.Verdict == Unknown || want != (r.Verdict == Holds) {
			t.Fatalf("trial %d, %+v: got %+v, want %v", trial, h, r, want)
		} else if want {
			held++
		}
		auditLevel(t, h, r)
	}
	if held < trials/4 || held > trials*3/4 {
		t.Errorf("%d of %d held", held, trials)
	}
}

// pairwiseCausal applies the patterns of weak causality and causal convergence to a table of all pairs.
func pairwiseCausal(h *History) (weak, convergent bool) {
	d := &byDefinition{h: h}
	if !d.trace() {
		return false, false
	}
	forced := map[[2]int]bool{}
	for _, r := range d.nodes {
		for _, w := range d.writes {
			if source, has := d.source[r]; h.Ops[r].Kind == Read && h.Ops[w].Key == h.Ops[r].Key && d.causal[w][r] && !d.readsFrom(r, w) {
				if !has || d.causal[source][w] {
					return false, false
				}
				forced[[2]int{w, source}] = true
			}
		}
	}
	for left := d.writes; len(left) > 0; {
		first := slices.IndexFunc(left, func(b int) bool {
			return !slices.ContainsFunc(left, func(a int) bool { return d.causal[a][b] || forced[[2]int{a, b}] })
		})
		if first < 0 {
			return true, false
		}
		left = slices.Delete(left, first, first+1)
	}
	return true, true
}

func TestSharedClocksAgreeWithATableOfAllPairs(t *testing.T) {
	seen := map[string]int{}
	for trial := range 30 {
		rng := random.New(3, uint64(trial))
		h := gossipHistory(rng, 260, 3+rng.IntN(25), 1+rng.IntN(2), 0.01*float64(trial%2))
		weak, convergent := pairwiseCausal(h)
		results := allLevels(t, h, Options{Explain: true, Order: true})
		got := verdictLetters(results[CausalConvergence : WeakCausal+1])
		if weak != (got[1] == 'y') || convergent != (got[0] == 'y') || strings.Contains(verdictLetters(results[:Eventual]), "?") {
			t.Fatalf("trial %d: got %s, want weak %v and convergent %v", trial, verdictLetters(results), weak, convergent)
		}
		seen[got]++
	}
	if len(seen) < 3 {
		t.Errorf("the trials gave only %v", seen)
	}
}

func TestLongHistoriesGetVerdictsAndShortExplanations(t *testing.T) {
	store := LaggingStore{Ops: 6000, Clients: 20, Keys: 5, Lag: 30, Sticky: true, Crashes: 0.05, Renumber: true}
	h := store.Generate(random.New(4))
	if got := verdictLetters(allLevels(t, h, Options{})[:Eventual]); got != "nyyyyyyyy" {
		t.Errorf("clients that never go back in one log got %s", got)
	}
	store.Sticky = false
	h = store.Generate(random.New(4))
	for _, r := range allLevels(t, h, Options{Explain: true, Order: true})[Sequential:WritesFollowReads] {
		if r.Verdict != Fails || len(r.Culprits) > 10 {
			t.Fatalf("clients that go back got %+v", r)
		}
		auditLevel(t, h, r)
	}
}

func TestASmallBudgetGivesUnknownAndNeverAWrongVerdict(t *testing.T) {
	unknown := 0
	for trial := range 600 {
		rng := random.New(5, uint64(trial))
		h := withFaults(rng, gossipHistory(rng, 30, 3, 2, 0.05))
		options := Options{Budget: Budget(1 + rng.IntN(200)), Explain: true, Order: true}
		full := allLevels(t, h, Options{})
		for level, r := range allLevels(t, h, options)[:Eventual] {
			alone, _ := Check(t.Context(), h, r.Level, options)
			if alone.Verdict != r.Verdict || r.Verdict != full[level].Verdict && (r.Verdict != Unknown || r.Reason != OutOfBudget) {
				t.Fatalf("trial %d: got %+v and alone %v, want %v", trial, r, alone.Verdict, full[level].Verdict)
			}
			if r.Verdict == Unknown {
				unknown++
			}
		}
	}
	if unknown == 0 {
		t.Error("no search ran out")
	}
}

func TestAResultNamesTheLevelThatDecidedIt(t *testing.T) {
	if r := allLevels(t, litmus("wx1 wx1 rx1"), Options{})[Causal]; r.DecidedBy != Sequential {
		t.Errorf("an undefined level: %+v", r)
	}
	if r := allLevels(t, litmus("wx1 rx2 | wx2 rx1"), Options{})[Sequential]; r.DecidedBy != CausalConvergence {
		t.Errorf("a weaker failure: %+v", r)
	}
}

func TestCheckAllStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := CheckAll(ctx, litmus("wx1 rx1"), Options{Explain: true, Order: true}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func ExampleCheckAll() {
	// Each process writes one key and then misses the other's write.
	h := &History{Ops: []Op{
		{Process: 0, Kind: Write, Key: 0, Value: 1}, {Process: 0, Kind: Read, Key: 1, Value: 0},
		{Process: 1, Kind: Write, Key: 1, Value: 1}, {Process: 1, Kind: Read, Key: 0, Value: 0},
	}}
	results, _ := CheckAll(context.Background(), h, Options{})
	for _, r := range results[Sequential:WeakCausal] {
		fmt.Println(r.Level, r.Verdict)
	}
	// Output:
	// sequential fails
	// causal holds
	// causal-convergence holds
}
