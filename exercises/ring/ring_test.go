package ring

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

// userKeys streams the lines user:0 to user:(end-1).
type userKeys struct{ next, end int }

func (u *userKeys) Read(p []byte) (int, error) {
	if u.next == u.end {
		return 0, io.EOF
	}
	const longestLine = 32
	lines := p[:0]
	for ; u.next < u.end && len(lines)+longestLine <= len(p); u.next++ {
		lines = append(strconv.AppendInt(append(lines, "user:"...), int64(u.next), 10), '\n')
	}
	return len(lines), nil
}

func withUserKeys(n int) Config {
	cfg := DefaultConfig()
	cfg.KeysFile = input.Path("-", &userKeys{end: n})
	return cfg
}

func run(tb testing.TB, cfg Config) Result {
	tb.Helper()
	result, err := Run(tb.Context(), cfg)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func TestUserKeysGiveTheFiguresOfAnIndependentImplementation(t *testing.T) {
	r := run(t, withUserKeys(10_000))
	figures := func(s Scheme) string { return fmt.Sprintf("%v %.2f %d", s.Loads, s.Deviation, s.Removal.Keys) }
	if got, want := figures(r.Ring), "[2298 1787 1831 2178 1906] 201.62 1906"; got != want {
		t.Errorf("ring: %s, want %s", got, want)
	}
	if got, want := figures(r.Modulo), "[1969 1974 2004 2052 2001] 29.52 7975"; got != want {
		t.Errorf("modulo: %s, want %s", got, want)
	}
	if r.Report().Verdict() != report.Holds {
		t.Errorf("checks: %+v", r.Report().Checks)
	}

	// Modulo does move keys between nodes that stay, so it must fail the ring's checks.
	r.Ring = r.Modulo
	checks := r.Report().Checks
	if len(checks) != 2 || checks[0].Verdict != report.Fails || checks[1].Verdict != report.Fails {
		t.Errorf("checks on modulo: %+v", checks)
	}
}

func TestMovesAgreeWithComparingOwnersKeyByKey(t *testing.T) {
	const keys = 2*keylist.BatchSize + 1
	cfg := withUserKeys(keys)
	cfg.Servers = []ring.Node{{Name: "c", Weight: 2}, {Name: "a", Weight: 1}, {Name: "b", Weight: 3}}
	cfg.Remove, cfg.Add = "a", ring.Node{Name: "d", Weight: 2}
	r := run(t, cfg)

	for scheme, build := range map[*Scheme]func([]ring.Node) (ring.Placement, error){
		&r.Ring: func(nodes []ring.Node) (ring.Placement, error) {
			return ring.New(ring.Config{Nodes: nodes, Hash: ring.MD5, VirtualNodes: 150})
		},
		&r.Modulo: func(nodes []ring.Node) (ring.Placement, error) {
			return ring.NewModulo(ring.ModuloConfig{Nodes: nodes, Hash: ring.MD5})
		},
	} {
		for change, got := range map[*Change]*Move{r.Removal: scheme.Removal, r.Addition: scheme.Addition} {
			before, errBefore := build(cfg.Servers)
			after, errAfter := build(change.After)
			if err := errors.Join(errBefore, errAfter); err != nil {
				t.Fatal(err)
			}
			want := Move{Loads: make([]int64, len(change.After)), Expected: got.Expected}
			for i := range keys {
				key := fmt.Append(nil, "user:", i)
				want.Loads[after.Locate(key)]++
				if from, to := cfg.Servers[before.Locate(key)], change.After[after.Locate(key)]; from != to {
					want.Keys++
					if from != change.Node && to != change.Node {
						want.Needless++
					}
				}
			}
			if !reflect.DeepEqual(*got, want) {
				t.Errorf("%s, %s: %+v, want %+v", scheme.Name, change.Node.Name, *got, want)
			}
		}
	}
}

func TestTypicalRingsMatchTheFormulaAndTheSeedFixesTheRun(t *testing.T) {
	cfg := DefaultConfig()
	cfg.VirtualNodes = 20
	r := run(t, cfg)
	var swept []int
	for _, b := range r.Balance {
		swept = append(swept, b.VirtualNodes)
		if math.Abs(b.Typical-b.Expected) > 2*b.Margin || b.Margin > b.Expected/4 {
			t.Errorf("%+v strays from the formula", b)
		}
	}
	if want := []int{1, 10, 20, 50, 150, 500, 1000}; !slices.Equal(swept, want) || r.Balance[2].Deviation != r.Ring.Deviation {
		t.Errorf("swept %v, want %v with the run's own ring", swept, want)
	}
	if again := run(t, cfg); !reflect.DeepEqual(again, r) {
		t.Error("the same seed gave another result")
	}
	cfg.Seed++
	if other := run(t, cfg); slices.Equal(other.Ring.Loads, r.Ring.Loads) {
		t.Error("another seed gave the same loads")
	}
}

func TestAChangeThatIsGivenIsTheOnlyOnePlanned(t *testing.T) {
	name := func(change *Change) string {
		if change == nil {
			return "none"
		}
		return change.Node.Name
	}
	for want, edit := range map[string]func(*Config){
		"db-node-5 db-node-6": func(*Config) {},
		"db-node-2 none":      func(c *Config) { c.Remove = "db-node-2" },
		"none x":              func(c *Config) { c.Add = ring.Node{Name: "x", Weight: 1} },
		"none db-node-2":      func(c *Config) { c.Nodes = 1 },
		"a db-node-4":         func(c *Config) { c.Servers = ring.Named("db-node-3", "a") },
	} {
		cfg := DefaultConfig()
		edit(&cfg)
		plan, err := cfg.plan()
		if got := name(plan.Removal) + " " + name(plan.Addition); err != nil || got != want {
			t.Errorf("planned %s, %v; want %s", got, err, want)
		}
	}
}

func TestBadConfigurationsAreRefused(t *testing.T) {
	for want, edit := range map[string]func(*Config){
		"--nodes":          func(c *Config) { c.Nodes = 0 },
		"--vnodes":         func(c *Config) { c.VirtualNodes = -1 },
		"--keys":           func(c *Config) { c.Keys = maxKeys + 1 },
		"--servers":        func(c *Config) { c.Servers = make([]ring.Node, maxNodes+1) },
		"4,000,000 points": func(c *Config) { c.Nodes, c.VirtualNodes = 4000, 1000 },
		"and 3 more":       func(c *Config) { c.Nodes, c.Remove = 9, "x" },
		"leave no server":  func(c *Config) { c.Nodes, c.Remove = 1, "db-node-1" },
		"already one":      func(c *Config) { c.Add = numberedNode(1) },
		"listed twice":     func(c *Config) { c.Servers = ring.Named("a", "a") },
	} {
		cfg := DefaultConfig()
		edit(&cfg)
		if _, err := Run(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func TestCancellingStopsALongRun(t *testing.T) {
	generated := DefaultConfig()
	generated.Keys = maxKeys
	for _, cfg := range []Config{generated, withUserKeys(maxKeys)} {
		ctx, cancel := context.WithCancel(t.Context())
		var err error
		for _, err = range cfg.keys(ctx, new(keylist.Counts)) {
			cancel()
		}
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("error = %v", err)
		}
	}
}

// Compare the bytes allocated per run: no key is kept, and none is allocated.
func BenchmarkRun(b *testing.B) {
	for _, keys := range []int{10_000, 10_000_000} {
		b.Run(fmt.Sprint("generated/keys=", keys), func(b *testing.B) {
			b.ReportAllocs()
			cfg := DefaultConfig()
			cfg.Keys = keys
			for b.Loop() {
				run(b, cfg).Report()
			}
		})
		b.Run(fmt.Sprint("streamed/keys=", keys), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				run(b, withUserKeys(keys)).Report()
			}
		})
	}
}

func TestTheReportSaysWhenTheSweepLeavesOutARing(t *testing.T) {
	for want, swept := range map[bool][]int{false: sweptVirtualNodes, true: {1, 10, 50, 150, 200, 500}} {
		var result Result
		for _, virtualNodes := range swept {
			result.Balance = append(result.Balance, Balance{VirtualNodes: virtualNodes})
		}
		out := report.New("ring", "")
		result.explainVirtualNodes(out)
		if silent := reflect.DeepEqual(out, report.New("ring", "")); silent == want {
			t.Errorf("with rows for %v, a note on rings left out: %v, want %v", swept, !silent, want)
		}
	}
}
