package election

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"example.com/dsx/pkg/raft"
)

// formulaNeeds names the assumption of the split formula that c breaks, or is empty.
func (c Config) formulaNeeds() string {
	switch {
	case c.Nodes == 1 || !c.hasMajority():
		return "" // the network cannot matter
	case c.Delay.Min != c.Delay.Max || c.Loss > 0:
		return "a fixed delay and no loss"
	case 2*c.Delay.Max >= c.Timeout.Min:
		return "a round trip shorter than the shortest timeout"
	}
	return ""
}

// competitorsForSplit is how many others must become candidates to deny the first one
// a majority. With a fixed delay it gets the vote of every node that is not a candidate.
func (c Config) competitorsForSplit() int { return c.up() - raft.Majority(c.Nodes) + 1 }

// predictedSplits is the exact chance that the first term elects nobody, or NaN
// (Ongaro, "Consensus: Bridging Theory and Practice", chapter 9).
//
// A competitor is a node that times out within one delay of the first. Among uniform
// draws, the gap from the first to the k-th after it is distributed like the
// k-th smallest draw, which is a beta distribution.
func (s setup) predictedSplits() float64 {
	width := s.timeout.Max - s.timeout.Min
	switch {
	case s.formulaNeeds() != "":
		return math.NaN()
	case !s.hasMajority():
		return 1
	case s.Nodes == 1:
		return 0
	case s.Delay.Max >= width:
		return 1
	}
	k := s.competitorsForSplit()
	return mathext.RegIncBeta(float64(k), float64(s.up()-k+1), float64(s.Delay.Max)/float64(width))
}
