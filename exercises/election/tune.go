package election

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/dsx/internal/format/latency"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/progress"
)

const (
	minMembers = 3 // fewer have no majority once the leader crashes
	maxMembers = 15
	// rungsBelow and rungsAbove are how many timeouts are tried on each side of the formulas' choice.
	rungsBelow, rungsAbove = 3, 2
)

// TuneConfig is the network and the machines for which to choose etcd's timeout.
type TuneConfig struct {
	Latency latency.File
	Nodes   int
	// Interval is the time between round trips that have no timestamp. Nil takes it from the file.
	Interval *time.Duration
	// Loss is the chance that one message is lost. Nil takes it from the file.
	Loss *float64
	// Pause is how long a member stops. Nil means unknown: none is simulated,
	// and no timeout under etcd's default is recommended.
	Pause *input.Range
	// PauseEvery is the mean time between a member's pauses. Nil means unknown:
	// the worst case is taken, in which one pause follows another.
	PauseEvery *time.Duration
	// Timeout, unless nil, is the only one to try.
	Timeout *input.Range
	// Heartbeat, unless nil, is used with every timeout.
	Heartbeat *time.Duration
	// MaxPerDay is how many needless elections a day are acceptable.
	MaxPerDay float64
	Trials    int // crashes per timeout, and as many pauses
	Seed      uint64
	// FitTrials runs fewer than Trials where they are long, to keep the run quick.
	FitTrials bool
}

// DefaultTuneConfig leaves the pauses unknown, since only the user can measure them.
func DefaultTuneConfig() TuneConfig {
	return TuneConfig{
		Nodes: 5, MaxPerDay: 0.1, Trials: 2000, Seed: 1, FitTrials: true,
	}
}

// conditions is a TuneConfig with what its file says.
type conditions struct {
	TuneConfig
	Sample        latency.Sample
	MeanRoundTrip time.Duration
	Loss          float64 // of one message, whether given or measured
}

// Tuning is the timeouts that were tried on a measured network.
type Tuning struct {
	conditions
	Candidates []Candidate // from the shortest timeout
}

// Tune reads the round trips and simulates etcd's candidate timeouts on them.
func Tune(ctx context.Context, cfg TuneConfig) (Tuning, error) {
	if err := cfg.validate(); err != nil {
		return Tuning{}, err
	}
	sample, err := cfg.read(ctx)
	if err != nil {
		return Tuning{}, err
	}
	t := Tuning{conditions: cfg.on(sample)}
	likely, reserve := t.settings()
	if err := t.try(ctx, likely); err != nil {
		return Tuning{}, err
	}
	for _, setting := range reserve {
		if _, found := t.Recommended(); found {
			break
		}
		if err := t.try(ctx, []Setting{setting}); err != nil {
			return Tuning{}, err
		}
	}
	return t, nil
}

func (t *Tuning) try(ctx context.Context, settings []Setting) error {
	plans, steps, err := t.planSeries(ctx, settings)
	if err != nil {
		return err
	}
	task := progress.Start(ctx, "simulating", steps)
	defer task.End()
	for _, plan := range plans {
		candidate, err := t.measure(ctx, plan, task)
		if err != nil {
			return err
		}
		t.Candidates = append(t.Candidates, candidate)
	}
	slices.SortFunc(t.Candidates, func(a, b Candidate) int { return cmp.Compare(a.Timeout, b.Timeout) })
	return nil
}

// Recommended is the shortest timeout that qualifies, or false if none does.
func (t Tuning) Recommended() (Candidate, bool) {
	for _, candidate := range t.Candidates {
		if t.objection(candidate) == none {
			return candidate, true
		}
	}
	return Candidate{}, false
}

// objection is why a timeout does not qualify.
type objection string

const (
	none       objection = ""
	tooShort   objection = "round trip"
	unstable   objection = "elections"
	leaderless objection = "failover"
	// belowDefault is made only against a timeout that would otherwise qualify.
	belowDefault objection = "pauses unknown"
)

func (c *conditions) objection(candidate Candidate) objection {
	switch {
	case candidate.NeedlessPerDay() > c.MaxPerDay:
		return unstable
	case !c.advised(candidate.Setting):
		return tooShort
	case math.IsInf(candidate.FailoverMs.Quantile(0.99), 1):
		return leaderless
	case candidate.window() < c.floor():
		return belowDefault
	}
	return none
}

func (c *conditions) advised(s Setting) bool { return s.window() >= advisedRoundTrips*c.MeanRoundTrip }

