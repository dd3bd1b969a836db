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

// Store is the replicated state machine. It is volatile, and is rebuilt from the log after a crash.
type Store struct {
	Values  map[Key]int32
	LastSeq map[uint16]uint32 // by client: the Seq of its last executed command
}

func (s *Store) put(command Command) {
	if s.Values == nil {
		s.Values = map[Key]int32{}
	}
	s.Values[command.Key] = command.Value
	if command.Seq == 0 {
		return
	}
	if s.LastSeq == nil {
		s.LastSeq = map[uint16]uint32{}
	}
	s.LastSeq[command.Client] = command.Seq
}
