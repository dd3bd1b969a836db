package generals_test

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"testing"

	"example.com/dsx/pkg/generals"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

// attackers plays a plan, losing the messages whose bits are set.
func attackers(t *testing.T, plan generals.Plan, lost uint) (a, b bool) {
	t.Helper()
	pair, err := generals.NewCluster(2, plan)
	if err != nil {
		t.Fatal(err)
	}
	s, err := sim.New(sim.Config{}, pair)
	if err != nil {
		t.Fatal(err)
	}
	for step, ok := s.Next(); ok; step, ok = s.Next() {
		if step.Kind == sim.Deliver {
			packet := s.InFlight()[0]
			if step = packet.Step(sim.Deliver); lost>>(packet.Body-1)&1 == 1 {
				step.Kind = sim.Drop
			}
		}
		if err := s.Apply(step); err != nil {
			t.Fatal(err)
		}
	}
	return pair[0].Attacks, pair[1].Attacks
}

func TestChancesAgreeWithEveryPatternOfLoss(t *testing.T) {
	const loss = 0.3
	for i := range 14 {
		plan := generals.Plan{Messages: 1 + i/2, Acknowledge: i%2 == 0}
		var alone, both float64
		for lost := range uint(1) << plan.Messages {
			k := bits.OnesCount(lost)
			chance := math.Pow(loss, float64(k)) * math.Pow(1-loss, float64(plan.Messages-k))
			if a, b := attackers(t, plan, lost); a != b {
				alone += chance
			} else if a {
				both += chance
			}
		}
		if a, b := plan.Chances(loss); alone == 0 || math.Abs(a-alone)+math.Abs(b-both) > 1e-12 {
			t.Errorf("%+v: got %v, %v; want %v, %v", plan, a, b, alone, both)
		}
	}
}

// naiveOral is OM(m) word for word, with a map per call.
func naiveOral(m, commander int, lieutenants []int, order generals.Order, send generals.Transport) map[int]generals.Order {
	got, attack := map[int]generals.Order{}, map[int]int{}
	for _, l := range lieutenants {
		got[l] = max(send(commander, l, order).Order, generals.Retreat)
	}
	if m == 0 {
		return got
	}
	for i, l := range lieutenants {
		told := naiveOral(m-1, l, slices.Delete(slices.Clone(lieutenants), i, i+1), got[l], send)
		told[l] = got[l]
		for to, order := range told {
			attack[to] += int(order - generals.Retreat)
		}
	}
	for _, l := range lieutenants {
		if got[l] = generals.Retreat; 2*attack[l] > len(lieutenants) {
			got[l] = generals.Attack
		}
	}
	return got
}

func TestOralAgreesWithTheDefinition(t *testing.T) {
	for seed := range uint64(240) {
		n, m, sent := 2+int(seed%6), int(seed/6%4), 0
		transport := func() generals.Transport {
			r := random.New(seed)
			return func(_, _ int, order generals.Order) generals.Delivery {
				if sent++; r.IntN(3) == 0 {
					order = generals.Order(r.IntN(3))
				}
				return generals.Delivery{Order: order}
			}
		}
		oral := generals.Oral{Traitors: m}
		got := oral.Decide(n, generals.Attack, transport())
		if float64(sent) != oral.Messages(n) {
			t.Errorf("n %d, m %d: %d messages, predicted %v", n, m, sent, oral.Messages(n))
		}
		for l, want := range naiveOral(m, 0, []int{1, 2, 3, 4, 5, 6}[:n-1], generals.Attack, transport()) {
			if got[l] != want {
				t.Fatalf("seed %d: lieutenant %d decides %v, want %v", seed, l, got[l], want)
			}
		}
	}
}

func TestNoMessagesOrNoGeneralsDecideNothing(t *testing.T) {
	s, err := sim.New(sim.Config{}, []*generals.General{{}, {}})
	if alone, _ := (generals.Plan{}).Chances(0.5); err != nil || s.Run(t.Context(), sim.Forever, nil) == nil || !math.IsNaN(alone) {
		t.Errorf("the zero Plan was accepted (%v)", err)
	}
	for _, protocol := range []generals.Protocol{generals.Oral{}, generals.Relay{}} {
		for n := range 2 {
			if got := protocol.Decide(n, generals.Attack, nil); len(got) != n {
				t.Errorf("%T: %d generals decide %v", protocol, n, got)
			}
		}
	}
}

func ExampleOral() {
	const traitor = 2
	lie := func(from, _ int, order generals.Order) generals.Delivery {
		if from == traitor {
			order = generals.Retreat
		}
		return generals.Delivery{Order: order}
	}
	for _, n := range []int{3, 4} {
		decisions := generals.Oral{Traitors: 1}.Decide(n, generals.Attack, lie)
		fmt.Println(n, "generals: lieutenant 1 decides", decisions[1], generals.Agreed(decisions, traitor))
	}
	// Output:
	// 3 generals: lieutenant 1 decides retreat false
	// 4 generals: lieutenant 1 decides attack true
}

func ExamplePlan_Chances() {
	fmt.Println(generals.Plan{Messages: 3, Acknowledge: true}.Chances(0.5))
	// Output: 0.125 0.125
}

func TestAClusterNeedsTwoGeneralsAndAMessage(t *testing.T) {
	for size, plan := range map[int]generals.Plan{2: {}, 3: {Messages: 1}} {
		if _, err := generals.NewCluster(size, plan); err == nil {
			t.Errorf("%d generals with %+v were accepted", size, plan)
		}
	}
}
