package input_test

import (
	"fmt"
	"testing"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/random"
)

// These benchmarks show each hand-written container beside the plain code that it replaces.

const million = 1_000_000

// requests returns two million keys drawn from a million.
func requests() [][]byte {
	rng, texts := random.New(1), make([][]byte, 2*million)
	for i := range texts {
		texts[i] = fmt.Append(nil, "user:", rng.IntN(million))
	}
	return texts
}

func measure(b *testing.B, name string, work func()) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			work()
		}
	})
}

func BenchmarkNames(b *testing.B) {
	texts := requests()
	numbers := make([]int32, len(texts))
	measure(b, "AppendNumbers", func() { new(input.Names).AppendNumbers(numbers[:0], texts) })
	measure(b, "Number", func() {
		var names input.Names
		for i, text := range texts {
			numbers[i] = names.Number(text)
		}
	})
	measure(b, "plain", func() {
		names := map[string]int32{}
		for i, text := range texts {
			number, known := names[string(text)]
			if !known {
				number = int32(len(names))
				names[string(text)] = number
			}
			numbers[i] = number
		}
	})
}

func BenchmarkTexts(b *testing.B) {
	texts := requests()
	measure(b, "Texts", func() {
		var list input.Texts
		for _, text := range texts {
			list.Add(text)
		}
	})
	measure(b, "plain", func() {
		var list []string
		for _, text := range texts {
			list = input.Append(list, string(text))
		}
	})
}

func BenchmarkGrowth(b *testing.B) {
	type record [6]int64 // about the size of an operation in a history
	fill := func(list []record, add func([]record, record) []record) {
		for range million {
			list = add(list, record{})
		}
	}
	measure(b, "WithCapacity", func() { fill(input.WithCapacity[record](nil, million+million/4), input.Append) })
	measure(b, "Append", func() { fill(nil, input.Append) })
	measure(b, "plain", func() { fill(nil, func(list []record, r record) []record { return append(list, r) }) })
}
