package sim_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

var unreliable = sim.Config{
	Network: sim.Network{Delay: sim.Fixed(10 * ms), Loss: 0.1, Duplication: 0.3, Reordering: 0.2, Holdup: sim.Fixed(500 * ms)},
	Drift:   []float64{0.1, -0.1},
}

// scripted runs until a time, taking each of the given steps when it falls due.
func scripted(t *testing.T, s *sim.Sim[int], until time.Duration, steps ...sim.Step) sim.Trace[int] {
	t.Helper()
	var trace sim.Trace[int]
	s.Reset(1)
	s.Record(&trace)
	var script []sim.Move[int]
	for _, step := range steps {
		script = append(script, sim.Move[int]{Step: step, Request: 42})
	}
	must(t, s.Play(t.Context(), script, until, nil))
	return trace
}

func nearRate(t *testing.T, what string, hits, total int, want float64) {
	t.Helper()
	if got := float64(hits) / float64(total); !(math.Abs(got-want) < 4*math.Sqrt(want*(1-want)/float64(total))) {
		t.Errorf("%s: %d of %d, want %v", what, hits, total, want)
	}
}

func TestDistributionsHaveTheirMeanAndSpread(t *testing.T) {
	for _, c := range []struct {
		sim.Distribution
		least, mean, deviation float64 // in ms
	}{
		{sim.Exponential{Min: 2 * ms, Mean: 10 * ms}, 2, 10, 8},
	} {
		const draws = 50_000
		r, sum, squares, least := random.New(1), 0.0, 0.0, math.Inf(1)
		for range draws {
			x := c.Draw(r).Seconds() * 1000
			sum, squares, least = sum+x, squares+x*x, min(least, x)
		}
		mean := sum / draws
		deviation := math.Sqrt(squares/draws - mean*mean)
		if least < c.least || math.Abs(mean/c.mean-1) > 0.02 || math.Abs(deviation/c.deviation-1) > 0.03 {
			t.Errorf("%+v: least %v, mean %v, deviation %v", c, least, mean, deviation)
		}
	}
}

func TestDuplicationFollowsItsSettingAndEachCopyArrives(t *testing.T) {
	config := sim.Config{Network: sim.Network{Delay: sim.Fixed(ms), Duplication: 0.3}}
	arrivals, sent, copied := map[int]int{}, []int{}, 0
	for _, event := range scripted(t, chat(t, config, 4, chatter{}), 5*time.Second) {
		for _, packet := range event.Sent {
			if event.At < 4*time.Second {
				sent = append(sent, packet.Body)
			}
		}
		if event.Kind == sim.Deliver {
			arrivals[event.Packet.Body]++
		}
	}
	for _, body := range sent {
		if arrivals[body] != 1 && arrivals[body] != 2 {
			t.Fatalf("a message arrived %d times", arrivals[body])
		}
		copied += arrivals[body] - 1
	}
	nearRate(t, "copied", copied, len(sent), 0.3)
}

func TestReorderingHoldsBackItsShare(t *testing.T) {
	config := sim.Config{Network: sim.Network{Delay: sim.Fixed(ms), Reordering: 0.2, Holdup: sim.Fixed(20 * ms)}}
	byDelay := map[time.Duration]int{}
	for _, event := range scripted(t, chat(t, config, 4, chatter{}), 5*time.Second) {
		if event.Kind == sim.Deliver {
			byDelay[event.At-event.Packet.SentAt]++
		}
	}
	nearRate(t, "held back", byDelay[21*ms], byDelay[ms]+byDelay[21*ms], 0.2)
}

func TestOnlyBrokenLinksLoseMessages(t *testing.T) {
	cut, oneWay := sim.Step{Kind: sim.Cut, Node: 0, Peer: 1}, sim.Step{Kind: sim.Cut, Node: 2, Peer: 0, OneWay: true}
	for _, c := range []struct {
		steps []sim.Step
		lost  []int // 10*from + to
	}{
		{[]sim.Step{cut}, []int{1, 10}},
		{[]sim.Step{oneWay}, []int{20}},
		{[]sim.Step{cut, {Kind: sim.Mend, Node: 0, Peer: 1, OneWay: true}}, []int{10}},
		{[]sim.Step{sim.Split([]sim.NodeID{0}, []sim.NodeID{1})}, []int{1, 2, 3, 10, 12, 13, 20, 21, 30, 31}},
		{[]sim.Step{oneWay, sim.Split([]sim.NodeID{0}), sim.Split([]sim.NodeID{3})}, []int{3, 13, 20, 23, 30, 31, 32}},
		{[]sim.Step{cut, sim.Split([]sim.NodeID{3}), {Kind: sim.Heal}}, nil},
	} {
		s := chat(t, sim.Config{}, 4, chatter{})
		for _, event := range scripted(t, s, 500*ms, c.steps...) {
			from, to := event.Packet.From, event.Packet.To
			lost := slices.Contains(c.lost, int(10*from+to))
			if event.Kind == sim.Drop && !lost || event.Kind == sim.Deliver && lost || s.Reaches(from, to) == lost {
				t.Fatalf("after %+v: %+v", c.steps, event)
			}
		}
		if s.Connected() != (c.lost == nil) {
			t.Errorf("after %+v, Connected is %v", c.steps, s.Connected())
		}
	}
}

