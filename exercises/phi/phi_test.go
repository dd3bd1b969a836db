package phi_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat/distuv"
	"pgregory.net/rapid"

	"example.com/dsx/exercises/phi"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/random"
)

const ms = time.Millisecond

// run also renders the report, which is lazy.
func run(tb testing.TB, cfg phi.Config) phi.Result {
	tb.Helper()
	result, err := phi.Run(tb.Context(), cfg)
	if err != nil {
		tb.Fatal(err)
	}
	format, err := report.ChooseFormat("table", "")
	if err == nil {
		err = format.Write(io.Discard, result.Report(), report.Options{})
	}
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func withFile(file input.Source) phi.Config {
	cfg := phi.DefaultConfig()
	cfg.File = file
	return cfg
}

func checkRate(t *testing.T, name string, hits, trials int, want float64) {
	t.Helper()
	if got := float64(hits) / float64(trials); math.Abs(got-want) > 4*math.Sqrt(want*(1-want)/float64(trials)) {
		t.Errorf("%s: rate %v, want %v within 4 standard errors", name, got, want)
	}
}

func TestDetectionTimesAndMistakesFollowTheNormalModel(t *testing.T) {
	result := run(t, phi.DefaultConfig())
	for _, c := range result.Comparisons[:2] {
		want := 1 + 5.612*c.Network.Jitter.Seconds()
		if got := c.Phi.DetectionTime().Seconds(); math.Abs(got/want-1) > 0.01 || c.Phi.Mistakes > 0 {
			t.Errorf("%s: phi waits %v s, want %v, and errs %d times", c.Network.Name, got, want, c.Phi.Mistakes)
		}
	}
	tuned := result.Comparisons[1].Fixed[0]
	checkRate(t, "a calm timeout under jitter", tuned.Mistakes, tuned.Intervals, distuv.Normal{Mu: 1, Sigma: 0.2}.Survival(result.Timeouts[0].Seconds()))
}

func TestOnNormalIntervalsPhiErrsAsOftenAsItsThresholdSays(t *testing.T) {
	cfg := phi.DefaultConfig()
	cfg.Threshold, cfg.Window = 2, 10_000
	baseline := run(t, cfg).Comparisons[0].Phi
	checkRate(t, "phi > 2", baseline.Mistakes, baseline.Intervals, 0.01)
}

func TestEveryLossTripsATimeoutShorterThanTwoIntervals(t *testing.T) {
	cfg := phi.DefaultConfig()
	cfg.Loss, cfg.Jitter = 0.002, 0
	result := run(t, cfg)
	if result.Timeouts[0] >= 2*time.Second {
		t.Fatalf("the first timeout is %v", result.Timeouts[0])
	}
	checkRate(t, "loss", result.Comparisons[0].Fixed[0].Mistakes, cfg.Trials, cfg.Loss)
}

func TestAStoppedNodeIsSuspectedWhateverTheSettings(t *testing.T) {
	testkit.Check(t, func(rt *rapid.T) {
		durations := rapid.SampledFrom([]time.Duration{time.Microsecond, ms, time.Second, time.Hour})
		stop := run(t, phi.Config{
			Window: rapid.IntRange(1, 20).Draw(rt, "window"), Trials: 5,
			Threshold: rapid.SampledFrom([]float64{1e-9, 0.2, 0.30103, 8, 1000}).Draw(rt, "threshold"),
			MinStdDev: durations.Draw(rt, "floor"), Interval: durations.Draw(rt, "interval"),
			Jitter: durations.Draw(rt, "jitter") - time.Microsecond, Loss: rapid.Float64Range(0, 0.9).Draw(rt, "loss"),
		}).Stop
		previous := stop.Growth[0]
		for _, point := range stop.Growth {
			if !(point.Phi >= previous.Phi) || math.IsInf(point.Phi, 0) || point.Suspected != (point.Silence > stop.Detection) {
				rt.Fatalf("%+v follows %+v, with detection at %v", point, previous, stop.Detection)
			}
			previous = point
		}
		if !previous.Suspected || len(stop.Growth) > 22 {
			rt.Fatalf("the table is %+v", stop.Growth)
		}
	})
}

func TestARecordedPingGivesItsKnownMoments(t *testing.T) {
	result := run(t, withFile(input.Path("../../testdata/ping-loopback.txt", nil)))
	got := result.Stop.Estimate
	if result.Heartbeats != 60 || got.Mean.Round(time.Microsecond) != 206174*time.Microsecond || got.StdDev.Round(time.Microsecond) != 3189*time.Microsecond {
		t.Errorf("got %d heartbeats and %+v", result.Heartbeats, got)
	}
}

func TestAReplayFindsTheGapAndForgetsItOutsideTheWindow(t *testing.T) {
	var text strings.Builder
	for second := range 132 {
		if second != 30 {
			fmt.Fprintln(&text, second)
		}
	}
	result := run(t, withFile(input.String("beats", text.String())))
	var m []phi.Mistake
	for mistake, err := range result.Mistakes {
		if err != nil {
			t.Fatal(err)
		}
		m = append(m, mistake)
	}
	if len(m) != 1 || m[0].End.Line != 31 || m[0].Gap != 2*time.Second || result.Comparisons[0].Phi.Mistakes != 1 {
		t.Errorf("got %+v", m)
	}
	if got := result.Stop.Estimate; got.Intervals != 100 || got.Mean != time.Second || got.StdDev != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestACancelledRunStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, cfg := range []phi.Config{phi.DefaultConfig(), withFile(input.String("beats", "1\n2\n"))} {
		if _, err := phi.Run(ctx, cfg); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkDefault(b *testing.B) {
	for b.Loop() {
		run(b, phi.DefaultConfig())
	}
}

func BenchmarkMillionHeartbeats(b *testing.B) {
	seconds := func(at time.Time) string { return fmt.Sprintf("%d.%06d", at.Unix(), at.Nanosecond()/1000) }
	for _, format := range []struct {
		name string
		line func(time.Time) string
	}{
		{"list", seconds},
		{"csv", func(at time.Time) string { return "db-1," + at.UTC().Format(time.RFC3339Nano) + ",ok" }},
		{"ping", func(at time.Time) string {
			return "[" + seconds(at) + "] 64 bytes from 192.0.2.1: icmp_seq=1 ttl=64 time=0.054 ms"
		}},
	} {
		b.Run(format.name, func(b *testing.B) {
			var text strings.Builder
			at, rng := time.Unix(1772366400, 0), random.New(1)
			for range 1_000_000 {
				at = at.Add(900*ms + time.Duration(rng.Int64N(int64(200*ms))))
				text.WriteString(format.line(at) + "\n")
			}
			b.ReportAllocs()
			for b.Loop() {
				run(b, withFile(input.String("beats", text.String())))
			}
		})
	}
}
