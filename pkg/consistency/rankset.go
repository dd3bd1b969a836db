package consistency

import "math/bits"

// nodeSet is a set of small numbers.
type nodeSet []uint64

func (s nodeSet) has(v int32) bool { return s[v/64]>>(v%64)&1 != 0 }
func (s nodeSet) flip(v int32)     { s[v/64] ^= 1 << (v % 64) }

// rankSet is a set of small numbers that finds its next member quickly however sparse it is.
type rankSet struct{ words, occupied nodeSet }

func newRankSet(n int) rankSet { return rankSet{make(nodeSet, n/64+1), make(nodeSet, n/4096+1)} }

func (s rankSet) flip(v int32) {
	s.words.flip(v)
	if (s.words[v/64] != 0) != s.occupied.has(v/64) {
		s.occupied.flip(v / 64)
	}
}

// from gives the least member that is at least v, or noNode.
func (s rankSet) from(v int32) int32 {
	if rest := s.words[v/64] >> (v % 64); rest != 0 {
		return v + int32(bits.TrailingZeros64(rest))
	}
	for word := v/64 + 1; int(word/64) < len(s.occupied); word = (word/64 + 1) * 64 {
		if rest := s.occupied[word/64] >> (word % 64); rest != 0 {
			word += int32(bits.TrailingZeros64(rest))
			return word*64 + int32(bits.TrailingZeros64(s.words[word]))
		}
	}
	return noNode
}
