package ring

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
)

func TestAWalkThatSkipsFindsWhatOneThatDoesNotWould(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		const heavy, light = 2, 3
		points := make([]point, rapid.IntRange(1, 6).Draw(t, "blocks")*blockSize+rapid.IntRange(-1, 1).Draw(t, "more"))
		for at := range points {
			points[at] = point{node: int32(at % heavy)}
		}
		place := rapid.IntRange(0, len(points)-1)
		for i, at := range rapid.SliceOfNDistinct(place, light, 2*light, rapid.ID).Draw(t, "light points") {
			points[at] = point{node: int32(heavy + i%light)}
		}
		w := newWalker(points, heavy+light)
		for start := range points {
			var want []int
			for at := start; len(want) < heavy+light; at++ {
				if node := int(points[at%len(points)].node); !slices.Contains(want, node) {
					want = append(want, node)
				}
			}
			if got := w.appendDistinct(nil, start, heavy+light+1); !slices.Equal(got, want) {
				t.Fatalf("from %d: got %v, want %v", start, got, want)
			}
		}
	})
}
