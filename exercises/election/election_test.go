package election

import (
	"context"
	"errors"
	"io"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"time"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

func span(lowMs, highMs int) input.Range {
	return input.Range{Min: time.Duration(lowMs) * time.Millisecond, Max: time.Duration(highMs) * time.Millisecond}
}

func measureSetup(t *testing.T, s setup) Measurement {
	t.Helper()
	m, err := measure(t.Context(), plan{setup: s, trials: s.Trials, stepsPerTrial: 50})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustRun(tb testing.TB, cfg Config) Result {
	tb.Helper()
	result, err := Run(tb.Context(), cfg)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func TestSplitsMatchTheFormulaWithinFourStandardErrors(t *testing.T) {
	for _, c := range []struct {
		nodes, down int
		delayMs     int
		want        float64 // the binomial sum, expanded
	}{
		{5, 1, 1, 0.00059}, {5, 1, 10, 0.0523}, {5, 1, 20, 0.1808}, {5, 0, 10, 0.00856}, {5, 2, 10, 0.271},
		{5, 2, 20, 0.488}, {9, 4, 20, 0.67232}, {4, 0, 20, 0.1808}, {2, 0, 10, 0.19}, {1, 0, 10, 0}, {5, 0, 0, 0},
	} {
		cfg := Config{Nodes: c.nodes, Down: c.down, Timeout: span(100, 200), Delay: span(c.delayMs, c.delayMs), Trials: 3000, Seed: 1}
		m := measureSetup(t, cfg.setup(cfg.Timeout))
		if !(math.Abs(m.Predicted-c.want) < 5e-6) {
			t.Errorf("%+v: the formula gives %v", c, m.Predicted)
		}
		if got := m.Split.Value(); math.Abs(got-c.want) > 4*math.Sqrt(c.want*(1-c.want)/float64(cfg.Trials)) {
			t.Errorf("%+v: measured %v", c, got)
		}
	}
}

// The figures are from the wide-area simulations in chapter 9 of Ongaro's dissertation.
func TestWANMeansMatchThePublishedOnesWithinThreePercent(t *testing.T) {
	for _, c := range []struct {
		down          int
		differentLogs bool
		wantMs        float64
	}{{0, false, 430}, {1, false, 469}, {2, false, 632}, {0, true, 493}, {1, true, 550}, {2, true, 715}} {
		cfg := Config{Nodes: 5, Down: c.down, Timeout: span(300, 600), Delay: span(30, 40), Trials: 5000, Seed: 1}
		s := cfg.setup(cfg.Timeout)
		if c.differentLogs {
			for i := range s.nodes {
				s.nodes[i].Log = slices.Repeat([]raft.Entry{{Term: 1}}, i+1)
			}
		}
		m := measureSetup(t, s)
		t.Logf("%+v: %.1f ms", c, m.TimeMs.Value())
		if got := m.TimeMs.Value(); !(math.Abs(got/c.wantMs-1) < 0.03) || m.NoLeader() > 0 {
			t.Errorf("%+v: mean %.1f ms, %d without a leader", c, got, m.NoLeader())
		}
	}
}

func TestALeaderCountedAsEstablishedIsNeverDeposed(t *testing.T) {
	cfg := Config{Nodes: 5, Timeout: span(150, 200), Delay: span(30, 70), Seed: 1}
	c, err := newRunner(cfg.setup(cfg.Timeout))
	if err != nil {
		t.Fatal(err)
	}
	deposedEarlier := 0
	for trial := range 300 {
		outcome, err := c.run(t.Context(), trial)
		if err := errors.Join(err, c.sim.Run(t.Context(), c.sim.Now()+2*time.Second, nil)); err != nil {
			t.Fatal(err)
		}
		if !outcome.Elected {
			continue
		}
		if got := c.nodes[0].Status(); got.Term != outcome.Victory.Term || got.Leader != outcome.Victory.Leader {
			t.Fatalf("trial %d: after %+v came %+v", trial, outcome.Victory, got)
		}
		if _, won := c.elections.Winner(outcome.Victory.Term - 1); won {
			deposedEarlier++
		}
	}
	if deposedEarlier == 0 {
		t.Error("no first winner was deposed, so the test shows nothing")
	}
}

func TestTwoLeadersInATermFailTheReport(t *testing.T) {
	cfg := Config{Nodes: 5, Timeout: span(150, 175), Delay: span(10, 10), Trials: 100}
	s := cfg.setup(cfg.Timeout)
	for i := range s.nodes {
		s.nodes[i].Rules = raft.Rules{MayVote: func(_, _ sim.NodeID) bool { return true }}
	}
	result := Result{Config: cfg, Ranges: []Measurement{measureSetup(t, s)}}
	if got := result.Report().Verdict(); got != report.Fails {
		t.Errorf("voting twice: verdict %v", got)
	}
}

func TestTheStoryIsASplitVoteResolvedInTheNextTerm(t *testing.T) {
	for delayMs, scripted := range map[int]bool{10: false, 0: true} {
		story := mustRun(t, Config{Nodes: 5, Timeout: span(150, 300), Delay: span(delayMs, delayMs), Trials: 1}).Story
		if (story.Scripted > 0) != scripted || len(story.Terms) != 2 || !endsWithVictory(story) {
			t.Fatalf("delay %d ms: %d scripted, terms %+v", delayMs, story.Scripted, story.Terms)
		}
		for i, wantWinner := range []sim.NodeID{sim.Nobody, story.Outcome.Victory.Leader} {
			winner, votes := sim.Nobody, 0
			for _, ballot := range story.Terms[i].Ballots {
				if votes += len(ballot.Voters); len(ballot.Voters) >= 3 {
					winner = ballot.Candidate
				}
			}
			if votes != 5 || winner != wantWinner || story.Terms[i].Winner != wantWinner {
				t.Errorf("delay %d ms: %+v, want winner %d", delayMs, story.Terms[i], wantWinner)
			}
		}
	}
}

// endsWithVictory reports whether the recorded story ends as the search saw its trial end.
func endsWithVictory(story Story) bool {
	last := story.Timeline[len(story.Timeline)-1]
	return story.Outcome.Victory == raft.Victory{Term: last.Term, Leader: last.Node, At: last.At}
}

func TestAScriptSplitsTheVoteAmongAsFewCandidatesAsItCan(t *testing.T) {
	for _, c := range []struct{ nodes, down, want int }{{2, 0, 2}, {3, 0, 3}, {3, 1, 2}, {4, 0, 2}, {25, 0, 3}, {25, 1, 2}} {
		for _, delay := range []input.Range{span(0, 0), span(10, 10), span(5, 20)} {
			s := Config{Nodes: c.nodes, Down: c.down, Timeout: span(150, 300), Delay: delay}.setup(span(150, 300)).scripted()
			var story Story
			if err := story.record(t.Context(), s); err != nil {
				t.Fatal(err)
			}
			if first := story.Terms[0]; len(first.Ballots) != c.want || first.Winner != sim.Nobody {
				t.Errorf("%+v, delay %v: %+v", c, delay, first)
			}
		}
	}
}

func TestHopelessSettingsElectNobody(t *testing.T) {
	for name, cfg := range map[string]Config{
		"fixed timeout":   {Timeout: span(150, 150), Delay: span(0, 20)},
		"no majority":     {Timeout: span(150, 300), Down: 3},
		"all down":        {Timeout: span(150, 300), Down: 5},
		"all lost":        {Timeout: span(150, 300), Loss: 1},
		"slow round trip": {Timeout: span(150, 300), Delay: span(150, 150)},
	} {
		cfg.Nodes, cfg.Trials = 5, 10
		result := mustRun(t, cfg)
		if m := result.Headline(); m.NoLeader() != 10 || m.Split.Hits != 10 || result.Report().Verdict() != report.Holds {
			t.Errorf("%s: %+v", name, m)
		}
	}
}

func TestMessagesThatNeverArriveCountAsWork(t *testing.T) {
	cfg := DefaultConfig()
	cfg.Nodes, cfg.Delay, cfg.Sweep = 21, input.Range{Min: time.Hour, Max: time.Hour}, false
	plans, err := planTrials(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	// Each node asks all the others at least once per longest timeout.
	if sent := capTimeouts * 21 * 20; plans[0].stepsPerTrial < sent {
		t.Errorf("a trial that sends over %d messages is costed at %d", sent, plans[0].stepsPerTrial)
	}
}

func TestADelayThatWouldFillMemoryIsRefused(t *testing.T) {
	for _, c := range []struct {
		nodes, delayMs int
		fits           bool
	}{{101, 1499, true}, {101, 1500, false}, {32, 3_600_000, true}, {33, 3_600_000, false}} {
		cfg := DefaultConfig()
		cfg.Nodes, cfg.Delay = c.nodes, span(c.delayMs, c.delayMs)
		if err := cfg.validate(); (err == nil) != c.fits {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestKeepingThePilotsTrialsChangesNoFigure(t *testing.T) {
	for _, trials := range []int{3, 1000} { // within the pilot, and past it
		cfg := Config{Nodes: 5, Timeout: span(150, 175), Delay: span(5, 15), Trials: trials, Seed: 2}
		got, want := mustRun(t, cfg).Headline(), measureSetup(t, cfg.setup(cfg.Timeout))
		if got.Split != want.Split || got.TimeMs != want.TimeMs || !slices.Equal(got.TimesMs.Quantiles(trials), want.TimesMs.Quantiles(trials)) {
			t.Errorf("%d trials: %+v with the pilot's, and %+v without", trials, got.TimeMs, want.TimeMs)
		}
	}
}

func TestQuantilesCountTheTrialsThatNeverEnded(t *testing.T) {
	var m Measurement
	for _, at := range []time.Duration{10, 20, 0, 30} {
		m.add(&Outcome{Elected: at > 0, Victory: raft.Victory{At: at * time.Millisecond}})
	}
	if q := m.TimesMs.Quantile; q(0.5) != 20 || q(0.51) != 30 || !math.IsInf(q(0.99), 1) || m.NoLeader() != 1 {
		t.Errorf("p50 %v, p51 %v, p99 %v", q(0.5), q(0.51), q(0.99))
	}
}

func TestTheResultDoesNotDependOnTheCores(t *testing.T) {
	cfg := Config{Nodes: 5, Timeout: span(150, 175), Delay: span(10, 10), Trials: 5000, Seed: 9}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := mustRun(t, cfg)
	runtime.GOMAXPROCS(4)
	if !reflect.DeepEqual(one, mustRun(t, cfg)) {
		t.Error("one core and four disagree")
	}
}

func TestCancellationStopsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, DefaultConfig()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkDefaultRun(b *testing.B) {
	format, err := report.ChooseFormat("table", "")
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if err := format.Write(io.Discard, mustRun(b, DefaultConfig()).Report(), report.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
