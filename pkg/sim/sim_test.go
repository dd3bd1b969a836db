package sim_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

const ms = time.Millisecond

// chatter sends two messages to a random node at random intervals, for ever.
type chatter struct {
	onReceive func(env *sim.Env[int]) error
}

func (*chatter) Reset() {}

func (*chatter) Start(env *sim.Env[int]) error {
	env.SetTimer(3, sim.Uniform{Min: ms, Max: 9 * ms}.Draw(env.Rand))
	return nil
}

func (c *chatter) Timeout(env *sim.Env[int], _ sim.Timer) error {
	to := sim.NodeID(env.Rand.IntN(env.Nodes))
	env.Send(to, env.Rand.Int())
	env.Send(to, env.Rand.Int())
	return c.Start(env)
}

func (c *chatter) Receive(env *sim.Env[int], _ sim.NodeID, _ int) error {
	if c.onReceive != nil {
		return c.onReceive(env)
	}
	return nil
}

var rough = sim.Config{Network: sim.Network{Delay: sim.Uniform{Min: 10 * ms, Max: 30 * ms}, Loss: 0.2}}

func chat(tb testing.TB, config sim.Config, nodes int, node chatter) *sim.Sim[int] {
	tb.Helper()
	s, err := sim.New(config, slices.Repeat([]*chatter{&node}, nodes))
	must(tb, err)
	return s
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func record(t *testing.T, s *sim.Sim[int], seed uint64, until time.Duration) sim.Trace[int] {
	t.Helper()
	var trace sim.Trace[int]
	s.Reset(seed)
	s.Record(&trace)
	must(t, s.Run(t.Context(), until, nil))
	return trace
}

func TestASeedRepeatsItsRunInAUsedSimulator(t *testing.T) {
	s := chat(t, rough, 4, chatter{})
	first, other, again := record(t, s, 1, 200*ms), record(t, s, 2, 300*ms), record(t, s, 1, 200*ms)
	if !reflect.DeepEqual(first, again) {
		t.Error("seed 1 gave two different runs")
	}
	if reflect.DeepEqual(first[:20], other[:20]) {
		t.Error("seeds 1 and 2 gave the same run")
	}
}

func TestDelayAndLossFollowTheirSettings(t *testing.T) {
	var arrived, lost, total float64
	var now time.Duration
	for _, event := range record(t, chat(t, rough, 4, chatter{}), 1, 10*time.Second) {
		if event.At < now {
			t.Fatalf("time went back from %v to %v", now, event.At)
		}
		now = event.At
		switch delay := event.At - event.Packet.SentAt; {
		case event.Kind == sim.Drop:
			lost++
		case event.Kind != sim.Deliver:
		case delay < 10*ms || delay > 30*ms:
			t.Fatalf("a message took %v", delay)
		default:
			arrived++
			total += delay.Seconds()
		}
	}
	if rate := lost / (lost + arrived); !(math.Abs(rate-0.2) < 4*math.Sqrt(0.2*0.8/(lost+arrived))) {
		t.Errorf("lost %v of the messages, want 0.2", rate)
	}
	if mean := total / arrived; !(math.Abs(mean-0.02) < 4*0.02/math.Sqrt(12*arrived)) {
		t.Errorf("mean delay %v s, want 0.02", mean)
	}
}

func TestTheNetworkDoesNotShiftWhatNodesDraw(t *testing.T) {
	sent := func(config sim.Config) (bodies []int) {
		for _, event := range record(t, chat(t, config, 4, chatter{}), 1, 100*ms) {
			for _, packet := range event.Sent {
				bodies = append(bodies, packet.Body)
			}
		}
		return bodies
	}
	if a, b := sent(rough), sent(sim.Config{}); len(a) == 0 || !slices.Equal(a, b) {
		t.Errorf("the nodes drew %v on one network and %v on another", a, b)
	}
}

func TestATraceReplaysOnAnyNetwork(t *testing.T) {
	want := record(t, chat(t, rough, 4, chatter{}), 7, 200*ms)
	s := chat(t, sim.Config{Network: sim.Network{Loss: 1}}, 4, chatter{})
	var got sim.Trace[int]
	s.Reset(7)
	s.Record(&got)
	for _, event := range want {
		must(t, s.Apply(event.Step))
	}
	if !reflect.DeepEqual(got, want) {
		t.Error("the replay differs from the run")
	}
}

func TestMessagesKeepTheirNamesWhenOtherStepsAreCut(t *testing.T) {
	s := chat(t, rough, 4, chatter{})
	whole := record(t, s, 7, 200*ms)
	var cut sim.Trace[int]
	s.Reset(7)
	s.Record(&cut)
	for _, event := range whole {
		if event.Node == 0 && event.Kind == sim.Timeout {
			continue
		}
		err := s.Apply(event.Step)
		orphan := event.Packet.ID.Cause != 0 && event.Packet.From == 0
		if errors.Is(err, sim.ErrImpossible) != orphan {
			t.Fatalf("%+v: %v", event, err)
		}
		if got := cut[len(cut)-1].Packet; err == nil && got != event.Packet {
			t.Fatalf("the name of %+v now means %+v", event.Packet, got)
		}
	}
}

func TestANodeThatIsDownDoesNothingUntilItStarts(t *testing.T) {
	s := chat(t, sim.Config{Down: []sim.NodeID{2}}, 3, chatter{})
	activeUntil := func(until time.Duration) (active [3]bool) {
		must(t, s.Run(t.Context(), until, func(step sim.Step) bool {
			active[step.Node] = active[step.Node] || step.Kind != sim.Drop
			return true
		}))
		return active
	}
	if got := activeUntil(100 * ms); got != [3]bool{true, true, false} {
		t.Errorf("with node 2 down, active nodes are %v", got)
	}
	must(t, s.Apply(sim.Step{Kind: sim.Crash, Node: 0}))
	must(t, s.Apply(sim.Step{Kind: sim.Start, Node: 2}))
	if got := activeUntil(200 * ms); got != [3]bool{false, true, true} || s.Up(0) || !s.Up(2) {
		t.Errorf("with node 0 down, active nodes are %v", got)
	}
}

func TestAnImpossibleStepChangesNothing(t *testing.T) {
	s := chat(t, sim.Config{Down: []sim.NodeID{1}}, 2, chatter{})
	must(t, s.Run(t.Context(), 0, nil))
	want, _ := s.Next()
	for _, step := range []sim.Step{
		{}, {Kind: sim.Start}, {Kind: sim.Start, Node: 2}, {Kind: sim.Crash, Node: sim.Nobody}, {Kind: sim.Crash, Node: 1},
		{Kind: sim.Timeout}, {Kind: sim.Timeout, Timer: 9}, {Kind: sim.Deliver}, {Kind: sim.Drop},
	} {
		step.At = time.Hour
		if err := s.Apply(step); !errors.Is(err, sim.ErrImpossible) {
			t.Errorf("%+v: got %v", step, err)
		}
		if got, _ := s.Next(); got != want {
			t.Errorf("%+v changed the next step to %+v", step, got)
		}
	}
}

func TestANodesErrorEndsTheRunAndDiscardsItsOutbox(t *testing.T) {
	broken := errors.New("broken")
	s := chat(t, sim.Config{}, 1, chatter{onReceive: func(env *sim.Env[int]) error {
		env.Send(0, -1)
		return broken
	}})
	if err := s.Run(t.Context(), sim.Forever, nil); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	if left := s.InFlight(); len(left) != 1 || left[0].Body == -1 {
		t.Errorf("in flight: %+v", left)
	}
}

func TestMistakesInUseAreErrors(t *testing.T) {
	for _, config := range []sim.Config{{Down: []sim.NodeID{1}}, {Network: sim.Network{Loss: math.NaN()}}} {
		if _, err := sim.New(config, []*chatter{{}}); err == nil {
			t.Errorf("accepted %+v", config)
		}
	}
	s := chat(t, sim.Config{}, 1, chatter{onReceive: func(env *sim.Env[int]) error {
		env.Send(5, 0)
		return nil
	}})
	if err := s.Run(t.Context(), time.Second, nil); err == nil {
		t.Error("sent to a node that does not exist")
	}
}

func TestAnEndlessWaitDoesNotWrapAround(t *testing.T) {
	s := chat(t, sim.Config{}, 1, chatter{onReceive: func(env *sim.Env[int]) error {
		env.SetTimer(3, sim.Forever)
		return nil
	}})
	must(t, s.Run(t.Context(), time.Second, nil))
	if next, _ := s.Next(); next.At != sim.Forever {
		t.Errorf("the next step is %+v", next)
	}
}

func TestCancellationStopsAnEndlessRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := chat(t, rough, 2, chatter{}).Run(ctx, sim.Forever, func(sim.Step) bool {
		cancel()
		return true
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAWarmSimulatorRunsWithoutAllocating(t *testing.T) {
	s := chat(t, rough, 5, chatter{})
	allocations := testing.AllocsPerRun(5, func() {
		s.Reset(1)
		must(t, s.Run(t.Context(), time.Second, nil))
	})
	if allocations != 0 {
		t.Errorf("%v allocations per run", allocations)
	}
}

func TestEveryMessageInFlightIsListedByAgeAndFoundByName(t *testing.T) {
	s := chat(t, rough, 20, chatter{})
	var want []sim.Packet[int]
	for _, event := range record(t, s, 1, 50*ms) {
		want = append(slices.DeleteFunc(want, func(p sim.Packet[int]) bool { return p == event.Packet }), event.Sent...)
	}
	if got := s.InFlight(); len(got) < 100 || !slices.Equal(got, want) {
		t.Fatalf("in flight are %v, want %v", got, want)
	}
	for to := sim.Nobody; to <= 20; to++ {
		var got []sim.Packet[int]
		for packet := range s.Inbound(to) {
			got = append(got, *packet)
		}
		if want := slices.DeleteFunc(slices.Clone(want), func(p sim.Packet[int]) bool { return p.To != to }); !slices.Equal(got, want) {
			t.Fatalf("inbound to %d are %v, want %v", to, got, want)
		}
	}
	random.New(1).Shuffle(len(want), reflect.Swapper(want))
	for _, packet := range want {
		drop := packet.Step(sim.Drop)
		if got := s.Peek(drop); got == nil || *got != packet {
			t.Fatalf("found %v, want %v", got, packet)
		}
		if must(t, s.Apply(drop)); s.Peek(drop) != nil {
			t.Fatalf("%v outlived its drop", packet)
		}
	}
}

func TestSentAndRunningTimersAgreeWithTheTrace(t *testing.T) {
	s, err := sim.New(sim.Config{Network: sim.Network{Delay: sim.Fixed(ms)}}, []*chatter{{}, {}, {}})
	if err != nil {
		t.Fatal(err)
	}
	var trace sim.Trace[int]
	s.Record(&trace)
	err = s.Run(t.Context(), 100*ms, func(step sim.Step) bool {
		var sent []sim.Packet[int]
		for packet := range s.Sent() {
			sent = append(sent, *packet)
		}
		if want := trace[len(trace)-1].Sent; !slices.Equal(sent, want) {
			t.Fatalf("step %d sent %v, but its trace has %v", step.ID, sent, want)
		}
		if timers := slices.Collect(s.RunningTimers(step.Node)); !slices.Equal(timers, []sim.Timer{3}) {
			t.Fatalf("after step %d the running timers are %v", step.ID, timers)
		}
		return true
	})
	if err != nil || s.Apply(sim.Step{Kind: sim.Crash, Node: 0}) != nil {
		t.Fatal(err)
	}
	if timers := slices.Collect(s.RunningTimers(0)); len(timers) > 0 {
		t.Errorf("a crashed node has the timers %v", timers)
	}
}
