package phi

import (
	"math"
	"time"
)

// Model is a set of rules for turning silence into phi. The same threshold
// means a different wait under each.
type Model int

const (
	// Normal is the paper's detector, with the exact tail of the normal distribution.
	Normal Model = iota
	// Akka is the PhiAccrualFailureDetector of Akka and Apache Pekko. It counts
	// whole milliseconds, adds Config.Pause to the mean, approximates the normal
	// tail by a logistic curve, and suspects once phi reaches the threshold. An
	// interval that ends under suspicion stays out of the window, so what it
	// learns depends on the threshold.
	Akka
	// Cassandra is Cassandra's FailureDetector. It takes intervals to be
	// exponential, so phi is silence / mean / ln 10 whatever their spread, and it
	// drops those above Config.MaxInterval. Its rule for pauses of the observer
	// is left to the caller, who owns the clock.
	Cassandra
)

// Timeout returns the silence at which phi crosses the threshold, for intervals
// with that mean and standard deviation.
func (c Config) Timeout(mean, stddev time.Duration) time.Duration {
	c = c.withDefaults()
	centre, scale := c.fit(float64(mean), float64(stddev))
	return duration(centre + float64(c.crossing()*scale))
}

// fit returns what turns a silence into the model's variable, (silence - centre) / scale.
func (c *Config) fit(mean, stddev float64) (centre, scale float64) {
	if c.Model == Cassandra {
		return 0, max(mean, 1) // the floor keeps phi finite after simultaneous heartbeats
	}
	return mean + float64(c.Pause), max(stddev, float64(c.MinStdDev))
}

// level returns phi at a value of the model's variable.
func (m Model) level(x float64) float64 {
	switch m {
	case Akka:
		return logisticLevel(x)
	case Cassandra:
		return x / math.Ln10
	default:
		return Level(x)
	}
}

// crossing returns the value of the model's variable at which phi is the threshold.
func (c Config) crossing() float64 {
	switch c.Model {
	case Akka:
		return invert(logisticLevel, c.Threshold, -40, 2*c.Threshold)
	case Cassandra:
		return c.Threshold * math.Ln10
	default:
		return Deviations(c.Threshold)
	}
}

// logisticLevel is Akka's curve, log10(1 + e^t), written so that it stays finite
// where Akka's own form overflows, beyond phi 308.
func logisticLevel(y float64) float64 {
	t := float64(y * (1.5976 + float64(0.070566*y*y)))
	return (max(t, 0) + math.Log1p(math.Exp(-math.Abs(t)))) / math.Ln10
}

// pastMillisecond is how far a time lies beyond a whole millisecond.
func pastMillisecond(at time.Duration) time.Duration {
	past := at % time.Millisecond
	if past < 0 {
		past += time.Millisecond
	}
	return past
}