func TestAPausedNodeDoesNothingAndThenMissesNothing(t *testing.T) {
	s := chat(t, sim.Config{Network: sim.Network{Delay: sim.Fixed(10 * ms)}}, 3, chatter{})
	var sent, received []int
	timeouts := 0
	for _, event := range scripted(t, s, 300*ms, sim.Step{Kind: sim.Pause, At: 50 * ms}, sim.Step{Kind: sim.Resume, At: 200 * ms}) {
		for _, packet := range event.Sent {
			if packet.To == 0 && event.At <= 290*ms {
				sent = append(sent, packet.Body)
			}
		}
		switch {
		case event.Node != 0:
		case event.At > 50*ms && event.At < 200*ms:
			t.Fatalf("while paused: %+v", event)
		case event.Kind == sim.Deliver:
			received = append(received, event.Packet.Body)
		case event.Kind == sim.Timeout && event.At == 200*ms:
			timeouts++
		}
	}
	if len(sent) == 0 || !slices.Equal(sent, received) || timeouts != 1 {
		t.Errorf("%d sent, %d received, %d timeouts on resuming", len(sent), len(received), timeouts)
	}
}

func TestNothingIsDueWhileAllArePausedAndACrashLosesWhatWaited(t *testing.T) {
	s := chat(t, sim.Config{Network: sim.Network{Delay: sim.Fixed(20 * ms)}}, 1, chatter{})
	scripted(t, s, sim.Forever, sim.Step{Kind: sim.Pause, At: 50 * ms})
	if s.Now() != 50*ms || s.Backlog() == 0 || !s.Paused(0) || s.Down(0) {
		t.Fatalf("at %v, %d messages wait", s.Now(), s.Backlog())
	}
	must(t, s.Apply(sim.Step{Kind: sim.Crash}))
	must(t, s.Run(t.Context(), time.Second, func(step sim.Step) bool { return step.Kind == sim.Drop }))
	if s.Backlog() != 0 || !s.Down(0) {
		t.Errorf("%d messages are left; down: %v", s.Backlog(), s.Down(0))
	}
}

// metronome ticks once a second by its own clock, and answers clients.
type metronome struct {
	starts int
	ticks  []time.Duration
}

func (m *metronome) Reset() { *m = metronome{} }

func (m *metronome) Start(env *sim.Env[int]) error {
	if m.starts++; m.starts == 1 {
		env.SetTimer(0, time.Second)
	}
	return nil
}

func (m *metronome) Timeout(env *sim.Env[int], _ sim.Timer) error {
	m.ticks = append(m.ticks, env.Now)
	env.SetTimer(0, time.Second)
	return nil
}

func (*metronome) Receive(env *sim.Env[int], from sim.NodeID, request int) error {
	env.Send(from, request+1)
	return nil
}

func TestADriftingClockTicksAtItsRateAndAgreesWithItself(t *testing.T) {
	nodes := []*metronome{{}, {}, {}}
	s, err := sim.New(sim.Config{Drift: []float64{0.25, -0.2}}, nodes)
	must(t, err)
	must(t, s.Run(t.Context(), 100*time.Second+ms, nil))
	for i, want := range []int{125, 80, 100} {
		ticks := nodes[i].ticks
		if len(ticks) != want || (ticks[want-1]-time.Duration(want)*time.Second).Abs() > time.Microsecond {
			t.Errorf("node %d ticked %d times, last at %v; want %d", i, len(ticks), ticks[len(ticks)-1], want)
		}
	}
}

func TestARestartStopsTimersAndARequestIsAnsweredAtOnce(t *testing.T) {
	node := &metronome{}
	s, err := sim.New(sim.Config{Network: sim.Network{Loss: 1}}, []*metronome{node})
	must(t, err)
	scripted(t, s, time.Minute, sim.Step{Kind: sim.Restart, At: 2500 * ms})
	must(t, s.Submit(0, 0, 7))
	if node.starts != 2 || len(node.ticks) != 2 || !slices.Equal(s.Replies(), []int{8}) || s.Backlog() != 0 {
		t.Errorf("%+v replied %v", node, s.Replies())
	}
}

func TestAStableNetworkDeliversEverythingOnceAndInTime(t *testing.T) {
	config := unreliable
	config.Network.StabilizationTime = time.Second
	kinds := map[bool]map[sim.Kind]int{false: {}, true: {}}
	for _, event := range scripted(t, chat(t, config, 4, chatter{}), 2*time.Second, sim.Split([]sim.NodeID{0})) {
		kinds[event.At >= time.Second][event.Kind]++
		if event.Kind == sim.Deliver && event.At > max(event.Packet.SentAt, time.Second)+10*ms {
			t.Fatalf("late: %+v", event)
		}
	}
	before, after := kinds[false], kinds[true]
	if before[sim.Drop] == 0 || before[sim.Duplicate] == 0 || after[sim.Drop]+after[sim.Duplicate] > 0 || after[sim.Heal] != 1 {
		t.Errorf("before stabilisation %v, after it %v", before, after)
	}
}

