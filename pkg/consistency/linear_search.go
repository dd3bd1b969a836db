package consistency

import "slices"

// registerSearch looks for a legal order depth first (Wing and Gong), and
// remembers its dead ends (Lowe). If there is a legal order then there is one
// with all of these properties, so it tries no others:
//
//   - A read comes as soon as it is enabled and legal.
//   - Of enabled operations with the same effect, the one that returns first comes first.
//   - An enabled write that nothing can still see hides just before the next write.
//   - Crashed operations come only in runs that lead, without repeating a state
//     or a blind write on the way, to a completed operation that needs them.
//   - A crashed write is not spent where a crashed compare-and-set would do.
type registerSearch struct {
	reg     *register
	ops     []regOp
	meter   *meter
	refuter *keyRefuter // nil in a refuter's own searches

	hasIdle bool // some operation appends nothing, and so is legal anywhere
	state   regState
	// window holds the enabled completed operations in order of return. The
	// completed ones still to be ordered are these, and all from frontier on.
	window   []int32
	frontier int32
	left     []stateDemand // by state
	ahead    []outlook     // by operation
	trail    []int32       // the operations taken, in order
	frames   []searchFrame
	crashes  crashPool
	memo     deadEnds

	deepest, stuck int32 // the furthest frontier, and the operation that was most urgent there
	stall          stall
	scratch        []int32
}

// stateDemand counts what is still to be ordered.
type stateDemand struct {
	needs, sets int32
	waiting     int32 // how many of the needs are in the window
	next        int32 // the first of the others, or noOp
	feeds       bool  // a crashed operation or an append can start from this state
	renewable   bool  // one can lead to it
}

// outlook is what the search knows of a completed operation before it is enabled.
type outlook struct {
	// since is the latest call of an operation that returned before this one was called. That operation
	// replaces, or is the first to see, whatever a write had left that returned before then.
	since int64
	next  int32 // the next completed operation that needs the same state, or noOp
}

// searchFrame is a point of choice.
type searchFrame struct {
	trail, frontier, cursor int32
	state                   regState
	whim                    whim
	inRun                   bool // the last operation crashed, and nothing has used its effect yet
	lastChance              bool // the state must not be overwritten yet
}

// check first lets each crashed operation take effect any number of times. That
// search is far smaller, and its verdict stands unless its order does repeat one.
func (s *registerSearch) check(r *register, m *meter, refuter *keyRefuter) keyVerdict {
	s.reg, s.ops, s.meter, s.refuter = r, r.ops, m, refuter
	s.lookAhead()
	v := s.run(true)
	if v.verdict == Holds && s.repeatsACrash() {
		v = s.run(false)
	}
	s.meter, s.refuter = nil, nil
	return v
}

// lookAhead sets each operation's since.
func (s *registerSearch) lookAhead() {
	s.ahead = zeroed(s.ahead, len(s.ops))
	// From first on, returns lists the open operations that none called later outlives.
	returns, first, since := s.scratch[:0], 0, beforeAll
	for i := range s.ops {
		op := &s.ops[i]
		for ; first < len(returns) && s.ops[returns[first]].ret < op.call; first++ {
			since = s.ops[returns[first]].call
		}
		if s.ahead[i].since = since; op.crashed || op.need == op.set {
			continue
		}
		for len(returns) > first && s.ops[returns[len(returns)-1]].ret >= op.ret {
			returns = returns[:len(returns)-1]
		}
		returns = append(returns, int32(i))
	}
	s.scratch = returns
}

// repeatsACrash reports whether the order has a crashed operation twice.
func (s *registerSearch) repeatsACrash() bool {
	if len(s.crashes.members) == 0 {
		return false
	}
	taken := zeroed(s.scratch, len(s.ops))
	s.scratch = taken
	for _, i := range s.trail {
		if taken[i]++; taken[i] > 1 {
			return true
		}
	}
	return false
}

func (s *registerSearch) reset(reuseCrashes bool) {
	s.state, s.frontier, s.deepest, s.hasIdle = s.reg.initial, 0, -1, false
	s.window, s.trail, s.frames = s.window[:0], slices.Grow(s.trail[:0], len(s.ops)), slices.Grow(s.frames[:0], len(s.ops)/2)
	s.left = zeroed(s.left, len(s.reg.states))
	for state := range s.left {
		s.left[state].next = noOp
	}
	for i := int32(len(s.ops) - 1); i >= 0; i-- {
		switch op := &s.ops[i]; {
		case !op.crashed:
			s.ahead[i].next, s.left[op.need].next = s.left[op.need].next, i
			s.hasIdle = s.hasIdle || op.isRead() && op.need == anyState
			s.left[op.need].needs++
			s.left[op.set].sets++
		case !op.dropped:
			s.left[op.need].feeds, s.left[op.set].renewable = true, true
			s.left[op.set].sets++
		}
	}
	for step, to := range s.reg.appended {
		s.left[step.from].feeds, s.left[to].renewable = true, true
		s.left[to].sets++
	}
	s.crashes.reset(s.ops, reuseCrashes)
	s.memo.reset()
	s.admit()
}

