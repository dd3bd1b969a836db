package crdt

import (
	"maps"
	"slices"
	"testing"

	"example.com/dsx/internal/format/script"
	"example.com/dsx/pkg/random"
)

func TestEveryTypePassesItsScenarioAndItsSearch(t *testing.T) {
	for _, name := range TypeNames() {
		for _, cfg := range []Config{{Replicas: 4, Ops: new(3)}, {Replicas: 7}, {Trials: new(500)}} {
			cfg.Type = name
			if r := mustRun(t, cfg); failedChecks(r) != nil || r.Search == nil && !r.Converged {
				t.Errorf("%s fails %q", name, failedChecks(r))
			}
		}
	}
}

func TestWholeStatesAgreeWithTheOracleAfterRandomScripts(t *testing.T) {
	for _, v := range variants {
		for seed := range uint64(10) {
			cfg := scripted(spell(normalize(v.meaning().randomSteps(random.New(seed)))) + "A<->B\nB<->C\nC<->D\nA<->D\nB<->D")
			cfg.Type = v.meaning().name
			if r := mustRun(t, cfg); !r.Converged || failedChecks(r) != nil {
				t.Errorf("%s, seed %d: fails %q", cfg.Type, seed, failedChecks(r))
			}
		}
	}
}

// The definition: a member has an add that no remove of it had seen.
func TestTheSetOracleAgreesWithTheDefinitionOfAddWins(t *testing.T) {
	for seed := range uint64(300) {
		s := normalize(setType.randomSteps(random.New(seed)))
		h := newHistory(setType, s.Replicas)
		// Per replica, the adds that it knows, and those that it knows to be removed.
		added, removed := make([]map[int]string, len(s.Replicas)), make([]map[int]string, len(s.Replicas))
		for i := range added {
			added[i], removed[i] = map[int]string{}, map[int]string{}
		}
		for i, step := range s.Steps {
			at := step.Replica
			switch step.Kind {
			case script.Add:
				h.add(step)
				added[at][i] = step.Word
			case script.Remove:
				h.add(step)
				seen := maps.Clone(added[at])
				maps.DeleteFunc(seen, func(_ int, word string) bool { return word != step.Word })
				maps.Copy(removed[at], seen)
			default:
				h.deliver(at, h.received[step.Peer])
				maps.Copy(added[at], added[step.Peer])
				maps.Copy(removed[at], removed[step.Peer])
			}
			live := maps.Clone(added[at])
			maps.DeleteFunc(live, func(add int, _ string) bool { return removed[at][add] != "" })
			if got, want := h.model.value(h.received[at]).Words, slices.Compact(slices.Sorted(maps.Values(live))); !slices.Equal(got, want) {
				t.Fatalf("seed %d, step %d: got %v, want %v", seed, i+1, got, want)
			}
		}
	}
}

func TestOnlyWritesThatNobodyOverwroteAreDropped(t *testing.T) {
	for text, want := range map[string]int{
		"A set x\nA set y":                               0,
		"A set x at 9\nB <- A\nB set y at 1":             0,
		"A set x\nB set y\nC set z":                      2,
		"A set x\nB <- A\nA set y\nB set z":              1,
		"A set x at 1\nB set y at 5\nB <- A\nB set z":    1,
		"A set x\nB <- A\nB set y\nC set z at 9\nA <- C": 1,
	} {
		if got := *mustRun(t, scripted(text)).Dropped; got != want {
			t.Errorf("%q drops %d, want %d", text, got, want)
		}
	}
}

// Of the 6^4 histories of four steps on two replicas and one element, eight bring it back.
func TestTheUnionSetFirstFailsInFourSteps(t *testing.T) {
	var steps []script.Step
	for replica := range 2 {
		for _, kind := range []script.Kind{script.Add, script.Remove, script.Receive} {
			steps = append(steps, script.Step{Kind: kind, Replica: replica, Peer: 1 - replica, Word: "x"})
		}
	}
	histories := [][]script.Step{nil}
	for _, want := range []int{0, 0, 0, 8} {
		var longer [][]script.Step
		failures := 0
		for _, history := range histories {
			for _, step := range steps {
				s := script.Script{Replicas: lettered(2), Steps: append(slices.Clone(history), step)}
				if longer = append(longer, s.Steps); setUnion.showsWrongValue(s) {
					failures++
				}
				if orSet.showsWrongValue(s) {
					t.Fatalf("the correct set fails\n%s", spell(s))
				}
			}
		}
		if histories = longer; failures != want {
			t.Errorf("%d of %d histories fail, want %d", failures, len(histories), want)
		}
	}
}
