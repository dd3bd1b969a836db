package consistency

// nextCandidate gives the next operation to try at a choice point, or none. It tries the completed
// operations before the crashed ones, and each kind in two passes, the preferred ones first.
func (s *linearSearch) nextCandidate(f *searchFrame) int32 {
	width, classes := int32(len(s.window)), int32(len(s.crashes.classes))
	for f.cursor < 2*width {
		n, firstPass := placeInPass(f.cursor, width)
		f.cursor++
		if i := s.window[n]; s.isAllowed(&s.ops[i], f) && s.isPreferred(i, f.shuffle) == firstPass && !s.hasEarlierEquivalent(n) {
			return i
		}
	}
	first := &s.ops[s.window[0]]
	for f.cursor < 2*(width+classes) {
		class, firstPass := placeInPass(f.cursor-2*width, classes)
		f.cursor++
		s.meter.used++
		if i := s.crashes.next(class, first.ret); i != none {
			// Preferred is one that the first operation to return needs (BenchmarkHeuristics/needed-crash-first).
			op := &s.ops[i]
			if preferred := op.set == first.need || disabled == "needed-crash-first"; preferred == firstPass && s.isAllowed(op, f) && s.isUsefulCrash(op) {
				return i
			}
		}
	}
	return none
}

// placeInPass splits a cursor that runs twice over a list of the given length.
func placeInPass(cursor, length int32) (place int32, firstPass bool) {
	if cursor < length {
		return cursor, true
	}
	return cursor - length, false
}

// isAllowed reports whether op is legal in the current state, and not pruned.
func (s *linearSearch) isAllowed(op *regOp, f *searchFrame) bool {
	if op.need != anyState {
		return op.need == s.state
	}
	return !f.mustKeepState && !wastesCrash(op, f)
}

// isPreferred orders the choices.
func (s *linearSearch) isPreferred(i int32, shuffle shuffle) bool {
	var preferred bool
	switch op := &s.ops[i]; {
	case op.need != anyState: // a compare-and-set, whose state may not come back (BenchmarkHeuristics/cas-first)
		preferred = disabled != "cas-first"
	case op.piece != 0: // an append that leads towards a text that was read (BenchmarkHeuristics/observed-append-first)
		preferred = s.after(op, s.state) != unseenState && disabled != "observed-append-first"
	default: // a write that the first operation to return needs (BenchmarkHeuristics/needed-write-first)
		preferred = op.set == s.ops[s.window[0]].need && s.future.of[s.state].waiting == 0 && disabled != "needed-write-first"
	}
	if shuffle.seed != 0 {
		return s.shuffled(preferred, i, shuffle)
	}
	return preferred
}
