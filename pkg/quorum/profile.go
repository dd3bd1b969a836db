package quorum

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// Distribution turns a number drawn uniformly from [0, 1) into a delay.
type Distribution func(u float64) time.Duration

// Profile says how each of the four [Delays] is distributed.
type Profile struct {
	// Without Write or Read, a request takes no time. Without Ack or Response, an answer takes as long as its request did.
	Write, Ack, Read, Response Distribution
	// Remote, if above 0, puts each replica in a data centre of its own, and is added to each message between two
	// of them. The writer's and the reader's data centres are drawn independently.
	Remote time.Duration
}

// LinkedInSSD is the fit of Bailis et al. to Voldemort at LinkedIn on solid-state drives, LNKD-SSD.
func LinkedInSSD() Profile {
	leg := mixture(0.9122, 0.235, 10, 1.66)
	return Profile{Write: leg, Ack: leg, Read: leg, Response: leg}
}

// LinkedInDisk is their fit to the same store on spinning disks, LNKD-DISK.
func LinkedInDisk() Profile {
	profile := LinkedInSSD()
	profile.Write = mixture(0.38, 1.05, 1.51, 0.183)
	return profile
}

// Yammer is their fit to Riak at Yammer, YMMR.
func Yammer() Profile {
	leg := mixture(0.982, 1.5, 3.8, 0.0217)
	return Profile{Write: mixture(0.939, 3, 3.35, 0.0028), Ack: leg, Read: leg, Response: leg}
}

// WAN is [LinkedInDisk] with the replicas 75 ms apart.
func WAN() Profile {
	profile := LinkedInDisk()
	profile.Remote = 75 * time.Millisecond
	return profile
}

// Measured draws each request and its answer as the two halves of one of the round trips, since halves of
// two different trips would average away the slow ones. In order of length they suit [Profile.Network] best.
// With none, it returns the zero Profile.
func Measured(roundTrips []time.Duration) Profile {
	if len(roundTrips) == 0 {
		return Profile{}
	}
	half := func(u float64) time.Duration { return roundTrips[int(u*float64(len(roundTrips)))] / 2 }
	return Profile{Write: half, Read: half}
}

// mixture is Pareto with the given chance and otherwise exponential, in milliseconds.
func mixture(pareto, scale, shape, rate float64) Distribution {
	const longest = 24 * 60 * 60 * 1000 // keeps sums of delays from overflowing
	return func(u float64) time.Duration {
		var ms float64
		if u < pareto {
			ms = scale * math.Exp(-math.Log(1-u/pareto)/shape)
		} else {
			ms = -math.Log((1-u)/(1-pareto)) / rate
		}
		return time.Duration(min(ms, longest) * float64(time.Millisecond))
	}
}

// Network returns a network that spreads each run of block trials evenly over every delay's distribution
// (Latin hypercube sampling). Apart from the order of its replicas, each trial is distributed as if drawn alone.
// Each block samples the tail in proportion, which lowers the variance of high percentiles.
// A block of 1 or less is plain sampling.
// The network is for one [Trial].
func (p Profile) Network(block int) Network {
	cube := hypercube{block: max(block, 1)}
	return func(rng *rand.Rand, replicas []Delays) {
		cube.nextTrial()
		exchange := func(request, answer Distribution, hop int) (out, back time.Duration) {
			if request != nil {
				out = request(cube.draw(rng))
			}
			if back = out; answer != nil {
				back = answer(cube.draw(rng))
			}
			if hop > 0 {
				return out + p.Remote, back + p.Remote
			}
			return out, back
		}
		// The replica that determines the tail latency draws from the same dimensions in every trial. It is
		// the local replica or, if all replicas are alike and so may be renumbered, the first to respond.
		n, writer, reader := len(replicas), 0, 0
		if p.Remote > 0 {
			writer, reader = rng.IntN(n), rng.IntN(n)
		}
		for hop := range n {
			d := &replicas[(reader+hop)%n]
			d.Read, d.Response = exchange(p.Read, p.Response, hop)
		}
		if p.Remote == 0 {
			slices.SortStableFunc(replicas, func(a, b Delays) int { return cmp.Compare(a.Read+a.Response, b.Read+b.Response) })
		}
		for hop := range n {
			d := &replicas[(writer+hop)%n]
			d.Write, d.Ack = exchange(p.Write, p.Ack, hop)
		}
	}
}

// hypercube cuts [0, 1) into as many strata as a block has trials, and samples them without
// replacement. A trial's first draw is one dimension, its second another, and so on.
type hypercube struct {
	block  int
	strata [][]int32 // by dimension, the unused ones first
	left   int       // unused strata in each dimension, before this trial
	drawn  int       // in this trial
}

func (h *hypercube) nextTrial() {
	h.drawn = 0
	if h.left--; h.left <= 0 {
		h.left = h.block
	}
}

func (h *hypercube) draw(rng *rand.Rand) float64 {
	if h.drawn == len(h.strata) {
		unused := make([]int32, h.block)
		for i := range unused {
			unused[i] = int32(i)
		}
		h.strata = append(h.strata, unused)
	}
	unused, pick := h.strata[h.drawn], rng.IntN(h.left)
	stratum := unused[pick]
	unused[pick], unused[h.left-1] = unused[h.left-1], stratum
	h.drawn++
	const belowOne = 1 - 0x1p-53
	return min((float64(stratum)+float64(rng.Float64()))/float64(h.block), belowOne)
}
