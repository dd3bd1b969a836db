package consistency

import (
	"math/bits"

	"example.com/dsx/pkg/random"
)

// progress describes the furthest point that a linearSearch has reached, and the search since then.
type progress struct {
	frontier int32
	stuck    int32 // the operation there that returns first
	steps    int64 // that had been used then

	failures    int32 // since the last restart
	restarts    int32
	shuffle     shuffle // for the frames that are pushed now
	localChecks int32
}

func (s *linearSearch) noteProgress() {
	if s.frontier > s.progress.frontier {
		s.progress = progress{frontier: s.frontier, steps: s.meter.used}
	}
	if s.frontier == s.progress.frontier && len(s.window) > 0 {
		s.progress.stuck = s.window[0]
	}
}

// maybeRestart is a partial random restart. With many clients, plain backtracking tries every order
// of unrelated operations before it reaches the wrong choice. So after every few failures the search
// drops some frames, usually few, and tries their choices in another order. The memo is kept and
// restarts grow rarer, so the search still ends and misses nothing (BenchmarkHeuristics/restarts).
func (s *linearSearch) maybeRestart() {
	const failuresPerRestart, leastFrames = 8, 8
	p := &s.progress
	p.failures++
	if p.failures < failuresPerRestart+p.restarts/4 || disabled == "restarts" {
		return
	}
	p.failures = 0
	p.restarts++
	p.shuffle = shuffle{seed: p.restarts}
	if p.restarts%3 != 0 && disabled != "save-needed-write" {
		p.shuffle.saved = s.ops[p.stuck].need
	}
	dropped := leastFrames << bits.TrailingZeros32(uint32(p.restarts))
	s.frames = s.frames[:max(1, len(s.frames)-dropped)]
	frame := &s.frames[len(s.frames)-1]
	frame.cursor, frame.shuffle = 0, p.shuffle
}

// shuffle changes the order in which a frame tries its choices after a restart, but leaves none out.
type shuffle struct {
	seed int32
	// Often the write that the stuck operation needs was used too soon, so the
	// operations that set this state are tried last (BenchmarkHeuristics/save-needed-write).
	saved regState
}

// shuffled inverts the preference for one operation in eight.
func (s *linearSearch) shuffled(preferred bool, i int32, shuffle shuffle) bool {
	if set := s.ops[i].set; set == shuffle.saved && set != s.ops[s.window[0]].need {
		return false
	}
	return preferred != (random.Derive(uint64(shuffle.seed), uint64(i))%8 == 0)
}
