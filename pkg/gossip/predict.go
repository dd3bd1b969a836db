package gossip

import "math"

// Prediction is the expected cost of telling every node.
type Prediction struct {
	Rounds, Messages float64
}

// Predict follows the expected number of uninformed nodes from round to
// round (the mean-field approximation). It leaves out the variance of the first
// rounds, which matters most to pull, so it tends to be a little low.
// Both figures are NaN for a Config that New refuses.
func Predict(c Config) Prediction {
	if c.validate() != nil {
		return Prediction{Rounds: math.NaN(), Messages: math.NaN()}
	}
	var p Prediction
	others, fanout, arrives := float64(c.Nodes-1), float64(c.Fanout), 1-c.Loss
	for uninformed := others; uninformed > 1e-9; {
		informed := others + 1 - uninformed
		// The round is played only if some node does not know yet.
		played := 1 - math.Pow(1-uninformed/others, others)
		p.Rounds += played
		missed := 1.0
		if c.Mode&Push != 0 {
			p.Messages += float64(played * informed * fanout)
			missed *= math.Pow(1-arrives*fanout/others, informed)
		}
		if c.Mode&Pull != 0 {
			p.Messages += float64(uninformed * fanout * (1 + arrives*informed/others))
			missed *= math.Pow(1-arrives*arrives*informed/others, fanout)
		}
		uninformed = float64(uninformed * missed)
	}
	return p
}

// LeadingTerms is the number of rounds for many nodes, a fan-out of 1 and no
// loss, up to a constant: log₂ n + ln n for push (Pittel, 1987), log₂ n + log₂ ln n
// for pull and log₃ n + log₂ ln n for push-pull (Karp et al., 2000).
func (m Mode) LeadingTerms(nodes int) float64 {
	ln := math.Log(float64(nodes))
	switch m {
	case Push:
		return ln/math.Ln2 + ln
	case Pull:
		return ln/math.Ln2 + math.Log2(ln)
	default:
		return ln/math.Log(3) + math.Log2(ln)
	}
}
