package replication

import (
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

const delay = 10 * time.Millisecond

// bench is five nodes and one key.
type bench struct {
	*sim.Sim[Message]
	t        testing.TB
	replicas []Replica
	requests uint32
}

func newBench(t *testing.T, d Design, seed uint64) *bench {
	t.Helper()
	b := &bench{t: t}
	b.build(5, Config{Design: d, Keys: 1, MaxDelay: delay}, seed)
	return b
}

func (b *bench) build(size int, config Config, seed uint64) {
	var err error
	b.replicas, err = NewCluster(size, config)
	b.must(err)
	b.Sim, err = sim.New(sim.Config{Network: sim.Network{Delay: sim.Uniform{Max: delay}}}, b.replicas)
	b.must(err)
	b.Reset(seed)
	b.wait(10)
}

func (b *bench) must(err error) {
	if err != nil {
		b.t.Helper()
		b.t.Fatal(err)
	}
}

func (b *bench) wait(delays time.Duration) { b.must(b.Run(b.t.Context(), b.Now()+delays*delay, nil)) }

// ask writes a value through a node, or reads if it is 0.
func (b *bench) ask(node sim.NodeID, value Value) (found []Value, answered bool) {
	b.requests++
	listen := func(sim.Step) bool {
		for _, reply := range b.Replies() {
			if reply.Reply().ID == b.requests {
				found, answered = reply.Reply().Values, true
			}
		}
		return !answered
	}
	b.must(b.Submit(0, node, ClientRequest(Request{ID: b.requests, Value: value})))
	if listen(sim.Step{}) {
		b.must(b.Run(b.t.Context(), b.Now()+10*delay, listen))
	}
	return found, answered
}

func (b *bench) write(node sim.NodeID, value Value, want bool) {
	b.t.Helper()
	if _, answered := b.ask(node, value); answered != want {
		b.t.Fatalf("write of %d at node %d: answered = %v", value, node, answered)
	}
}

func (b *bench) expect(want ...Value) {
	b.t.Helper()
	for node, value := range want {
		if got, _ := b.replicas[node].LocalValues(0); !slices.Equal(got, valuesOf(value)) {
			b.t.Fatalf("node %d holds %v, want %d", node, got, value)
		}
	}
}

func TestOnlyFencingEndsASplitBrain(t *testing.T) {
	for fenced, want := range map[bool][]Value{true: {2, 2, 2, 2, 2}, false: {1}} {
		b := newBench(t, SingleLeader{Fenced: fenced}, 1)
		b.must(b.Apply(sim.Split([]sim.NodeID{0})))
		b.wait(30)
		b.write(0, 1, true)
		b.write(4, 2, true)
		b.must(b.Apply(sim.Step{Kind: sim.Heal}))
		b.wait(100)
		b.expect(want...)
	}
}

func TestMajorityDesignsKeepAcknowledgedWritesThroughRandomFaults(t *testing.T) {
	for _, d := range []Design{SingleLeader{Synchronous: true, Fenced: true}, Raft{}} {
		acknowledged := 0
		for seed := range uint64(40) {
			b, r, latest := newBench(t, d, seed), random.New(seed), Value(0)
			for value := range Value(30) {
				node := sim.NodeID(r.IntN(5))
				faults := []sim.Step{{Kind: sim.Restart, Node: node}, {Kind: sim.Heal}, sim.Split([]sim.NodeID{node, (node + 1) % 5})}
				b.must(b.Apply(faults[r.IntN(len(faults))]))
				b.wait(time.Duration(r.IntN(30)))
				if _, answered := b.ask(sim.NodeID(r.IntN(5)), value+1); answered {
					latest, acknowledged = value+1, acknowledged+1
				}
			}
			b.must(b.Apply(sim.Step{Kind: sim.Heal}))
			b.wait(200)
			if found, answered := b.ask(0, 0); !answered || latest > 0 && (found == nil || found[0] < latest) {
				t.Fatalf("%T, seed %d: read %v (answered: %v) after %d was acknowledged", d, seed, found, answered, latest)
			}
		}
		if acknowledged < 300 {
			t.Errorf("%T acknowledged only %d writes", d, acknowledged)
		}
	}
}

func TestEachRepairAloneBringsAHomeUpToDate(t *testing.T) {
	for _, d := range []Leaderless{{}, {ReadRepair: true}, {AntiEntropy: true}} {
		d.N, d.W, d.R = 3, 2, 2
		repaired := map[bool]Value{true: 1}
		b := newBench(t, d, 1)
		b.must(b.Apply(sim.Split([]sim.NodeID{2})))
		b.write(0, 1, true)
		b.wait(2)
		b.must(b.Apply(sim.Step{Kind: sim.Heal}))
		b.wait(500)
		b.expect(1, 1, repaired[d.AntiEntropy], 0, 0)
		b.ask(4, 0)
		b.wait(5)
		b.expect(1, 1, repaired[d.AntiEntropy || d.ReadRepair], 0, 0)
	}
}

func TestStandInsTakeAWriteAndHandItOff(t *testing.T) {
	for _, sloppy := range []bool{false, true} {
		b := newBench(t, Leaderless{N: 2, W: 2, R: 1, Sloppy: sloppy}, 1)
		b.must(b.Apply(sim.Split([]sim.NodeID{0, 1})))
		b.write(4, 1, sloppy)
		if found, answered := b.ask(0, 0); !answered || found != nil {
			t.Fatalf("a home that is cut off found %v", found)
		}
		b.must(b.Apply(sim.Step{Kind: sim.Restart, Node: 3}))
		b.wait(2)
		b.must(b.Apply(sim.Step{Kind: sim.Heal}))
		b.wait(60)
		if sloppy {
			b.expect(1, 1, 0, 0, 0)
		}
		if _, busy := b.Next(); busy {
			t.Error("hints outlived their handoff")
		}
	}
}

// The oracle keeps, for each node, every write that it knows of and every write that those replace.
func TestCopiesAgreeWithCausalHistories(t *testing.T) {
	type set = map[Value]bool
	testkit.Check(t, func(t *rapid.T) {
		const nodes = 3
		var sibling, grown [nodes]keyCopy
		var known, replaced [nodes]set
		for i := range nodes {
			sibling[i], grown[i], known[i], replaced[i] = siblings{seen: make(Context, nodes)}, growingSet{}, set{}, set{}
		}
		for value := range Value(rapid.IntRange(1, 25).Draw(t, "steps")) {
			to, from := rapid.IntRange(0, nodes-1).Draw(t, "to"), rapid.IntRange(0, nodes-1).Draw(t, "from")
			if rapid.Bool().Draw(t, "write") { // at one node, after a read at another
				_, context := sibling[from].read()
				env, request := &Env{Self: sim.NodeID(to)}, Request{Value: value + 1, Context: context}
				sibling[to], grown[to] = sibling[to].write(env, request), grown[to].merge(grown[from]).write(env, request)
				maps.Copy(replaced[to], known[from])
				maps.Copy(known[to], known[from])
				known[to][value+1] = true
			} else {
				sibling[to], grown[to] = sibling[to].merge(sibling[from]), grown[to].merge(grown[from])
				maps.Copy(known[to], known[from])
				maps.Copy(replaced[to], replaced[from])
			}
			all := slices.Sorted(maps.Keys(known[to]))
			if got, _ := grown[to].read(); !slices.Equal(got, all) {
				t.Fatalf("the set is %v, want %v", got, all)
			}
			live := slices.DeleteFunc(all, func(v Value) bool { return replaced[to][v] })
			if got, _ := sibling[to].read(); !slices.Equal(got, live) {
				t.Fatalf("the siblings are %v, want %v", got, live)
			}
		}
	})
}

func TestImpossibleSettingsAndKeysAreErrors(t *testing.T) {
	for _, d := range []Design{Leaderless{N: 4, W: 1, R: 1}, Leaderless{N: 3, W: 4, R: 1}, Leaderless{N: 3, W: 1}, MultiLeader{Resolution: 9}} {
		if _, err := NewCluster(3, Config{Design: d, Keys: 1, MaxDelay: delay}); err == nil {
			t.Errorf("%+v was accepted", d)
		}
	}
	if _, err := NewCluster(0, Config{Design: Raft{}}); err == nil {
		t.Error("an empty cluster was accepted")
	}
	if err := newBench(t, SingleLeader{}, 1).Submit(0, 0, ClientRequest(Request{ID: 1, Key: 1})); err == nil {
		t.Error("an unknown key was accepted")
	}
}
