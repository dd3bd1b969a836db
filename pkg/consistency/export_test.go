package consistency

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
)

// Without switches a heuristic off until the end of a test or benchmark, which must not be parallel.
func Without(tb testing.TB, heuristic string) {
	tb.Helper()
	disabled = heuristic
	tb.Cleanup(func() { disabled = "" })
}

// SomeClaimsFail reports whether any of some random sets of claims about a history of one key is taken for a failure.
func SomeClaimsFail(ctx context.Context, h *History, rng *rand.Rand, sets int) bool {
	keys := keysBySize(h)
	if len(keys) == 0 {
		return false
	}
	sortByCall(h, keys[0])
	e := newKeyExplainer(h, keys[0], newMeter(ctx, 0))
	e.perTry = e.meter.limit
	for range sets {
		claims, dropped := e.claimsAround([]int32{rng.Int32N(int32(len(e.ids)))}, rng.IntN(len(e.ids))), rng.Float64()
		if e.fails(slices.DeleteFunc(claims, func(keyClaim) bool { return rng.Float64() < dropped })) {
			return true
		}
	}
	return false
}