func (s *registerSearch) run(reuseCrashes bool) keyVerdict {
	s.reset(reuseCrashes)
	s.takeReads()
	s.pushFrame(false)
	for len(s.window) > 0 {
		if !s.meter.spend(len(s.window)) {
			return keyVerdict{reason: OutOfBudget}
		}
		frame := &s.frames[len(s.frames)-1]
		switch i := s.nextChoice(frame); {
		case i != noOp:
			if inRun := s.choose(i); inRun || !s.isDeadEnd() {
				s.pushFrame(inRun)
				continue
			}
		case frame.inRun:
			s.frames = s.frames[:len(s.frames)-1]
		case len(s.frames) == 1 || s.isRefuted():
			return keyVerdict{verdict: Fails, near: []int32{s.stuck}}
		case !s.rememberDeadEnd():
			return keyVerdict{reason: OutOfMemory}
		default:
			s.frames = s.frames[:len(s.frames)-1]
			s.mayStartOver()
		}
		s.backTo(&s.frames[len(s.frames)-1])
	}
	return keyVerdict{verdict: Holds, order: s.trail}
}

func (s *registerSearch) pushFrame(inRun bool) {
	if s.frontier > s.deepest {
		s.stall = stall{since: s.meter.used}
	}
	s.frames = append(s.frames, searchFrame{
		trail: int32(len(s.trail)), frontier: s.frontier, state: s.state, whim: s.stall.whim, inRun: inRun, lastChance: s.isLastChance(),
	})
	if s.frontier >= s.deepest && len(s.window) > 0 {
		s.deepest, s.stuck = s.frontier, s.window[0]
	}
}

func (s *registerSearch) after(op *regOp) regState {
	if op.piece != 0 {
		return max(unseenState, s.reg.appended[appendStep{s.state, op.piece}])
	}
	return op.set
}

// choose takes an operation and all that goes with it, and reports whether that leaves a run of crashed ones open.
func (s *registerSearch) choose(i int32) bool {
	op := &s.ops[i]
	hidden := s.isHidden(op)
	if op.isBlind() {
		s.takeHiddenWrites()
	}
	s.state = s.after(op)
	switch {
	case op.crashed:
		s.crashes.take(i)
		s.trail = append(s.trail, i)
	case hidden: // it need not be the last of those that were just taken
		s.state = unseenState
	default:
		s.take(slices.Index(s.window, i))
	}
	taken := len(s.trail)
	s.takeReads()
	return op.crashed && len(s.trail) == taken
}

func (s *registerSearch) takeHiddenWrites() {
	for n := 0; n < len(s.window); {
		if s.isHidden(&s.ops[s.window[n]]) {
			s.take(n)
		} else {
			n++
		}
	}
}

func (s *registerSearch) takeReads() {
	for n := 0; n < len(s.window) && (s.left[s.state].waiting > 0 || s.hasIdle); {
		if op := &s.ops[s.window[n]]; op.isRead() && (op.need == s.state || op.need == anyState) {
			s.take(n)
		} else {
			n++
		}
	}
}

// take orders the operation at place n of the window. Only taking the first enables others.
func (s *registerSearch) take(n int) {
	i := s.window[n]
	s.meter.used += int64(1 + len(s.window)/16)
	s.trail = append(s.trail, i)
	s.left[s.ops[i].need].needs--
	s.left[s.ops[i].set].sets--
	s.left[s.ops[i].need].waiting--
	for at := n + 1; at < len(s.window); at++ { // usually too few to repay a call of copy
		s.window[at-1] = s.window[at]
	}
	if s.window = s.window[:len(s.window)-1]; n == 0 {
		s.admit()
	}
}

func (s *registerSearch) admit() {
	for ; int(s.frontier) < len(s.ops); s.frontier++ {
		op := &s.ops[s.frontier]
		if op.crashed {
			continue
		}
		if len(s.window) > 0 && s.ops[s.window[0]].ret < op.call {
			return
		}
		s.enable(s.frontier)
		s.left[op.need].next = s.ahead[s.frontier].next
	}
}

// enable inserts an operation into the window. It looks from the end, where a new one usually belongs.
func (s *registerSearch) enable(i int32) {
	s.window = append(s.window, i)
	window, ret := s.window, s.ops[i].ret
	n := len(window) - 1
	for ; n > 0; n-- {
		other := window[n-1]
		if otherRet := s.ops[other].ret; otherRet < ret || otherRet == ret && other < i {
			break
		}
		window[n] = other
	}
	window[n] = i
	s.left[s.ops[i].need].waiting++
	s.meter.used += int64(len(window)-n) / 16
}

func (s *registerSearch) backTo(f *searchFrame) {
	if f.frontier != s.frontier {
		s.retreat(f.frontier)
	}
	for _, i := range slices.Backward(s.trail[f.trail:]) {
		op := &s.ops[i]
		if op.crashed {
			s.crashes.giveBack(i)
			continue
		}
		s.left[op.need].needs++
		s.left[op.set].sets++
		if i < s.frontier {
			s.enable(i)
		}
	}
	s.trail, s.state = s.trail[:f.trail], f.state
}

// retreat takes back the admission of the operations from frontier on.
func (s *registerSearch) retreat(frontier int32) {
	for ; s.frontier > frontier; s.frontier-- {
		if op := &s.ops[s.frontier-1]; !op.crashed {
			s.left[op.need].next = s.frontier - 1
		}
	}
	kept := s.window[:0]
	for _, i := range s.window {
		if i < frontier {
			kept = append(kept, i)
		} else {
			s.left[s.ops[i].need].waiting--
		}
	}
	s.window = kept
}
