package election

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/dsx/internal/format/latency"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
)

// onNetwork is three nodes that never pause, on the given round trips in ms.
func onNetwork(roundTrips string, trials int) TuneConfig {
	cfg := DefaultTuneConfig()
	cfg.Latency.Source, cfg.Latency.Unit = input.String("rtt.txt", roundTrips), time.Millisecond
	cfg.Nodes, cfg.Trials, cfg.Pause = 3, trials, &input.Range{}
	return cfg
}

func mustTune(t *testing.T, cfg TuneConfig) Tuning {
	t.Helper()
	tuning, err := Tune(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return tuning
}

func atEtcdDefaults(t *testing.T, cfg TuneConfig) Candidate {
	t.Helper()
	cfg.Timeout = new(span(1000, 1000))
	return mustTune(t, cfg).Candidates[0]
}

// On an instant network, the crash falls u ticks after a heartbeat, and follower
// i times out k[i]-1+phase[i] ticks after it. The first to do so wins, unless it
// drew 10 and the other has yet to count 10 ticks.
func TestFailoverAgreesWithCountingTicks(t *testing.T) {
	const grid = 20
	var total, count float64
	for i := range 10 * grid {
		for j := range 10 * grid {
			a, b := 9+(float64(i)+0.25)/grid, 9+(float64(j)+0.75)/grid
			first, second := min(a, b), max(a, b)
			if first < 10 && first-9 < second-math.Floor(second) {
				first = min(second, first+10)
			}
			total, count = total+first-0.5, count+1
		}
	}
	var mean float64
	times := atEtcdDefaults(t, onNetwork("0.001", 2000)).FailoverMs.Quantiles(2000)
	for _, ms := range times {
		mean += ms / float64(len(times))
	}
	if want := 100 * total / count; math.Abs(mean-want) > 20 { // 4 standard errors
		t.Errorf("mean failover = %.0f ms, want %.0f", mean, want)
	}
}

// The medians are of 8,000 crashes of go.etcd.io/raft/v3 v3.6.0 in virtual time, on the same networks.
func TestFailoverOnLossyNetworksMatchesEtcdsRaft(t *testing.T) {
	for _, c := range []struct {
		nodes        int
		roundTrip    string
		loss, wantMs float64
	}{{3, "80", 0.1, 1688}, {5, "200", 0.2, 2181}} {
		cfg := onNetwork(c.roundTrip, 500)
		cfg.Nodes, cfg.Loss = c.nodes, &c.loss
		times := atEtcdDefaults(t, cfg).FailoverMs
		if got := times.Quantile(0.5); math.Abs(got-c.wantMs) > 2*times.QuantileMargin(0.5) {
			t.Errorf("%+v: p50 = %.0f ms", c, got)
		}
	}
}

func TestPausesCauseThePredictedElections(t *testing.T) {
	for _, c := range []struct {
		nodes     int
		roundTrip string
		pause     input.Range
	}{{3, "1", span(1000, 1000)}, {5, "1", span(500, 1500)}, {3, "80", span(1300, 1300)}, {3, "1", span(790, 790)}, {3, "1", span(2000, 2000)}} {
		cfg := onNetwork(c.roundTrip, 300)
		cfg.Nodes, cfg.Pause, cfg.PauseEvery = c.nodes, &c.pause, new(time.Hour)
		d := atEtcdDefaults(t, cfg).Pauses
		if slack := d.High - d.Low; math.Abs(d.Measured-d.Predicted) > slack {
			t.Errorf("%+v: %+v", c, d)
		}
	}
}

func TestHeavyLossCausesThePredictedElections(t *testing.T) {
	for _, nodes := range []int{3, 5} {
		world := TuneConfig{Nodes: nodes, Loss: new(0.6)}.on(latency.Sample{RoundTrips: []time.Duration{time.Millisecond, 30 * time.Millisecond}})
		setting := Setting{Timeout: time.Second, Heartbeat: 100 * time.Millisecond}
		got, err := world.measure(t.Context(), []series{{setting: setting, kind: idleRuns, trials: 200, stepsPerTrial: 2000}}, nil)
		if d := got.Network; err != nil || d.Seen < 100 || math.Abs(d.Measured/d.Predicted-1) > 0.3 {
			t.Errorf("%d nodes: %+v, %v", nodes, d, err)
		}
	}
}

func TestPoissonIntervalsMatchTheTables(t *testing.T) {
	for _, want := range []Daily{{Seen: 0, High: 2.996}, {Seen: 1, Low: 0.0253, High: 5.572}, {Seen: 10, Low: 4.795, High: 18.39}} {
		got := Daily{Seen: want.Seen}
		if got.fromCount(1); math.Abs(got.Low-want.Low) > 0.001 || math.Abs(got.High-want.High) > 0.001 {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestEtcdAcceptsEverySettingTriedAsItStands(t *testing.T) {
	for roundTrip := time.Microsecond; roundTrip < time.Minute; roundTrip += roundTrip / 4 {
		for _, ms := range ladderMs {
			s := TuneConfig{}.setting(ms*time.Millisecond, roundTrip)
			if s.Timeout < 5*s.Heartbeat || s.Timeout > 50*time.Second || s.Timeout%s.Heartbeat != 0 || s.Heartbeat%time.Millisecond != 0 {
				t.Fatalf("round trip %v: %v", roundTrip, s)
			}
		}
	}
}

func TestRecommendationOutlastsPausesAndTenRoundTrips(t *testing.T) {
	for _, c := range []struct {
		roundTrip string
		pause     input.Range
		want      time.Duration // 0 for none
	}{{"1", span(0, 0), 100}, {"1", span(800, 800), 1000}, {"130", span(0, 0), 1500}, {"6000", span(0, 0), 0}, {"1", span(60_000, 60_000), 0}} {
		cfg := onNetwork(c.roundTrip, 5)
		cfg.Pause = &c.pause
		if best, found := mustTune(t, cfg).Recommended(); best.Timeout != c.want*time.Millisecond || found != (c.want > 0) {
			t.Errorf("%+v: recommended %v", c, best.Setting)
		}
	}
}

func TestWithoutPausesNothingBelowEtcdsDefaultIsRecommended(t *testing.T) {
	for name, c := range map[string]struct {
		roundTrip          string
		timeout, heartbeat int64         // in ms; 0 if not given
		want               time.Duration // 0 for none
	}{
		"loopback":                {roundTrip: "0.03", want: 1000},
		"a LAN":                   {roundTrip: "1", want: 1000},
		"a slow network":          {roundTrip: "130", want: 1500},
		"a short heartbeat":       {roundTrip: "1", heartbeat: 10, want: 1000},
		"six ticks last 900 ms":   {roundTrip: "1", heartbeat: 150, want: 1500},
		"a short timeout, given":  {roundTrip: "1", timeout: 300},
		"a longer timeout, given": {roundTrip: "1", timeout: 1200, want: 1200},
	} {
		cfg := onNetwork(c.roundTrip, 5)
		cfg.Pause = nil
		if timeout := time.Duration(c.timeout) * time.Millisecond; timeout > 0 {
			cfg.Timeout = &input.Range{Min: timeout, Max: timeout}
		}
		if c.heartbeat > 0 {
			cfg.Heartbeat = new(time.Duration(c.heartbeat) * time.Millisecond)
		}
		tuning := mustTune(t, cfg)
		if best, _ := tuning.Recommended(); best.Timeout != c.want*time.Millisecond {
			t.Errorf("%s: recommended %v", name, best.Setting)
		}
		for _, candidate := range tuning.Candidates {
			if candidate.PausesTried > 0 || candidate.Pauses != (Daily{}) {
				t.Errorf("%s: pauses are counted at %v", name, candidate.Setting)
			}
		}
	}
}

func TestAdviceWithoutARateOfPausesHoldsAtAnyRate(t *testing.T) {
	cfg := onNetwork("1", 25)
	cfg.Pause = new(span(0, 1050))
	unknown, _ := mustTune(t, cfg).Recommended()
	for every, want := range map[time.Duration]time.Duration{2 * time.Second: 1500, day: 1000, 365 * day: 100} {
		cfg.PauseEvery = &every
		if best, _ := mustTune(t, cfg).Recommended(); best.Timeout != want*time.Millisecond || best.Timeout > unknown.Timeout {
			t.Errorf("a pause every %v: recommended %v, and %v without a rate", every, best.Timeout, unknown.Timeout)
		}
	}
}

// pings is ten minutes of Linux's ping. trip gives each round trip in ms, or 0 for a loss.
func pings(trip func(request int) int) string {
	var text strings.Builder
	for request := 1; request <= 600; request++ {
		if ms := trip(request); ms > 0 {
			fmt.Fprintf(&text, "64 bytes from 192.0.2.1: icmp_seq=%d ttl=62 time=%d ms\n", request, ms)
		}
	}
	return text.String()
}

func TestRecommendationOutlastsTheSilencesOfTheFile(t *testing.T) {
	for name, c := range map[string]struct {
		unusual map[int]int
		want    time.Duration
	}{
		"scattered losses": {map[int]int{50: 0, 200: 0, 400: 0}, 100},
		"an outage":        {map[int]int{50: 0, 51: 0, 52: 0}, 5000},
		"a stall":          {map[int]int{50: 2400, 51: 1400, 52: 400}, 3000},
	} {
		cfg := onNetwork(pings(func(request int) int {
			if ms, found := c.unusual[request]; found {
				return ms
			}
			return 1
		}), 1)
		if best, _ := mustTune(t, cfg).Recommended(); best.Timeout != c.want*time.Millisecond {
			t.Errorf("%s: recommended %v", name, best.Setting)
		}
	}
}

func TestPingLossIsSharedBetweenTwoMessages(t *testing.T) {
	sample := latency.Sample{RoundTrips: []time.Duration{time.Millisecond}, Sent: 100, Lost: 19}
	if got := (TuneConfig{}).on(sample).Loss; math.Abs(got-0.1) > 1e-12 {
		t.Errorf("loss = %v, want 0.1", got)
	}
	if got := (TuneConfig{Loss: new(0.0)}).on(sample).Loss; got != 0 {
		t.Errorf("--loss 0 gave %v", got)
	}
}

func TestTuningIsTheSameOnAnyNumberOfCores(t *testing.T) {
	cfg := onNetwork("1\n5\n40", 300)
	cfg.Pause, cfg.Loss = new(span(500, 1500)), new(0.3)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := atEtcdDefaults(t, cfg)
	runtime.GOMAXPROCS(4)
	if !reflect.DeepEqual(alone, atEtcdDefaults(t, cfg)) {
		t.Error("the results differ")
	}
}

func TestTuningReportsAViolationOfElectionSafety(t *testing.T) {
	tuning := mustTune(t, onNetwork("1", 1))
	tuning.Candidates[1].count(crashes, ending{violation: errors.New("two winners")})
	if check := tuning.Report().Checks[0]; check.Verdict != report.Fails || !strings.Contains(check.Detail, "two winners") {
		t.Errorf("check = %+v", check)
	}
}
