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
	slices.SortStableFunc(points, byPosition)
	for _, downs := range []int{0, 3, 16, 18, 19, 20} {
		down := func(index int) bool { return index < downs }
		want := 0.0
		for sample := range uint32(samples) {
			at := successor(points, sample<<16)
			tries := 0
			for tries <= 20 && down(int(points[(at+tries)%len(points)].node)) {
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

// The model is nginx's lookup: the first line's point at a position, then on to the next while its address is down.
func TestNginxWalksPastTheSharedPointsOfAnAddressThatIsDown(t *testing.T) {
	lines := []Node{{"a:1", 1}, {"down:1", 1000}, {"b:1", 1500}, {"a:1", 1500}}
	built := must(SchemeNginx.Build(Cluster{Nodes: []Node{{"a:1", 1500}, {"b:1", 1500}}, Upstream: lines})).(*continuum)
	all := nginxPoints(lines)
	slices.SortStableFunc(all, byPosition)
	points, contested := slices.CompactFunc(slices.Clone(all), func(a, b point) bool { return a.position == b.position }), 0
	for i, p := range all[:len(all)-1] {
		if all[i+1].position != p.position {
			continue
		}
		at := successor(points, p.position)
		for ; points[at%len(points)].node == 1; at++ {
			contested++
		}
		if got, want := built.nodes[built.index.owner(p.position)].Name, lines[points[at%len(points)].node].Name; got != want {
			t.Errorf("position %d: got %s, want %s", p.position, got, want)
		}
	}
	if contested == 0 {
		t.Error("the address that is down shares no point")
	}
}
