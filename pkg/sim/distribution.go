package sim

import (
	"math/rand/v2"
	"time"
)

// Distribution is a source of random durations.
type Distribution interface {
	Draw(r *rand.Rand) time.Duration
}

// Uniform is the durations from Min up to Max, all equally likely. It is always
// Min unless Max is greater.
type Uniform struct {
	Min, Max time.Duration
}

// Fixed is the distribution that always gives d.
func Fixed(d time.Duration) Uniform {
	return Uniform{Min: d, Max: d}
}

// Draw returns one duration.
func (u Uniform) Draw(r *rand.Rand) time.Duration {
	if u.Max <= u.Min {
		return u.Min
	}
	return u.Min + time.Duration(r.Uint64N(uint64(u.Max-u.Min)))
}

// Exponential is a floor plus a memoryless wait, as in a queue: most draws are
// short and a few are very long.
type Exponential struct {
	Min, Mean time.Duration // Mean includes Min
}

// Draw returns one duration.
func (e Exponential) Draw(r *rand.Rand) time.Duration {
	return after(e.Min, scale(max(e.Mean-e.Min, 0), r.ExpFloat64()))
}

func scale(d time.Duration, factor float64) time.Duration {
	if scaled := float64(d) * factor; scaled < float64(Forever) {
		return time.Duration(scaled)
	}
	return Forever
}

// after is the moment that follows a wait, neither earlier than start nor past Forever.
func after(start, wait time.Duration) time.Duration {
	if end := start + max(wait, 0); end >= start {
		return end
	}
	return Forever
}
