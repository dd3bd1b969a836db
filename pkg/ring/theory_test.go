package ring

import (
	"fmt"
	"math"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
)

func TestFormulasGiveTheFamiliarFiguresForEqualNodes(t *testing.T) {
	four, five, six := numbered("n", 4), numbered("n", 5), numbered("n", 6)
	for name, c := range map[string]struct{ got, want float64 }{
		"deviation":        {Deviation(five, []int64{2298, 1787, 1831, 2178, 1906}), 201.62},
		"ring deviation":   {ExpectedRingDeviation(five, 150, 10_000), 151.3},
		"modulo deviation": {ExpectedModuloDeviation(five, 10_000), 40},
		"ring removal":     {ExpectedRingMoves(five, four), 1.0 / 5},
		"ring addition":    {ExpectedRingMoves(five, six), 1.0 / 6},
		"modulo removal":   {ExpectedModuloMoves(five, four), 4.0 / 5},
		"modulo 4 to 6":    {ExpectedModuloMoves(four, six), 1 - 2.0/6},
	} {
		if math.Abs(c.got/c.want-1) > 3e-4 {
			t.Errorf("%s = %v, want %v", name, c.got, c.want)
		}
	}
}

func TestModuloMovesAgreeWithEnumeration(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		before, after := drawNodes(t, "before"), drawNodes(t, "after")
		from, to := must(NewModulo(ModuloConfig{Nodes: before, Hash: MD5})), must(NewModulo(ModuloConfig{Nodes: after, Hash: MD5}))
		period, moved := TotalWeight(before)*TotalWeight(after), 0.0
		for position := range uint32(period) {
			if before[from.At(position)].Name != after[to.At(position)].Name {
				moved++
			}
		}
		if got, want := ExpectedModuloMoves(before, after), moved/float64(period); math.Abs(got-want) > 1e-12 {
			t.Fatalf("formula = %v, enumeration = %v", got, want)
		}
	})
}

func TestWeightedRingsMatchTheFormulasOnAverage(t *testing.T) {
	const rings, keys, virtualNodes = 2000, 200, 8
	var squares, moves []float64
	var before, after []Node
	for trial := range rings {
		name := func(s string) string { return fmt.Sprint(s, trial) }
		before = []Node{{name("a"), 1}, {name("b"), 2}, {name("c"), 4}}
		after = []Node{{name("b"), 4}, {name("c"), 2}, {name("d"), 3}}
		from, to := must(New(Config{Nodes: before, Hash: XXHash, VirtualNodes: virtualNodes})), must(New(Config{Nodes: after, Hash: XXHash, VirtualNodes: virtualNodes}))
		loads, moved := make([]int64, len(before)), 0.0
		for i := range keys {
			key := strconv.Itoa(trial*keys + i)
			loads[from.Locate([]byte(key))]++
			if from.Owner(key) != to.Owner(key) {
				moved++
			}
		}
		squares, moves = append(squares, math.Pow(Deviation(before, loads), 2)), append(moves, moved/keys)
	}
	agree := func(name string, samples []float64, want float64) {
		mean, spread := stat.MeanStdDev(samples, nil)
		if math.Abs(mean-want) > 4*stat.StdErr(spread, rings) {
			t.Errorf("%s: mean %v, formula %v", name, mean, want)
		}
	}
	agree("squared deviation", squares, math.Pow(ExpectedRingDeviation(before, virtualNodes, keys), 2))
	agree("moves", moves, ExpectedRingMoves(before, after))
}
