package consistency

import "slices"

// linearSearch is the backtracking algorithm of Wing and Gong ("Testing and verifying concurrent
// objects", 1993). An operation is minimal if no operation that is still to be ordered returned
// before it was called. The search linearizes a minimal operation that is legal in the current
// state, and backtracks when there is none. As in Lowe ("Testing for linearizability", 2017), it
// memoises the configurations that failed, so that it explores each only once.
//
// This file is the algorithm, and linear_memo.go the memoisation. The rest is heuristics:
// linear_candidates.go orders the choices, linear_pruning.go and linear_crashes.go leave out
// needless ones, and linear_restart.go and linear_local.go help when there is no progress.
type linearSearch struct {
	*register
	meter *meter

	// The configuration: the state, and what is still to be ordered. Of the completed
	// operations, that is those in the window and all from frontier on.
	state    regState
	window   []int32 // the minimal completed operations, in order of return
	frontier int32
	crashes  crashPool

	order  []int32 // the operations linearized so far
	frames []searchFrame
	memo   memo

	future   lookahead
	progress progress
	local    *localCheck // nil within a local check
}

// searchFrame is a choice point: what it takes to return to a configuration, and which choice is next.
type searchFrame struct {
	ordered, frontier int32
	state             regState
	cursor            int32
	shuffle           shuffle
	afterCrash        bool // the last operation crashed, and nothing has used its effect yet
	mustKeepState     bool
}

func newLinearSearch(r *register, m *meter, local *localCheck) *linearSearch {
	return &linearSearch{
		register: r, meter: m, local: local, state: r.initial, crashes: newCrashPool(r.ops), future: newLookahead(r),
		window: make([]int32, 0, 8), order: make([]int32, 0, len(r.ops)), frames: make([]searchFrame, 0, len(r.ops)/2), progress: progress{frontier: none},
	}
}

func (s *linearSearch) run() keyVerdict {
	s.extendWindow()
	s.takeLegalReads()
	s.pushFrame(false)
	for len(s.window) > 0 {
		if !s.meter.spend(len(s.window)) {
			return keyVerdict{reason: OutOfBudget}
		}
		frame := &s.frames[len(s.frames)-1]
		if i := s.nextCandidate(frame); i != none {
			afterCrash := s.linearize(i)
			if afterCrash || !s.failedBefore() {
				s.pushFrame(afterCrash)
			} else {
				s.backtrackTo(frame)
			}
			continue
		}
		// Every choice has failed. Just after a crash some were not allowed, so that proves nothing worth memoising.
		s.frames = s.frames[:len(s.frames)-1]
		if !frame.afterCrash {
			if len(s.frames) == 0 || s.failsLocally() {
				return keyVerdict{verdict: Fails, near: []int32{s.progress.stuck}}
			}
			if !s.memoiseFailure() {
				return keyVerdict{reason: OutOfMemory}
			}
			s.maybeRestart()
		}
		s.backtrackTo(&s.frames[len(s.frames)-1])
	}
	return keyVerdict{verdict: Holds, order: s.order}
}

func (s *linearSearch) pushFrame(afterCrash bool) {
	s.noteProgress()
	s.frames = append(s.frames, searchFrame{
		ordered: int32(len(s.order)), frontier: s.frontier, state: s.state,
		shuffle: s.progress.shuffle, afterCrash: afterCrash, mustKeepState: s.mustKeepState(),
	})
}

// linearize orders operation i next, along with those that need no choice.
// It reports whether i crashed and no read has used its effect.
func (s *linearSearch) linearize(i int32) (afterCrash bool) {
	op := &s.ops[i]
	next := s.after(op, s.state)
	if !op.crashed && s.isUnobservable(i) { // it need not be the last of those that are taken now
		next = unseenState
	}
	if op.isBlind() {
		s.takeUnobservableWrites()
	}
	if op.crashed {
		s.crashes.use(i)
		s.order = append(s.order, i)
	} else if n := slices.Index(s.window, i); n >= 0 {
		s.take(n)
	}
	s.state = next
	s.takeLegalReads()
	return op.crashed && s.order[len(s.order)-1] == i
}

// take moves the operation at place n of the window to the order.
func (s *linearSearch) take(n int) {
	i := s.window[n]
	s.meter.used += int64(1 + len(s.window)/16)
	s.order, s.window = append(s.order, i), slices.Delete(s.window, n, n+1)
	s.future.of[s.ops[i].need].waiting--
	s.extendWindow()
}

// extendWindow adds the operations that have become minimal.
func (s *linearSearch) extendWindow() {
	for ; int(s.frontier) < len(s.ops); s.frontier++ {
		op := &s.ops[s.frontier]
		if op.crashed {
			continue
		}
		if len(s.window) > 0 && s.ops[s.window[0]].ret < op.call {
			return
		}
		s.addToWindow(s.frontier)
		s.future.advance(s.frontier, op)
	}
}

func (s *linearSearch) addToWindow(i int32) {
	n := len(s.window)
	for n > 0 && s.returnsBefore(i, s.window[n-1]) {
		n--
	}
	s.window = slices.Insert(s.window, n, i)
	s.future.of[s.ops[i].need].waiting++
	s.meter.used += int64(len(s.window)-n) / 16
}

// returnsBefore breaks ties by position, so that a set of operations has only one window.
func (s *linearSearch) returnsBefore(i, j int32) bool {
	return s.ops[i].ret < s.ops[j].ret || s.ops[i].ret == s.ops[j].ret && i < j
}

// backtrackTo restores the configuration of a frame.
func (s *linearSearch) backtrackTo(f *searchFrame) {
	for ; s.frontier > f.frontier; s.frontier-- {
		if op := &s.ops[s.frontier-1]; !op.crashed {
			s.future.retreat(s.frontier-1, op)
		}
	}
	minimal := s.window[:0]
	for _, i := range s.window {
		if i < s.frontier {
			minimal = append(minimal, i)
		} else {
			s.future.of[s.ops[i].need].waiting--
		}
	}
	s.window = minimal
	for _, i := range slices.Backward(s.order[f.ordered:]) {
		if s.ops[i].crashed {
			s.crashes.undo(i)
		} else if i < s.frontier {
			s.addToWindow(i)
		}
	}
	s.order, s.state = s.order[:f.ordered], f.state
}
