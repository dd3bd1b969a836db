package phi

import (
	"cmp"
	"fmt"
	"time"
)

// Limits on a Config.
const (
	MaxWindow    = 1_000_000
	MaxThreshold = 1_000_000
)

// Config holds a detector's settings. Any but Pause that is left at zero takes the model's
// default, so the zero Config acts as [DefaultConfig].
type Config struct {
	Model Model
	// Window is how many of the latest intervals are kept. A long window gives
	// steadier estimates, and follows a change in the network more slowly.
	Window int
	// Threshold is the phi above which the node is suspected. Raising it trades
	// later detection for fewer false suspicions.
	Threshold float64
	// MinStdDev is a floor on the standard deviation. Without one, perfectly
	// regular heartbeats would make the slightest delay infinitely suspicious.
	// Cassandra has none.
	MinStdDev time.Duration
	// FirstInterval is used as the mean, and a quarter of it as the standard
	// deviation, until an interval has been measured. So a node that dies after
	// one heartbeat is still suspected. Akka and Cassandra put this guess in the
	// window, as two samples and one, where it stays until pushed out.
	FirstInterval time.Duration
	// Pause, for Akka alone, is silence that is accepted on top of the mean. Zero is none; [AkkaConfig] has Akka's default.
	Pause time.Duration
	// MaxInterval, for Cassandra alone, is the longest interval that enters the window. Its default is FirstInterval.
	MaxInterval time.Duration
}

// DefaultConfig suits heartbeats sent once a second.
func DefaultConfig() Config {
	return Config{Window: 100, Threshold: 8, MinStdDev: time.Millisecond, FirstInterval: time.Second}
}

// AkkaConfig returns the defaults of akka.cluster.failure-detector.
func AkkaConfig() Config {
	return Config{Model: Akka, Window: 1000, Threshold: 8, MinStdDev: 100 * time.Millisecond, FirstInterval: time.Second, Pause: 3 * time.Second}
}

// CassandraConfig returns Cassandra's defaults, which go with gossip once a second.
func CassandraConfig() Config {
	return Config{Model: Cassandra, Window: 1000, Threshold: 8, FirstInterval: 2 * time.Second, MaxInterval: 2 * time.Second}
}

func (c Config) withDefaults() Config {
	defaults := DefaultConfig()
	switch c.Model {
	case Normal:
	case Akka:
		defaults = AkkaConfig()
	case Cassandra:
		defaults = CassandraConfig()
		c.MaxInterval = cmp.Or(c.MaxInterval, c.FirstInterval, defaults.MaxInterval)
	}
	c.Window, c.Threshold = cmp.Or(c.Window, defaults.Window), cmp.Or(c.Threshold, defaults.Threshold)
	c.MinStdDev, c.FirstInterval = cmp.Or(c.MinStdDev, defaults.MinStdDev), cmp.Or(c.FirstInterval, defaults.FirstInterval)
	return c
}

func (c Config) validate() error {
	switch {
	case c.Window < 1 || c.Window > MaxWindow:
		return fmt.Errorf("phi: the window is %d; it must hold 1 to %d intervals", c.Window, MaxWindow)
	case !(c.Threshold > 0 && c.Threshold <= MaxThreshold): // also refuses NaN
		return fmt.Errorf("phi: the threshold is %v; it must be above 0 and at most %d", c.Threshold, MaxThreshold)
	case c.Model < Normal || c.Model > Cassandra:
		return fmt.Errorf("phi: the model is %d; it must be Normal, Akka or Cassandra", c.Model)
	case c.Pause < 0 || c.Pause > 0 && c.Model != Akka:
		return fmt.Errorf("phi: the pause is %v; it must be at least 0 for Akka, and 0 for other models", c.Pause)
	case c.MaxInterval < 0 || (c.MaxInterval > 0) != (c.Model == Cassandra):
		return fmt.Errorf("phi: the longest interval is %v; it must be positive for Cassandra, and 0 for other models", c.MaxInterval)
	case c.Model == Cassandra && c.MinStdDev != 0:
		return fmt.Errorf("phi: the floor on the standard deviation is %v; Cassandra has none", c.MinStdDev)
	case c.Model == Akka && min(c.MinStdDev, c.FirstInterval) < time.Millisecond:
		return fmt.Errorf("phi: the floor on the standard deviation is %v and the first interval %v; Akka needs at least 1ms of each", c.MinStdDev, c.FirstInterval)
	case c.Model == Normal && c.MinStdDev <= 0:
		return fmt.Errorf("phi: the floor on the standard deviation is %v; it must be positive", c.MinStdDev)
	case c.FirstInterval <= 0:
		return fmt.Errorf("phi: the first interval is %v; it must be positive", c.FirstInterval)
	}
	return nil
}