// floor is the shortest timeout to recommend on any network. Round trips do not
// show a stalled disk, so without the user's pauses there is no ground to go below etcd's default.
func (c TuneConfig) floor() time.Duration {
	if c.Pause == nil {
		return etcdTimeout
	}
	return 0
}

func (c TuneConfig) on(sample latency.Sample) conditions {
	world := conditions{TuneConfig: c, Sample: sample, MeanRoundTrip: sample.Mean(), Loss: sample.OneWayLoss()}
	if c.Loss != nil {
		world.Loss = *c.Loss
	}
	return world
}

func (c TuneConfig) pauses() bool { return c.Pause != nil && c.Pause.Max > 0 }

func (c TuneConfig) pausesPerDay() float64 {
	if c.PauseEvery == nil {
		return float64(day) / float64(c.Pause.Max)
	}
	return float64(day) / float64(*c.PauseEvery)
}

func (c TuneConfig) setting(timeout, roundTrip time.Duration) Setting {
	if c.Heartbeat != nil {
		return Setting{Timeout: timeout, Heartbeat: *c.Heartbeat}
	}
	return Setting{Timeout: timeout, Heartbeat: heartbeatFor(timeout, roundTrip)}
}

// settings lists what to simulate: the timeouts around the first that the formulas
// accept, or else the longest, and etcd's default for comparison. The longer ones
// are a reserve, should the simulation overrule the formulas.
func (c *conditions) settings() (likely, reserve []Setting) {
	if c.Timeout != nil {
		return []Setting{c.setting(c.Timeout.Max, c.MeanRoundTrip)}, nil
	}
	var ladder []Setting
	for _, ms := range ladderMs {
		if s := c.setting(ms*time.Millisecond, c.MeanRoundTrip); s.validate() == nil {
			ladder = append(ladder, s)
		}
	}
	choice := slices.IndexFunc(ladder, func(s Setting) bool {
		return c.advised(s) && s.window() >= c.floor() && c.predictNetwork(s)+c.predictPauses(s)+c.predictSilences(s) <= c.MaxPerDay
	})
	if choice < 0 {
		choice = len(ladder) - 1
	}
	for i, s := range ladder {
		switch {
		case choice-rungsBelow <= i && i <= choice+rungsAbove, s == Setting{Timeout: etcdTimeout, Heartbeat: etcdHeartbeat}:
			likely = append(likely, s)
		case i > choice:
			reserve = append(reserve, s)
		}
	}
	return likely, reserve
}

func (c TuneConfig) validate() error {
	err := cmp.Or(
		input.Within("--nodes", c.Nodes, minMembers, maxMembers),
		c.validatePauses(),
		input.Within("--max-elections-per-day", c.MaxPerDay, negligible, 100_000),
		input.Within("--trials", c.Trials, 1, maxTrials),
	)
	if c.Loss != nil {
		err = cmp.Or(err, input.Within("--loss", *c.Loss, 0, 1))
	}
	if c.Heartbeat != nil {
		err = cmp.Or(err, wholeMillis("--heartbeat", *c.Heartbeat, time.Millisecond, etcdMaxTimeout/etcdMinTicks))
	}
	switch {
	case err != nil:
		return err
	case c.Timeout == nil:
		return nil
	case c.Timeout.Min != c.Timeout.Max:
		return fmt.Errorf("--timeout %v is a range, which etcd cannot be given; with --latency it is one duration, and a node waits up to twice that", c.Timeout)
	}
	if err := wholeMillis("--timeout", c.Timeout.Max, etcdMinTicks*time.Millisecond, etcdMaxTimeout); err != nil {
		return err
	}
	return c.setting(c.Timeout.Max, 0).validate()
}

func (c TuneConfig) validatePauses() error {
	if c.Pause == nil {
		if c.PauseEvery != nil {
			return errors.New("--pause-every needs --pause, which says how long a node stops")
		}
		return nil
	}
	err := cmp.Or(input.Within("--pause", c.Pause.Min, 0, maxTime), input.Within("--pause", c.Pause.Max, c.Pause.Min, maxTime))
	switch {
	case err != nil || c.PauseEvery == nil:
		return err
	case c.Pause.Max > *c.PauseEvery:
		return fmt.Errorf("--pause %v can outlast --pause-every %v; give a longer interval", *c.Pause, *c.PauseEvery)
	}
	return input.Within("--pause-every", *c.PauseEvery, time.Second, 365*day)
}

func wholeMillis(flag string, value, low, high time.Duration) error {
	if value%time.Millisecond != 0 {
		return fmt.Errorf("%s %v is not whole milliseconds, which etcd needs", flag, value)
	}
	return input.Within(flag, value, low, high)
}
