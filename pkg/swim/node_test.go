package swim

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// driven is node 0 of 16, stepped by hand.
type driven struct {
	*Node
	env *Env
}

func drive(t *testing.T) driven {
	t.Helper()
	nodes, err := NewCluster(16, LAN())
	must(t, err)
	d := driven{nodes[0], &Env{Nodes: 16, Rand: random.New(1)}}
	must(t, d.Start(d.env))
	return d
}

// hear delivers a ping with these updates, and returns the ack.
func (d driven) hear(updates ...Update) Message {
	d.env.Clear()
	_ = d.Receive(d.env, 15, Message{Kind: Ping, Origin: 15, Updates: updates}) // all are in the cluster
	return d.env.Messages[0].Body
}

func claim(node sim.NodeID, state State, incarnation uint32) Update {
	return Update{Node: node, Status: Status{Incarnation: incarnation, State: state}}
}

type testCluster struct {
	*sim.Sim[Message]
	t       *testing.T
	nodes   []*Node
	changes int
}

func newTestCluster(t *testing.T, config Config, size int, seed uint64) *testCluster {
	t.Helper()
	c := &testCluster{t: t}
	var err error
	config.Observer = func(_, _ sim.NodeID, _, _ State) { c.changes++ }
	c.nodes, err = NewCluster(size, config)
	must(t, err)
	c.Sim, err = sim.New[Message](sim.Config{Network: sim.Network{Delay: sim.Fixed(time.Millisecond)}}, c.nodes)
	must(t, err)
	c.Reset(seed)
	c.wait(0)
	return c
}

func (c *testCluster) wait(d time.Duration) { must(c.t, c.Run(c.t.Context(), c.Now()+d, nil)) }

func (c *testCluster) expect(about sim.NodeID, state State, holders ...*Node) {
	c.t.Helper()
	for i, node := range holders {
		if got := node.Status(about); got.State != state {
			c.t.Fatalf("holder %d has node %d as %+v, want %v", i, about, got, state)
		}
	}
}

// Reported in hashicorp/memberlist#311.
func TestRestartedNodeRefutesADeathThatGossipHasDropped(t *testing.T) {
	config := LAN()
	config.SyncInterval = 0
	for seed := range uint64(20) {
		c := newTestCluster(t, config, 8, seed)
		must(t, c.Apply(sim.Step{Kind: sim.Crash, Node: 0}))
		// Only one peer holds dead(100), and it has stopped passing it on.
		c.nodes[1].view.member(0).Status = Status{Incarnation: 100, State: Dead}
		must(t, c.Apply(sim.Step{Kind: sim.Start, Node: 0}))
		c.wait(16 * time.Second)
		for i, node := range c.nodes {
			if got := node.Status(0); got != (Status{Incarnation: 101}) {
				t.Fatalf("seed %d: node %d holds %+v, want alive(101)", seed, i, got)
			}
		}
	}
}

// Reported in al8n/memberlist#197.
func TestLateAliveDoesNotReviveALaterDeath(t *testing.T) {
	d := drive(t)
	d.hear(claim(1, Alive, 1), claim(1, Dead, 1), claim(1, Dead, 10), claim(1, Alive, 2))
	if got := d.Status(1); got != claim(1, Dead, 10).Status {
		t.Errorf("got %+v, want dead(10)", got)
	}
}

// Reported in uber-node/ringpop-node#15.
func TestDeadOverridesAliveOfTheSameIncarnation(t *testing.T) {
	d := drive(t)
	d.hear(claim(1, Alive, 3), claim(1, Dead, 3), claim(1, Alive, 3))
	if got := d.Status(1); got != claim(1, Dead, 3).Status {
		t.Errorf("got %+v, want dead(3)", got)
	}
}

// Reported in localghost/membership#36.
func TestSuspectedNodeRefutesInItsNextMessage(t *testing.T) {
	for _, state := range []State{Suspect, Dead} {
		if got, want := drive(t).hear(claim(0, state, 7)).Updates, []Update{claim(0, Alive, 8)}; !slices.Equal(got, want) {
			t.Errorf("%v: the ack carries %+v, want %+v", state, got, want)
		}
	}
}

func TestClaimsInAnyOrderLeaveTheGreatest(t *testing.T) {
	testkit.Check(t, func(r *rapid.T) {
		d, ranks := drive(t), rapid.SliceOfN(rapid.Uint32Range(0, 14), 1, 8).Draw(r, "ranks")
		for _, rank := range ranks {
			d.hear(claim(1, State(rank%3), rank/3))
		}
		if got := d.Status(1); 3*got.Incarnation+uint32(got.State) != slices.Max(ranks) {
			r.Fatalf("holds %+v", got)
		}
	})
}

func TestOnlyNewSuspectersShortenASuspicion(t *testing.T) {
	d := drive(t)
	var waits []time.Duration
	for _, suspecter := range []sim.NodeID{2, 2, 3, 3, 2, 2, 3, 4, 5} {
		d.hear(Update{Node: 1, SuspectedBy: suspecter, Status: Status{State: Suspect}})
		for _, change := range d.env.Timers {
			if change.Timer == suspicionTimer {
				waits = append(waits, change.After/time.Millisecond)
			}
		}
	}
	if want := []time.Duration{28_896, 13_703, 4816}; !slices.Equal(waits, want) {
		t.Errorf("waits of %d ms, want %d", waits, want)
	}
}

