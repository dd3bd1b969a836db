package gossip_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/dsx/pkg/gossip"
)

var modes = []gossip.Mode{gossip.Push, gossip.Pull, gossip.PushPull}

func Example() {
	rumour, err := gossip.New(gossip.Config{Mode: gossip.PushPull, Nodes: 1000, Fanout: 1})
	if err != nil {
		panic(err)
	}
	rounds := 0
	for ; !rumour.Done(); rounds++ {
		rumour.Round()
	}
	fmt.Println(rumour.Informed(), "nodes know after", rounds, "rounds")
	// Output: 1000 nodes know after 9 rounds
}

func means(tb testing.TB, cfg gossip.Config, trials int) (rounds, messages float64) {
	tb.Helper()
	rumour, err := gossip.New(cfg)
	if err != nil {
		tb.Fatal(err)
	}
	for trial := range trials {
		for rumour.Reset(uint64(trial)); !rumour.Done(); rounds++ {
			rumour.Round()
		}
		messages += float64(rumour.Messages())
	}
	return rounds / float64(trials), messages / float64(trials)
}

func near(t *testing.T, what string, cfg gossip.Config, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*want) {
		t.Errorf("%+v: %s = %.3f, want %.3f within %g%%", cfg, what, got, want, 100*tolerance)
	}
}

// The figures come from a separate simulation of the same model.
func TestMeanRoundsAreWithinThreePercentOfTheReference(t *testing.T) {
	for _, c := range []struct {
		nodes, trials int
		rounds        [3]float64
	}{
		{16, 3000, [3]float64{7.43, 6.16, 4.16}},
		{100, 1000, [3]float64{12.30, 9.78, 6.53}},
		{1000, 200, [3]float64{18.01, 13.80, 9.15}},
		{10000, 60, [3]float64{23.71, 17.48, 11.60}},
	} {
		for i, mode := range modes {
			cfg := gossip.Config{Mode: mode, Nodes: c.nodes, Fanout: 1}
			rounds, _ := means(t, cfg, c.trials)
			near(t, "rounds", cfg, rounds, c.rounds[i], 0.03)
		}
	}
}

// byNode plays one rumour with a table of who knows, and peers drawn by name.
func byNode(cfg gossip.Config, rng *rand.Rand) (rounds, messages float64) {
	send := func() bool { messages++; return rng.Float64() >= cfg.Loss }
	knows := make([]bool, cfg.Nodes)
	for knows[0] = true; slices.Contains(knows, false); rounds++ {
		knew := slices.Clone(knows)
		for caller := range knew {
			for _, steps := range rng.Perm(cfg.Nodes - 1)[:cfg.Fanout] {
				peer := (caller + 1 + steps) % cfg.Nodes
				if knew[caller] && cfg.Mode&gossip.Push != 0 && send() {
					knows[peer] = true
				} else if !knew[caller] && cfg.Mode&gossip.Pull != 0 && send() && knew[peer] && send() {
					knows[caller] = true
				}
			}
		}
	}
	return rounds, messages
}

func TestCountsAgreeWithATableOfNodes(t *testing.T) {
	const trials = 10_000
	rng := rand.New(rand.NewPCG(3, 4))
	for _, mode := range modes {
		for _, cfg := range []gossip.Config{{Nodes: 5, Fanout: 3, Loss: 0.4}, {Nodes: 7, Fanout: 2}} {
			cfg.Mode = mode
			var wantRounds, wantMessages float64
			for range trials {
				rounds, messages := byNode(cfg, rng)
				wantRounds, wantMessages = wantRounds+rounds/trials, wantMessages+messages/trials
			}
			rounds, messages := means(t, cfg, 3*trials)
			near(t, "rounds", cfg, rounds, wantRounds, 0.015)
			near(t, "messages", cfg, messages, wantMessages, 0.015)
		}
	}
}

func TestTwoNodesWaitAGeometricTimeUnderLoss(t *testing.T) {
	const q = 0.6
	success := []float64{q, q * q, 1 - (1-q)*(1-q*q)}
	perRound := []float64{1, 1 + q, 2 + q}
	for i, mode := range modes {
		cfg := gossip.Config{Mode: mode, Nodes: 2, Fanout: 1, Loss: 1 - q}
		rounds, messages := means(t, cfg, 20000)
		near(t, "rounds", cfg, rounds, 1/success[i], 0.02)
		near(t, "messages", cfg, messages, perRound[i]/success[i], 0.02)
		near(t, "predicted first-order rounds", cfg, gossip.Predict(cfg).Rounds, 1/success[i], 0.25)
	}
}

func TestCallingEveryPeerTakesOneRound(t *testing.T) {
	for _, nodes := range []int{2, 3, 63, 64, 65, 129} {
		others := float64(nodes - 1)
		asks := others*others + others // every request, and the source's replies
		for i, want := range []float64{others, asks, others + asks} {
			cfg := gossip.Config{Mode: modes[i], Nodes: nodes, Fanout: nodes - 1}
			rounds, messages := means(t, cfg, 3)
			near(t, "rounds", cfg, rounds, 1, 0)
			near(t, "messages", cfg, messages, want, 0)
		}
	}
}

func TestPredictionFollowsFanoutAndLoss(t *testing.T) {
	for _, mode := range modes {
		for _, cfg := range []gossip.Config{{Fanout: 1}, {Fanout: 3}, {Fanout: 2, Loss: 0.3}} {
			cfg.Mode, cfg.Nodes = mode, 1000
			rounds, messages := means(t, cfg, 100)
			predicted := gossip.Predict(cfg)
			near(t, "predicted rounds", cfg, predicted.Rounds, rounds, 0.07)
			near(t, "predicted messages", cfg, predicted.Messages, messages, 0.08)
		}
	}
}

func TestLeadingTermsForAThousandNodes(t *testing.T) {
	for i, want := range []float64{16.87, 12.75, 9.08} {
		near(t, "leading terms", gossip.Config{Mode: modes[i]}, modes[i].LeadingTerms(1000), want, 0.001)
	}
}

func TestImpossibleConfigsAreRefused(t *testing.T) {
	for _, cfg := range []gossip.Config{
		{Nodes: 5, Fanout: 1},
		{Mode: gossip.Push, Nodes: 5},
		{Mode: gossip.Push, Nodes: 5, Fanout: 5},
		{Mode: gossip.Push, Nodes: 5, Fanout: 1, Loss: 1},
		{Mode: gossip.Push, Nodes: 5, Fanout: 1, Loss: math.NaN()},
	} {
		if _, err := gossip.New(cfg); err == nil || !math.IsNaN(gossip.Predict(cfg).Rounds) {
			t.Errorf("%+v was accepted", cfg)
		}
	}
}
