package raft

import (
	"time"

	"example.com/dsx/pkg/consistency"
	"example.com/dsx/pkg/raft"
)

// journal is what the clients of a run saw. The zero value is ready.
type journal struct {
	// History can be checked at any moment: an operation counts as crashed until
	// it is answered. Its processes are the clients, from 0. Its moments count
	// calls and returns, so their order survives a replay in which no time passes.
	History consistency.History
	// Spans gives the clients' own times, by operation.
	Spans []span
	// Answered is how many operations have returned.
	Answered int
}

// span is when an operation was first sent, and when it was answered, if it has been.
type span struct {
	Call, Return time.Duration
}

// moment is how many calls and returns there have been.
func (j *journal) moment() int64 { return int64(len(j.History.Ops) + j.Answered) }

// Call records that a command has begun, and returns its index.
func (j *journal) Call(client int, command raft.Command, now time.Duration) int {
	op := consistency.Op{
		Call: j.moment(), Return: j.moment(), Process: int32(client), Key: int32(command.Key),
		Kind: consistency.Read, Outcome: consistency.Crashed,
	}
	if command.Op == raft.Put {
		op.Kind, op.Value = consistency.Write, consistency.Value(command.Value)
	}
	j.History.Timed = true
	j.History.Ops, j.Spans = append(j.History.Ops, op), append(j.Spans, span{Call: now})
	return len(j.Spans) - 1
}

// Complete records that the command with that index was answered, with the value that it put or found.
func (j *journal) Complete(index int, value int32, now time.Duration) {
	op := &j.History.Ops[index]
	op.Return, op.Value, op.Outcome = j.moment(), consistency.Value(value), consistency.OK
	j.Spans[index].Return = now
	j.Answered++
}
