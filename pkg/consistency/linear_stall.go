package consistency

import "math/bits"

// This file is what the search does when it gets no further. With many clients, backing
// up one choice at a time tries every order of unrelated operations before it reaches a
// wrong turn, and to prove a failure it would have to back up to the very start.

// stall describes the search since it last got further than ever.
type stall struct {
	since           int64 // the steps that had been used then
	deadEnds, tries int32
	refutations     int32
	whim            whim // of the frames that are opened now
}

// whim changes the order in which a frame tries its choices, but leaves none out.
type whim struct {
	seed  int32
	spare regState // the operations that set this state are put off
}

// mayStartOver goes back some way after every few dead ends, usually not far, to try another order.
// The longer that has been of no help, the more seldom it does. The dead ends stay known,
// so the search still ends, and misses nothing.
func (s *registerSearch) mayStartOver() {
	const deadEndsPerTry, leastBack = 8, 8
	if s.stall.deadEnds++; s.stall.deadEnds < deadEndsPerTry+s.stall.tries/4 {
		return
	}
	s.stall.deadEnds = 0
	s.stall.tries++
	s.stall.whim = whim{seed: s.stall.tries}
	if s.stall.tries%3 != 0 { // most often, what the stuck operation needs was used up too soon
		s.stall.whim.spare = s.ops[s.stuck].need
	}
	back := leastBack << bits.TrailingZeros32(uint32(s.stall.tries))
	s.frames = s.frames[:max(1, len(s.frames)-back)]
	frame := &s.frames[len(s.frames)-1]
	frame.cursor, frame.whim = 0, s.stall.whim
}

// isRefuted asks, ever more seldom and with ever more steps, whether the operations around the stuck one fail by themselves.
func (s *registerSearch) isRefuted() bool {
	const leastPatience = 1 << 14
	patience := int64(leastPatience+len(s.ops)) << (2 * s.stall.refutations)
	if s.refuter == nil || s.meter.used-s.stall.since < patience {
		return false
	}
	s.stall.refutations++
	share := &meter{ctx: s.meter.ctx, limit: min(patience/4, s.meter.limit-s.meter.used)}
	var refuted bool
	s.stuck, refuted = s.refuter.refutes(s.stuck, share)
	s.meter.used += share.used
	return refuted
}

// keyRefuter tests parts of a key while the search of the whole is under way.
type keyRefuter struct {
	h         *History
	ids       []int32
	explainer *keyExplainer // made when it is first needed
}

// refutes looks for a failure near the stuck operation, and says where it looked. The first
// time, it prefers a plainly impossible operation, which the search might never reach.
func (r *keyRefuter) refutes(stuck int32, m *meter) (near int32, fails bool) {
	near = stuck
	if r.explainer == nil {
		r.explainer = newKeyExplainer(&linearChecker{h: r.h}, r.ids, m)
		if stale := r.explainer.firstUnsupplied(); stale != noOp {
			near = stale
		}
	}
	r.explainer.meter, r.explainer.perTry = m, m.limit/2
	if _, fails = r.explainer.failureAround([]int32{near}); !fails {
		near = stuck
	}
	return near, fails
}

// firstUnsupplied finds an operation all of whose suppliers came too late or had been overwritten.
func (e *keyExplainer) firstUnsupplied() int32 {
	for i := range int32(len(e.ids)) {
		op := e.asRegister(i)
		value, finds := sought(&op)
		if !finds || op.Outcome != OK || e.trie != nil {
			continue
		}
		last, since := e.lastOverwrite(op.Call)
		completed, _ := e.supply(supplierList(int32(value), false), op.Return)
		crashed, _ := e.supply(supplierList(int32(value), true), op.Return)
		supplied := len(crashed) > 0 || len(completed) > 0 && completed[len(completed)-1].reach >= since
		if !supplied && (last != noOp || value != e.h.Initial) {
			return i
		}
	}
	return noOp
}
