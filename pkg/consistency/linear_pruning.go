package consistency

import "slices"

// This file holds the rules by which linearSearch leaves out choices among completed
// operations. If there is a legal order, then there is one that obeys them all.

// takeLegalReads linearizes every minimal read that is legal now, without a choice point.
// A read changes nothing, so taking it early cannot hurt (BenchmarkHeuristics/eager-reads).
func (s *linearSearch) takeLegalReads() {
	if disabled == "eager-reads" {
		return
	}
	for n := 0; n < len(s.window) && (s.future.of[s.state].waiting > 0 || s.future.hasNoOps); {
		if op := &s.ops[s.window[n]]; op.isRead() && (op.need == s.state || op.need == anyState) {
			s.take(n)
		} else {
			n++
		}
	}
}

// hasEarlierEquivalent reports whether an operation with the same effect comes before place n of the
// window. That one returns first, so it is the better choice (symmetry reduction; BenchmarkHeuristics/symmetry).
func (s *linearSearch) hasEarlierEquivalent(n int32) bool {
	op := &s.ops[s.window[n]]
	return disabled != "symmetry" && slices.ContainsFunc(s.window[:n], func(i int32) bool {
		other := &s.ops[i]
		return other.need == op.need && other.set == op.set && other.piece == op.piece
	})
}

// takeUnobservableWrites linearizes the minimal writes that nothing can still see. It is called just
// before another blind write, which hides them (BenchmarkHeuristics/unobservable-writes).
func (s *linearSearch) takeUnobservableWrites() {
	for n := 0; n < len(s.window); {
		if s.isUnobservable(s.window[n]) {
			s.take(n)
		} else {
			n++
		}
	}
}

// isUnobservable reports whether minimal operation i is a blind write that nothing still to be ordered can see.
func (s *linearSearch) isUnobservable(i int32) bool {
	op := &s.ops[i]
	if !op.isBlind() || disabled == "unobservable-writes" {
		return false
	}
	state := &s.future.of[op.set]
	return state.waiting == 0 && !state.hasOptionalExit && (state.nextNeed == none || op.ret < s.future.ops[state.nextNeed].overwrittenBefore)
}

// mustKeepState is forward checking: it reports whether some operation needs the current state and
// returns before anything can set it again. No blind write may then come next (BenchmarkHeuristics/forward-checking).
func (s *linearSearch) mustKeepState() bool {
	state := &s.future.of[s.state]
	if state.hasOptionalEntry || disabled == "forward-checking" {
		return false
	}
	setAgain := afterAll
	if state.nextSet != none {
		// Looking further would stop the search far from the failing operation, where local checks miss it.
		horizon := s.frontier + 4*int32(len(s.window))
		setAgain = s.ops[min(state.nextSet, horizon)].call
	}
	needed := false
	for _, i := range s.window {
		op := &s.ops[i]
		if op.set == s.state {
			return false
		}
		needed = needed || op.need == s.state && op.ret < setAgain
	}
	for i := state.nextNeed; !needed && i != none && s.ops[i].call < setAgain; i = s.future.ops[i].nextNeed {
		needed = s.ops[i].ret < setAgain
	}
	return needed
}

// lookahead tells the rules above which completed operations are still to need or set each state.
type lookahead struct {
	of       []stateLookahead // by state
	ops      []opLookahead
	hasNoOps bool
}

type stateLookahead struct {
	waiting           int32 // how many operations in the window need it
	nextNeed, nextSet int32 // the first from the frontier on to need it and to set it, or none
	// A crashed operation or an append can lead to this state, or start from it.
	hasOptionalEntry, hasOptionalExit bool
}

type opLookahead struct {
	nextNeed, nextSet int32 // the next operations to need, and to set, the same state as this one
	// overwrittenBefore is the latest call of an operation that returned before this one was called. That
	// operation replaces, or is the first to see, the value of any write that returned before then.
	overwrittenBefore int64
}

func newLookahead(r *register) lookahead {
	l := lookahead{of: make([]stateLookahead, r.states), ops: make([]opLookahead, len(r.ops))}
	for state := range l.of {
		l.of[state] = stateLookahead{nextNeed: none, nextSet: none}
	}
	for i := int32(len(r.ops)) - 1; i >= 0; i-- {
		switch op := &r.ops[i]; {
		case !op.crashed:
			l.ops[i].nextNeed, l.ops[i].nextSet = l.of[op.need].nextNeed, l.of[op.set].nextSet
			l.retreat(i, op)
			l.hasNoOps = l.hasNoOps || op.isNoOp()
		case !op.dropped:
			l.of[op.need].hasOptionalExit, l.of[op.set].hasOptionalEntry = true, true
		}
	}
	for step, to := range r.appended {
		l.of[step.from].hasOptionalExit, l.of[to].hasOptionalEntry = true, true
	}
	l.computeOverwrites(r.ops)
	return l
}

func (l *lookahead) computeOverwrites(ops []regOp) {
	open := make([]int32, 0, len(ops)) // not yet returned, and in order of both call and return
	latestCall := beforeAll
	for i := range int32(len(ops)) {
		op := &ops[i]
		for len(open) > 0 && ops[open[0]].ret < op.call {
			latestCall, open = ops[open[0]].call, open[1:]
		}
		l.ops[i].overwrittenBefore = latestCall
		if op.crashed || op.need == op.set {
			continue
		}
		for len(open) > 0 && ops[open[len(open)-1]].ret >= op.ret {
			open = open[:len(open)-1]
		}
		open = append(open, i)
	}
}

// advance moves the frontier past completed operation i, and retreat moves it back.
func (l *lookahead) advance(i int32, op *regOp) {
	l.of[op.need].nextNeed, l.of[op.set].nextSet = l.ops[i].nextNeed, l.ops[i].nextSet
}

func (l *lookahead) retreat(i int32, op *regOp) { l.of[op.need].nextNeed, l.of[op.set].nextSet = i, i }
