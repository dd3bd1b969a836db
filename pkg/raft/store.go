package raft

// Op says what a command does.
type Op uint8

// The operations.
const (
	NoOp Op = iota // what a new leader appends, to learn what is committed (§8)
	Put
	Get // never enters the log
)

// Key names one of the store's 256 registers, each of which holds 0 at first.
type Key uint8

// Command is an operation on the key-value store.
type Command struct {
	Op  Op
	Key Key
	// Client is who waits for the answer, and Seq numbers its commands from 1. A
	// client has one under way at a time, and may send it again to any node: it
	// takes effect once. With Seq 0 there is no client, and no answer.
	Client uint16
	Seq    uint32
	Value  int32
}

// store is the replicated state machine. It lives in memory, and is rebuilt from the log after a crash.
type store struct {
	values table[int32]  // by key
	latest table[uint32] // by client: the Seq of its last applied command
}

func (s *store) reset() {
	if s != nil {
		s.values, s.latest = s.values[:0], s.latest[:0]
	}
}

func (s *store) value(key Key) int32 {
	if s == nil {
		return 0
	}
	return s.values.get(int(key))
}

// hasApplied reports whether c is a retry of a command that has taken effect.
func (n *Node) hasApplied(c Command) bool {
	return c.Seq != 0 && n.store != nil && n.config.Rules.IsRepeat(c.Seq, n.store.latest.get(int(c.Client)))
}

func (n *Node) apply(c Command) {
	if c.Op != Put || n.hasApplied(c) {
		return
	}
	if n.store == nil {
		n.store = new(store)
	}
	n.store.values.set(int(c.Key), c.Value)
	if c.Seq != 0 {
		n.store.latest.set(int(c.Client), c.Seq)
	}
}

// table maps small numbers to values, which are zero until set.
type table[T any] []T

func (t table[T]) get(i int) (value T) {
	if i < len(t) {
		value = t[i]
	}
	return value
}

func (t *table[T]) set(i int, value T) {
	var zero T
	for len(*t) <= i {
		*t = append(*t, zero)
	}
	(*t)[i] = value
}
