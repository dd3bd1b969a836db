package election

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"

	"example.com/dsx/internal/progress"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/stats"
	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/random"
)

const (
	// trialsPerIdleRun is how many crashes are tried for each of the much longer idle runs.
	trialsPerIdleRun = 25
	// seriesSteps is what a series may cost under FitTrials.
	seriesSteps = 2_200_000
)

// Daily is how many needless elections one cause brings in a day.
type Daily struct {
	Seen                int
	Measured, Low, High float64 // with 95% confidence; if none is seen, High is one-sided
	Predicted           float64 // NaN where the formula does not apply
}

// expected takes the worse of the two figures: a short simulation misses rare
// elections, and the formula leaves out some ways to lose the leadership.
func (d Daily) expected() float64 {
	if d.Predicted > d.Measured {
		return d.Predicted
	}
	return d.Measured
}

// Candidate is the trials of one setting.
type Candidate struct {
	Setting
	// FailoverMs has a time for each crash, which is +Inf if it passed the cap.
	FailoverMs      stats.Histogram
	Network, Pauses Daily
	WatchedDays     float64 // the simulated time behind Network
	PausesTried     int
	// SilencesPerDay is the elections that the file's outages and stalls would cause, by the formula for pauses.
	SilencesPerDay float64
	Violation      error // the first violation of Election Safety, if any
}

// NeedlessPerDay is the figure that the recommendation goes by.
func (c Candidate) NeedlessPerDay() float64 {
	return c.Network.expected() + c.Pauses.expected() + c.SilencesPerDay
}

// The series of a candidate, each with random streams of its own.
const (
	crashes = iota
	idleRuns
	pauses
)

var experiments = [...]experiment{crashes: (*members).crash, idleRuns: (*members).idle, pauses: (*members).pause}

// series is a number of trials of one experiment.
type series struct {
	setting               Setting
	kind                  int
	trials, stepsPerTrial int
}

// planSeries sizes the series of each setting, and refuses a run that is too long.
func (c *conditions) planSeries(ctx context.Context, settings []Setting) (plans [][]series, steps int64, err error) {
	wanted := []int{crashes: c.Trials, idleRuns: (c.Trials-1)/trialsPerIdleRun + 1}
	if c.pauses() {
		wanted = append(wanted, c.Trials)
	}
	for _, setting := range settings {
		plan := make([]series, len(wanted))
		for kind, count := range wanted {
			s := series{setting: setting, kind: kind, trials: count}
			if s.stepsPerTrial, err = c.pilot(ctx, s); err != nil {
				return nil, 0, err
			}
			if c.FitTrials {
				s.trials = min(s.trials, max(fewestTrials, roundDown(seriesSteps/s.stepsPerTrial)))
			}
			plan[kind] = s
			steps += int64(s.trials) * int64(s.stepsPerTrial)
		}
		plans = append(plans, plan)
	}
	return plans, steps, affordable(c.Trials, steps)
}

func (c *conditions) seedOf(s series, trial int) uint64 {
	return random.Derive(c.Seed, uint64(s.kind), uint64(trial))
}

// pilot returns the mean cost of the first few trials.
func (c *conditions) pilot(ctx context.Context, s series) (int, error) {
	m, err := newMembers(c, s.setting)
	if err != nil {
		return 0, err
	}
	return meanCost(s.trials, func(trial int) (int, error) {
		end, err := m.try(ctx, experiments[s.kind], c.seedOf(s, trial))
		return end.cost, err
	})
}

// runSeries passes the ending of each trial to take, in order.
func (c *conditions) runSeries(ctx context.Context, s series, take func(ending)) error {
	return trials.Run(ctx, s.trials, batchSize(s.stepsPerTrial),
		func(batch trials.Batch) ([]ending, error) {
			m, err := newMembers(c, s.setting)
			ends := make([]ending, batch.To-batch.From)
			for i := 0; i < len(ends) && err == nil; i++ {
				ends[i], err = m.try(ctx, experiments[s.kind], c.seedOf(s, batch.From+i))
			}
			return ends, err
		},
		func(ends []ending) error {
			for _, end := range ends {
				take(end)
			}
			return nil
		})
}

func (c *conditions) measure(ctx context.Context, plan []series, task *progress.Task) (Candidate, error) {
	out := Candidate{Setting: plan[crashes].setting}
	for _, s := range plan {
		err := c.runSeries(ctx, s, func(end ending) {
			task.Add(int64(s.stepsPerTrial))
			out.count(s.kind, end)
		})
		if err != nil {
			return Candidate{}, err
		}
	}
	out.Network.fromCount(out.WatchedDays)
	if c.pauses() {
		out.Pauses.fromShare(out.PausesTried, c.pausesPerDay())
	}
	out.Network.Predicted, out.Pauses.Predicted = c.predictNetwork(out.Setting), c.predictPauses(out.Setting)
	out.SilencesPerDay = c.predictSilences(out.Setting)
	return out, nil
}

func (c *Candidate) count(kind int, end ending) {
	seen := 0
	if end.happened {
		seen = 1
	}
	switch kind {
	case crashes:
		if end.happened {
			c.FailoverMs.Add(end.after)
		} else {
			c.FailoverMs.AddInfinite()
		}
	case idleRuns:
		c.Network.Seen += seen
		c.WatchedDays += float64(end.after) / float64(day)
	case pauses:
		c.Pauses.Seen += seen
		c.PausesTried++
	}
	if end.violation != nil {
		c.Violation = cmp.Or(c.Violation, fmt.Errorf("at a timeout of %s: %w", report.Duration(c.Timeout), end.violation))
	}
}

// fromCount gives the exact interval of a Poisson count.
func (d *Daily) fromCount(days float64) {
	seen := float64(d.Seen)
	d.Measured, d.High = seen/days, -math.Log(0.05)/days
	if d.Seen > 0 {
		d.Low, d.High = mathext.GammaIncRegInv(seen, 0.025)/days, mathext.GammaIncRegInv(seen+1, 0.975)/days
	}
}

// fromShare scales the share of tries that ended in an election.
func (d *Daily) fromShare(tries int, perDay float64) {
	share := stats.Rate{Hits: d.Seen, Trials: tries}
	low, high := share.Interval()
	d.Measured, d.Low, d.High = share.Value()*perDay, low*perDay, high*perDay
}
