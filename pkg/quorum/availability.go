package quorum

import (
	"fmt"
	"math"
	"math/big"
	"slices"
)

// Availability is the chance that a quorum is up, in two forms that keep their
// digits where the chance itself would round to 1.
type Availability struct {
	// Unavailability is the chance that too few replicas are up. Like any
	// float64 it underflows to 0 near 1e-324.
	Unavailability float64
	// Nines is -log10 of that chance, so 3 for 99.9%. It does not underflow, and
	// is +Inf only when replicas never fail.
	Nines float64
}

// AvailabilityOf returns the availability of a quorum of k among n replicas,
// each of which is down independently with probability down.
//
// It takes the chance of being down because a float64 such as 0.999999999 has
// already lost half the digits of its distance from 1.
func AvailabilityOf(k, n int, down float64) (Availability, error) {
	if k < 1 || k > n {
		return Availability{}, fmt.Errorf("quorum: the quorum is %d; it must be from 1 to N = %d", k, n)
	}
	all, err := Availabilities(n, down)
	if err != nil {
		return Availability{}, err
	}
	return all[k-1], nil
}

// Availabilities returns AvailabilityOf(k, n, down) at index k-1, for every k at the cost of one.
func Availabilities(n int, down float64) ([]Availability, error) {
	if n < 1 {
		return nil, fmt.Errorf("quorum: N is %d; it must be at least 1", n)
	}
	if err := checkChance(down); err != nil {
		return nil, err
	}
	if down == 0 {
		return slices.Repeat([]Availability{{Nines: math.Inf(1)}}, n), nil
	}
	// The binomial terms for 0, 1, 2... replicas up are all positive, so nothing
	// cancels, and big.Float neither underflows nor differs between CPUs.
	q, odds, term, sum := bigFloat(down), bigFloat(1), bigFloat(1), bigFloat(0)
	odds.Sub(odds, q).Quo(odds, q)
	for range n {
		term.Mul(term, q)
	}
	all := make([]Availability, n)
	var factor big.Float
	for up := range all {
		all[up] = fromUnavailability(sum.Add(sum, term))
		term.Mul(term, odds)
		term.Mul(term, factor.SetInt64(int64(n-up)))
		term.Quo(term, factor.SetInt64(int64(up+1)))
	}
	return all, nil
}

func checkChance(down float64) error {
	if down >= 0 && down <= 1 {
		return nil
	}
	return fmt.Errorf("quorum: the chance of being down is %v; it must be from 0 to 1", down)
}

func fromUnavailability(chance *big.Float) Availability {
	if chance.Sign() == 0 {
		return Availability{Nines: math.Inf(1)}
	}
	unavailability, _ := chance.Float64()
	return Availability{Unavailability: unavailability, Nines: nines(chance)}
}

func bigFloat(x float64) *big.Float { return big.NewFloat(x).SetPrec(128) }

// nines returns -log10(p) for 0 < p ≤ 1.
func nines(p *big.Float) float64 {
	var mantissa big.Float
	exponent := p.MantExp(&mantissa)
	fraction, _ := mantissa.Float64()
	if exponent > 0 || exponent == 0 && fraction == 1 {
		return 0 // p rounds to 1
	}
	return -(math.Log(fraction) + float64(float64(exponent)*math.Ln2)) / math.Ln10
}
