package phi

import (
	"fmt"
	"strings"
	"time"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/phi"
)

// system is what the command knows about one model's detector.
type system struct {
	name     string
	defaults phi.Config
	lacks    []string // flags that do not apply to it
	// tick is its clock's resolution, and so the least floor on the standard deviation; 0 if it has no floor.
	tick         time.Duration
	maxThreshold float64
	thresholds   []float64 // swept, in rising order
	setting      string    // the threshold as its users write it, up to the value
	// Words for the report.
	comparison, distribution, curve, character string
}

const selfTuning = "Phi is a timeout that tunes itself"

// Cassandra does not start with a threshold outside these.
const leastConvict, greatestConvict = 5, 16

var systems = [...]system{
	phi.Normal: {
		name: "normal", defaults: phi.DefaultConfig(), lacks: []string{"acceptable-pause"}, tick: time.Nanosecond,
		maxThreshold: 1000, thresholds: []float64{1, 2, 3, 5, 8, 12, 16, 32, 64, 128, 256, 512, 1000}, setting: "--threshold ",
		comparison: ">", distribution: "normal", curve: "a normal curve", character: selfTuning,
	},
	phi.Akka: {
		name: "akka", defaults: phi.AkkaConfig(), tick: time.Millisecond,
		// Soon after 300 Akka's phi jumps to infinity, so higher thresholds all act alike.
		maxThreshold: 300, thresholds: []float64{1, 2, 3, 5, 8, 10, 12, 16, 32, 64, 128, 256}, setting: "akka.cluster.failure-detector.threshold = ",
		comparison: "≥", distribution: "normal", curve: "a normal curve", character: selfTuning,
	},
	phi.Cassandra: {
		name: "cassandra", defaults: phi.CassandraConfig(), lacks: []string{"acceptable-pause", "min-stddev"},
		maxThreshold: 1000, thresholds: []float64{leastConvict, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, greatestConvict}, setting: "phi_convict_threshold: ",
		comparison: ">", distribution: "exponential", curve: "an exponential curve", character: "Cassandra's phi follows the mean interval alone",
	},
}

func (c Config) system() system {
	s := systems[c.Model]
	if c.Pekko {
		s.name, s.setting = pekko, strings.Replace(s.setting, s.name, pekko, 1)
	}
	return s
}

func (s system) rule(threshold float64) string {
	return "phi " + s.comparison + " " + number(threshold)
}

// changedSettings spells Akka's other settings where the flags depart from its defaults, since a threshold holds only with them.
func (c Config) changedSettings() (settings []string) {
	if c.Model != phi.Akka {
		return nil
	}
	s := c.system()
	add := func(changed bool, name, value string) {
		if changed {
			settings = append(settings, strings.Replace(s.setting, "threshold", name, 1)+value)
		}
	}
	millis := func(d time.Duration) string { return fmt.Sprintf("%d ms", d.Milliseconds()) }
	add(c.Pause != s.defaults.Pause, "acceptable-heartbeat-pause", millis(c.Pause))
	add(c.MinStdDev != s.defaults.MinStdDev, "min-std-deviation", millis(c.MinStdDev))
	add(c.Window != s.defaults.Window, "max-sample-size", fmt.Sprint(c.Window))
	add(c.Interval != s.defaults.FirstInterval, "heartbeat-interval", millis(c.Interval))
	return settings
}

// settable reports whether the real system accepts a threshold.
func (c Config) settable(threshold float64) bool {
	return c.Model != phi.Cassandra || threshold >= leastConvict && threshold <= greatestConvict
}

// pekko is the Apache fork of Akka. It has the same detector, and other names for its settings.
const pekko = "pekko"

// DetectorNames lists the values of --detector.
func DetectorNames() []string {
	return []string{systems[phi.Normal].name, systems[phi.Akka].name, pekko, systems[phi.Cassandra].name}
}

// Detector is a value of --detector.
type Detector struct {
	Model phi.Model
	Pekko bool // Akka's rules under Pekko's names
}

// ParseDetector reads the value of --detector.
func ParseDetector(text string) (Detector, error) {
	if strings.EqualFold(text, pekko) {
		return Detector{Model: phi.Akka, Pekko: true}, nil
	}
	for model, s := range systems {
		if strings.EqualFold(text, s.name) {
			return Detector{Model: phi.Model(model)}, nil
		}
	}
	return Detector{}, fmt.Errorf("%s is not a detector (%s)", input.Quote(text), strings.Join(DetectorNames(), ", "))
}

// ApplyDefaults gives each flag that the user left out the default of the chosen model, and turns on the sweep
// if the flags ask about a file's settings.
func (c *Config) ApplyDefaults(given func(flag string) bool) error {
	system := c.system()
	for _, flag := range system.lacks {
		if given(flag) {
			return fmt.Errorf("--%s cannot be used with --detector %s, which has no such setting", flag, system.name)
		}
	}
	if !given("window") {
		c.Window = system.defaults.Window
	}
	if !given("threshold") {
		c.Threshold = system.defaults.Threshold
	}
	if !given("min-stddev") {
		c.MinStdDev = system.defaults.MinStdDev
	}
	if !given("acceptable-pause") {
		c.Pause = system.defaults.Pause
	}
	if given("interval") {
		c.Reading.Interval = c.Interval
	}
	c.Tune = c.File.Given() && (given("detector") || given("max-false-per-hour"))
	return nil
}

// describeRules states the detector's rules and settings.
func (r Result) describeRules(out *report.Report) {
	cfg := r.Config.detectorConfig()
	switch cfg.Model {
	case phi.Normal:
		out.Notef("The detector fits a normal curve to a window of %s, with a floor of %s on the standard deviation.",
			report.Plural(cfg.Window, "interval"), report.Duration(cfg.MinStdDev))
	case phi.Akka:
		out.Notef("The rules are those of Akka and Pekko, with acceptable-heartbeat-pause %s (added to the mean), "+
			"min-std-deviation %s, max-sample-size %d and heartbeat-interval %s.",
			report.Duration(cfg.Pause), report.Duration(cfg.MinStdDev), cfg.Window, report.Duration(cfg.FirstInterval))
	case phi.Cassandra:
		out.Notef("The rules are Cassandra's: phi is the silence over the mean of a window of %s, divided by ln 10. "+
			"The window starts with one of %s (cassandra.fd_initial_value_ms).",
			report.Plural(cfg.Window, "interval"), report.Duration(cfg.FirstInterval))
	}
	if !r.Config.settable(cfg.Threshold) {
		out.Warnf("Cassandra does not start with a phi_convict_threshold of %s; it accepts %d to %d.", number(cfg.Threshold), leastConvict, greatestConvict)
	}
}

// describeCaveats says which gaps a real system leaves out of its window, and what of it is not simulated.
func (r Result) describeCaveats(out *report.Report) {
	const polling = "looks at phi about once a second, so it may notice that much later, and miss a briefer suspicion."
	switch r.Config.Model {
	case phi.Akka:
		out.Notef("A gap that ends under suspicion is left out of the window. A real node %s", polling)
	case phi.Cassandra:
		out.Notef("A gap longer than the initial value is left out of the window. A real node ignores its own pauses and %s", polling)
	}
}
