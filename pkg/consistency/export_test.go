package consistency

import (
	"context"
	"math/rand/v2"
	"slices"

	"example.com/dsx/pkg/random"
)

// LaggingHistory is what 50 clients see of lagging replicas. If sticky, it is sequential.
func LaggingHistory(ops, keys int, sticky bool) *History {
	return laggingStore{ops: ops, clients: 50, keys: keys, lag: 100, sticky: sticky, crashes: 0.01, renumber: true}.history(random.New(6))
}

// SomeClaimsFail reports whether any of some random sets of claims about a history of one key is taken for a failure.
func SomeClaimsFail(ctx context.Context, h *History, rng *rand.Rand, sets int) bool {
	c := &linearChecker{h: h}
	if c.groupByKey(); len(c.open) == 0 {
		return false
	}
	e := newKeyExplainer(c, c.byKey.of(0), newMeter(ctx, 0))
	e.perTry = e.meter.limit
	for range sets {
		claims, dropped := e.claimsAround([]int32{rng.Int32N(int32(len(e.ids)))}, rng.IntN(len(e.ids))), rng.Float64()
		if e.fails(slices.DeleteFunc(claims, func(keyClaim) bool { return rng.Float64() < dropped })) {
			return true
		}
	}
	return false
}
