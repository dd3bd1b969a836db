package consistency

import "strconv"

// Level is a consistency model.
type Level uint8

// The levels, strongest first.
const (
	Linearizable Level = iota
	Sequential
	Causal // causal memory
	CausalConvergence
	WeakCausal
	ReadYourWrites
	MonotonicReads
	MonotonicWrites
	WritesFollowReads
	Eventual
)

var levelNames = [...]string{
	"linearizable", "sequential", "causal", "causal-convergence", "weak-causal",
	"read-your-writes", "monotonic-reads", "monotonic-writes", "writes-follow-reads", "eventual",
}

// Levels lists every level, strongest first.
func Levels() []Level {
	levels := make([]Level, len(levelNames))
	for i := range levels {
		levels[i] = Level(i)
	}
	return levels
}

// String returns the level's name, such as "weak-causal".
func (l Level) String() string { return nameOf(l, levelNames[:]) }

// nameOf gives a constant's name, and any other value's number.
func nameOf[T ~uint8](value T, names []string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}

// Verdict says whether a history satisfies a level.
type Verdict uint8

// The verdicts.
const (
	Unknown Verdict = iota
	Holds
	Fails
)

// String returns "unknown", "holds" or "fails".
func (v Verdict) String() string { return nameOf(v, []string{"unknown", "holds", "fails"}) }
