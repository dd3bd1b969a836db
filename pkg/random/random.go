// Package random derives independent, repeatable random streams from one seed.
//
// A stream is named by a path of numbers, such as (trial, node). Drawing more
// from one stream never shifts another, so a run is the same whatever the order
// or the number of cores on which its parts execute.
package random

import "math/rand/v2"

// Derive returns the seed of the stream that path names under seed. Nearby
// seeds and paths give unrelated results.
func Derive(seed uint64, path ...uint64) uint64 {
	state := mix(seed)
	for _, step := range path {
		state = mix(state + step)
	}
	return state
}

// New returns a generator for the stream that path names under seed.
func New(seed uint64, path ...uint64) *rand.Rand {
	return new(Stream).Reset(seed, path...)
}

// Stream is a generator that can be pointed at another stream without
// allocating, for loops over many trials. Call Reset before drawing from it,
// and again after copying it.
type Stream struct {
	rand.Rand
	source rand.PCG
}

// Reset moves s to the start of the stream that New(seed, path...) gives, and
// returns its generator.
func (s *Stream) Reset(seed uint64, path ...uint64) *rand.Rand {
	state := Derive(seed, path...)
	s.source.Seed(state, mix(state))
	s.Rand = *rand.New(&s.source)
	return &s.Rand
}

// mix is one step of SplitMix64 (Steele, Lea and Flood, 2014), a bijection in
// which every input bit affects every output bit.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