var everyFault = []sim.Step{
	{Kind: sim.Cut, At: 20 * ms, Node: 1, Peer: 2},
	{Kind: sim.Pause, At: 40 * ms},
	{Kind: sim.Submit, At: 50 * ms, Node: 3},
	{Kind: sim.Crash, At: 60 * ms, Node: 3},
	{Kind: sim.Partition, At: 80 * ms, Groups: &sim.Groups{{1}}},
	{Kind: sim.Resume, At: 100 * ms},
	{Kind: sim.Restart, At: 120 * ms, Node: 3},
}

func TestATraceWithEveryFaultReplaysOnAnyNetwork(t *testing.T) {
	want := scripted(t, chat(t, unreliable, 4, chatter{}), time.Second, everyFault...)
	s := chat(t, sim.Config{}, 4, chatter{})
	var got sim.Trace[int]
	s.Reset(1)
	s.Record(&got)
	for _, event := range want {
		move := event.Move()
		must(t, s.Take(&move))
	}
	if !reflect.DeepEqual(got, want) {
		t.Error("the replay differs from the run")
	}
}

func TestFaultsDoNotAllocate(t *testing.T) {
	s := chat(t, unreliable, 4, chatter{})
	move := new(sim.Move[int])
	allocations := testing.AllocsPerRun(5, func() {
		s.Reset(1)
		for _, move.Step = range everyFault {
			must(t, s.Run(t.Context(), move.At, nil))
			must(t, s.Take(move))
		}
		must(t, s.Run(t.Context(), time.Second, nil))
	})
	if allocations != 0 {
		t.Errorf("%v allocations per run", allocations)
	}
}

func TestImpossibleFaultsAndSettingsAreRefused(t *testing.T) {
	s := chat(t, sim.Config{Network: sim.Network{Delay: sim.Fixed(time.Hour)}}, 3, chatter{})
	scripted(t, s, 100*ms, sim.Step{Kind: sim.Pause, Node: 2}, sim.Split([]sim.NodeID{0}))
	packets := s.InFlight()
	across := packets[slices.IndexFunc(packets, func(p sim.Packet[int]) bool { return p.From == 0 && p.To == 1 })]
	for _, step := range []sim.Step{
		across.Step(sim.Deliver), {Kind: sim.Submit}, {Kind: sim.Resume}, {Kind: sim.Duplicate}, {Kind: 99},
		{Kind: sim.Pause, Node: 2}, {Kind: sim.Start, Node: 2}, {Kind: sim.Timeout, Node: 2, Timer: 3},
		{Kind: sim.Cut}, {Kind: sim.Cut, Peer: 3}, {Kind: sim.Partition}, sim.Split([]sim.NodeID{3}), sim.Split([]sim.NodeID{1}, []sim.NodeID{1}),
	} {
		if err := s.Apply(step); !errors.Is(err, sim.ErrImpossible) {
			t.Errorf("%+v: got %v", step, err)
		}
	}
	for _, config := range []sim.Config{
		{Drift: []float64{-1}}, {Drift: []float64{math.NaN()}}, {Drift: []float64{0, 0}},
		{Network: sim.Network{Duplication: 2}}, {Network: sim.Network{Reordering: 0.5}},
	} {
		if _, err := sim.New(config, []*chatter{{}}); err == nil {
			t.Errorf("accepted %+v", config)
		}
	}
}

func TestAPostponedMessageArrivesLateAndOnlyOnce(t *testing.T) {
	s := chat(t, sim.Config{Network: sim.Network{Delay: sim.Fixed(20 * ms)}}, 2, chatter{})
	must(t, s.Run(t.Context(), 15*ms, nil))
	packet := s.InFlight()[0]
	if !s.Postpone(packet.To, packet.ID, 90*ms) || s.Postpone(packet.To, sim.MessageID{}, 90*ms) {
		t.Fatal("Postpone is wrong about what is in flight")
	}
	var arrivals []time.Duration
	must(t, s.Run(t.Context(), time.Second, func(step sim.Step) bool {
		if step.Node == packet.To && step.Message == packet.ID {
			arrivals = append(arrivals, step.At)
		}
		return true
	}))
	if !slices.Equal(arrivals, []time.Duration{90 * ms}) {
		t.Errorf("it arrived at %v", arrivals)
	}
}

func TestAMessageThatIsNeverDueOutlastsAPause(t *testing.T) {
	s := chat(t, sim.Config{Network: sim.Network{Delay: sim.Fixed(sim.Forever)}}, 1, chatter{})
	must(t, s.Run(t.Context(), 9*ms, nil))
	want := s.InFlight()
	for _, kind := range []sim.Kind{sim.Pause, sim.Resume} {
		must(t, s.Apply(sim.Step{Kind: kind}))
		if got := s.InFlight(); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("after a %v, in flight are %v; want %v", kind, got, want)
		}
	}
}
