package random_test

import (
	"testing"

	"example.com/dsx/pkg/random"
)

func BenchmarkNew(b *testing.B) {
	for trial := uint64(0); b.Loop(); trial++ {
		random.New(1, trial).Uint64()
	}
}

func BenchmarkReset(b *testing.B) {
	var stream random.Stream
	for trial := uint64(0); b.Loop(); trial++ {
		stream.Reset(1, trial).Uint64()
	}
}