func TestEachUpdateIsSentTheLimitAndTheLeastSentGoesFirst(t *testing.T) {
	d := drive(t)
	d.config.MaxUpdates = 1
	sent := d.hear(claim(1, Dead, 0)).Updates
	sent = append(sent, d.hear(claim(2, Dead, 0), claim(2, Alive, 1)).Updates...)
	for range 30 {
		sent = append(sent, d.hear().Updates...)
	}
	times := map[Update]int{}
	for _, update := range sent {
		times[update]++
	}
	if sent[1] != claim(2, Alive, 1) || len(times) != 2 || times[sent[0]] != 8 || times[sent[1]] != 8 {
		t.Errorf("sent %+v", sent)
	}
}

func TestEveryRoundProbesEveryNodeOnceAtAUniformTurn(t *testing.T) {
	const rounds = 3000
	rng := random.New(1)
	for _, size := range []int{1, 2, 5, 6, 12} {
		var order roundRobin
		times := make([]float64, size*size) // by turn and node
		for range rounds {
			probed := map[int]bool{}
			for turn := range size {
				node := order.next(rng, size)
				probed[node] = true
				times[turn*size+node]++
			}
			if len(probed) != size {
				t.Fatalf("a round of %d probed %v", size, probed)
			}
		}
		if want := float64(rounds / size); max(slices.Max(times)-want, want-slices.Min(times)) > 4*math.Sqrt(want) {
			t.Errorf("%d nodes came at each turn %v times, want about %v", size, times, want)
		}
	}
}

func TestAViewHoldsOnlyMembersWhoseStatusHasChanged(t *testing.T) {
	c := newTestCluster(t, LAN(), 30, 1)
	must(t, c.Apply(sim.Step{Kind: sim.Crash, Node: 0}))
	c.wait(time.Minute)
	for _, node := range c.nodes[1:] {
		if got := node.view.updates(); len(got) != 1 || got[0].Node != 0 || got[0].State != Dead {
			t.Fatalf("a view holds %+v, want only node 0 as dead", got)
		}
	}
}

func TestMisuseIsAnError(t *testing.T) {
	d := drive(t)
	other := &Env{Nodes: 5, Rand: random.New(1)}
	for what, err := range map[string]error{
		"an unknown node":        d.Receive(d.env, 1, Message{Kind: Gossip, Updates: []Update{claim(16, Dead, 0)}}),
		"another size":           d.Start(other),
		"the zero Node":          new(Node).Start(other),
		"the zero HeartbeatNode": new(HeartbeatNode).Start(&sim.Env[Heartbeat]{Nodes: 5}),
	} {
		if err == nil {
			t.Errorf("%s was accepted", what)
		}
	}
}

func TestHelpersHideABrokenLink(t *testing.T) {
	for _, helpers := range []int{0, 1} {
		config := LAN()
		config.IndirectProbes = helpers
		c := newTestCluster(t, config, 5, 1)
		must(t, c.Apply(sim.Step{Kind: sim.Cut, Node: 0, Peer: 1}))
		c.wait(time.Minute)
		if (c.changes == 0) != (helpers > 0) {
			t.Errorf("%d helpers: %d changes of state", helpers, c.changes)
		}
	}
}

func TestSidesOfALongPartitionFindEachOtherAgain(t *testing.T) {
	c := newTestCluster(t, LAN(), 8, 1)
	must(t, c.Apply(sim.Split([]sim.NodeID{0, 1, 2, 3})))
	c.wait(3 * time.Minute)
	c.expect(0, Dead, c.nodes[4:]...)
	c.expect(7, Dead, c.nodes[:4]...)
	must(t, c.Apply(sim.Step{Kind: sim.Heal}))
	c.wait(2 * time.Minute)
	for id := range sim.NodeID(8) {
		c.expect(id, Alive, c.nodes...)
	}
}

func TestOverlappingSuspicionsEachEndOnTime(t *testing.T) {
	d, wait := drive(t), LAN().SuspicionTimeout(16, 0)
	for node := range sim.NodeID(3) {
		d.env.Now = time.Duration(node) * time.Second
		d.hear(claim(node+1, Suspect, 0))
	}
	d.hear(claim(1, Alive, 1))
	d.env.Now = wait
	for i, want := range [][3]State{{Alive, Suspect, Suspect}, {Alive, Dead, Suspect}, {Alive, Dead, Dead}} {
		d.env.Clear()
		must(t, d.Timeout(d.env, suspicionTimer))
		if got := [3]State{d.Status(1).State, d.Status(2).State, d.Status(3).State}; got != want || d.env.Now != wait+time.Duration(i)*time.Second {
			t.Fatalf("at %v: %v, want %v", d.env.Now, got, want)
		}
		for _, change := range d.env.Timers {
			if change.Timer == suspicionTimer {
				d.env.Now += change.After
			}
		}
	}
}
