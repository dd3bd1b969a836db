package ring

import (
	"math"
	"slices"
	"testing"
)

func TestNginxUnplacedIsTheShareOfPositionsWhoseWalkFindsNoServer(t *testing.T) {
	const samples = 1 << 16
	nodes := Numbered(20)
	points := nginxPoints(nodes)
	slices.Sort(points)
	for _, downs := range []int{0, 3, 16, 18, 19, 20} {
		down := func(index int) bool { return index < downs }
		want := 0.0
		for sample := range uint32(samples) {
			at, _ := slices.BinarySearch(points, newPoint(sample<<16, 0))
			tries := 0
			for tries <= 20 && down(points[(at+tries)%len(points)].node()) {
				tries++
			}
			if tries > 20 && downs != len(nodes)-1 { // a lone server gets every turn
				want += 1.0 / samples
			}
		}
		if got, err := NginxUnplaced(nodes, down); err != nil || math.Abs(got-want) > want/50 {
			t.Errorf("%d down: got %v, %v, want %v", downs, got, err, want)
		}
	}
}
