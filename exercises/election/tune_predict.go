package election

import (
	"math"
	"time"

	"gonum.org/v1/gonum/mathext"

	"example.com/dsx/pkg/raft"
)

const (
	day = 24 * time.Hour
	// gridPoints is how many evenly spaced values stand for a distribution.
	gridPoints = 256
)

// predictPauses is the needless elections per day that the leader's pauses cause, without loss.
func (c *conditions) predictPauses(s Setting) float64 {
	if !c.pauses() {
		return 0
	}
	width := float64(c.Pause.Max - c.Pause.Min)
	var chance float64
	for i := range gridPoints {
		chance += c.deposedBy(float64(c.Pause.Min)+width*(float64(i)+0.5)/gridPoints, s)
	}
	return chance / gridPoints * c.pausesPerDay()
}

// predictSilences is the needless elections per day if the file's silences befall the leader.
func (c *conditions) predictSilences(s Setting) float64 {
	var elections, chance float64
	var upTo time.Duration
	for _, silence := range c.Sample.Silences {
		if length := min(silence.Length, capTimeouts*s.Timeout); length > upTo { // lengths within 1% share a chance
			upTo = length + length/100
			chance = c.deposedBy(float64(upTo), s)
		}
		elections += chance
	}
	if elections == 0 {
		return 0
	}
	return elections / c.Sample.Days
}

// deposedBy is the chance that a leader is deposed by stopping for so many nanoseconds.
func (c *conditions) deposedBy(length float64, s Setting) float64 {
	const phases = 16
	tick := float64(s.Heartbeat)
	roundTrip := float64(c.MeanRoundTrip) / tick
	var chance float64
	for phase := range phases {
		// The silence began at the last heartbeat, and a candidate needs a round trip of it for the pre-vote.
		chance += c.candidateWithin(length/tick+(float64(phase)+0.5)/phases-roundTrip, s.ticks(), roundTrip/2)
	}
	return chance / phases
}

// candidateWithin is the chance that some follower times out within a silence and
// gets its pre-votes. All are in ticks. One that drew k times out after k-1 and its
// phase. If it drew the least, it may ask while most others still trust the
// leader; the delay of its request makes that less likely.
func (c *conditions) candidateWithin(silence float64, ticks int, delay float64) float64 {
	if silence <= float64(ticks-1) {
		return 0
	}
	followers := c.Nodes - 1
	whole, part := math.Modf(silence - float64(ticks-1))
	tooSoon := math.Pow(max(1-delay, 0), 2)
	var chance float64
	for early := range followers + 1 { // how many have a phase below part
		none := 1.0
		for rank := range followers { // by phase
			draws := whole
			if rank < early {
				draws++
			}
			draws = min(draws, float64(ticks))
			if rank+1 < raft.Majority(c.Nodes) && draws > 0 {
				draws -= tooSoon
			}
			none *= 1 - draws/float64(ticks)
		}
		chance += float64((atLeast(early, followers, part) - atLeast(early+1, followers, part)) * (1 - none))
	}
	return chance
}

// predictNetwork is the needless elections per day that loss and delay cause, or
// NaN if a round trip outlasts the timeout. Either the leader's check finds too
// many followers silent, or a majority misses the leader and one of them drew
// the shortest timeout.
func (c *conditions) predictNetwork(s Setting) float64 {
	if c.MeanRoundTrip >= s.window() {
		return math.NaN()
	}
	message, roundTrip := c.lateness(s)
	followers, majority, ticks := c.Nodes-1, raft.Majority(c.Nodes), s.ticks()
	arrives := 1 - c.Loss
	stepsDown := atLeast(c.Nodes-majority+1, followers, silent(roundTrip, arrives*arrives, ticks))
	deposed := float64(atLeast(majority, followers, silent(message, arrives, ticks-1)) * math.Pow(arrives, float64(2*(majority-1))))
	// The first has one chance in each timeout; the second, one in ticks at each tick.
	return min(stepsDown+deposed, 1) * float64(day) / float64(s.window())
}

// lateness is the shares of messages and of round trips that take 0, 1, 2... whole ticks.
func (c *conditions) lateness(s Setting) (message, roundTrip []float64) {
	var grid [gridPoints]time.Duration
	for i := range grid {
		grid[i] = min(c.Sample.Quantile((float64(i)+0.5)/gridPoints)/2, capTimeouts*s.Timeout)
	}
	size := 2*grid[gridPoints-1]/s.Heartbeat + 1
	message, roundTrip = make([]float64, size), make([]float64, size)
	for _, there := range grid {
		message[there/s.Heartbeat] += 1.0 / gridPoints
		for _, back := range grid {
			roundTrip[(there+back)/s.Heartbeat] += 1.0 / (gridPoints * gridPoints)
		}
	}
	return message, roundTrip
}

// silent is the chance that nothing arrives in a window of ticks, when one message is sent at each tick.
func silent(lateness []float64, arrives float64, window int) float64 {
	chance, inWindow := 1.0, 0.0
	for sent := range len(lateness) + window - 1 { // in ticks before the window's end
		if sent < len(lateness) {
			inWindow += lateness[sent]
		}
		if sent >= window {
			inWindow -= lateness[sent-window]
		}
		chance *= 1 - float64(arrives*inWindow)
	}
	return chance
}

// atLeast is the chance of k or more among n independent events of chance p.
func atLeast(k, n int, p float64) float64 {
	switch {
	case k <= 0:
		return 1
	case k > n:
		return 0
	}
	return mathext.RegIncBeta(float64(k), float64(n-k+1), p)
}
