package phi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/dsx/exercises/phi"
	"example.com/dsx/internal/input"
	accrual "example.com/dsx/pkg/phi"
)

// tuned is the Config of a sweep with the model's defaults, but for the flags in given.
func tuned(tb testing.TB, cfg phi.Config, model accrual.Model, given ...string) phi.Config {
	tb.Helper()
	cfg.Model = model
	if err := cfg.ApplyDefaults(func(flag string) bool { return flag == "detector" || slices.Contains(given, flag) }); err != nil {
		tb.Fatal(err)
	}
	return cfg
}

// beats is a heartbeat each second for that long, but for those that are lost.
func beats(seconds int, lost func(second int) bool) input.Source {
	var text strings.Builder
	for second := range seconds {
		if !lost(second) {
			fmt.Fprintf(&text, "%d.%03d\n", second, 1-min(second, 1)) // the first is 1 ms late, which shows that none is rounded
		}
	}
	return input.String("beats", text.String())
}

func TestEachRowOfASweepIsAReplayAtThatThreshold(t *testing.T) {
	file := withFile(input.Path("../../testdata/heartbeats.csv", nil))
	file.Reading.Unit = ms
	for _, model := range []accrual.Model{accrual.Normal, accrual.Akka, accrual.Cassandra} {
		cfg := tuned(t, file, model)
		cfg.Pause = 0 // so that Akka leaves out different gaps at different thresholds
		for _, candidate := range run(t, cfg).Sweep.Thresholds {
			cfg.Tune, cfg.Threshold = false, candidate.Threshold
			if want := run(t, cfg).Comparisons[0].Phi; candidate.Quality != want {
				t.Errorf("model %d: got %+v, want %+v", model, candidate, want)
			}
		}
	}
}

func TestTheRecommendationIsTheQuickestSettingThatOutlastsTheGaps(t *testing.T) {
	// Gaps of 15 s, 12 an hour. Cassandra waits 2.303 s for each unit of threshold.
	cfg := tuned(t, withFile(beats(3700, func(second int) bool { return second%300 >= 286 })), accrual.Cassandra)
	cfg.MaxFalsePerHour = 4
	sweep := run(t, cfg).Sweep
	if sweep.BestThreshold.Threshold != 7 || sweep.BestTimeout.Timeout != 15100*ms {
		t.Errorf("got %+v and %+v", sweep.BestThreshold, sweep.BestTimeout)
	}
	if c := sweep.Timeouts[2]; c.Timeout != 1500*ms || c.Mistakes != 12 || c.MistakeDuration() != 13500*ms {
		t.Errorf("got %+v", c)
	}
}

func TestAFaultlessLogProvesARateOnlyAfterThreeOverThatRate(t *testing.T) {
	for length, enough := range map[time.Duration]bool{17 * time.Minute: false, 19 * time.Minute: true} {
		cfg := tuned(t, withFile(beats(int(length.Seconds()), func(int) bool { return false })), accrual.Akka)
		cfg.MaxFalsePerHour = 10
		if sweep := run(t, cfg).Sweep; (sweep.BestThreshold != nil) != enough || (sweep.BestTimeout != nil) != enough {
			t.Errorf("%v: got %+v and %+v", length, sweep.BestThreshold, sweep.BestTimeout)
		}
	}
}

func TestAGivenFlagStandsEvenAtAnotherModelsDefault(t *testing.T) {
	if cfg := tuned(t, phi.DefaultConfig(), accrual.Akka, "window"); cfg.Window != 100 || cfg.MinStdDev != 100*ms || cfg.Pause != 3*time.Second {
		t.Errorf("got %+v", cfg)
	}
}

func BenchmarkSweepOfAMillionHeartbeats(b *testing.B) {
	cfg := tuned(b, withFile(beats(1_000_000, func(second int) bool { return second%997 == 0 })), accrual.Akka)
	for b.Loop() {
		run(b, cfg)
	}
}
