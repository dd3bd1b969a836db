package raft

import (
	"time"

	"example.com/dsx/pkg/consistency"
	"example.com/dsx/pkg/raft"
)

// recorder keeps the history of what the clients of a run saw.
type recorder struct {
	// history can be checked at any moment: an operation counts as crashed until
	// it is answered. Its processes are the clients, from 0. Its timestamps count
	// calls and returns, so their order survives a replay in which no time passes.
	history consistency.History
	clock   int64
	spans   []span // by operation
}

// span is when an operation was first sent, and when it was answered, if it has been.
type span struct{ sent, answered time.Duration }

// call records that a command has begun, and returns its operation.
func (r *recorder) call(command raft.Command, now time.Duration) int {
	op := consistency.Op{
		Call: r.clock, Return: r.clock, Process: int32(command.Client), Key: int32(command.Key),
		Kind: consistency.Read, Outcome: consistency.Crashed,
	}
	if command.Op == raft.Put {
		op.Kind, op.Value = consistency.Write, consistency.Value(command.Value)
	}
	r.history.Timed = true
	r.history.Ops, r.spans = append(r.history.Ops, op), append(r.spans, span{sent: now})
	r.clock++
	return len(r.spans) - 1
}

// complete records that an operation was answered, with the value that it put or found.
func (r *recorder) complete(index int, value int32, now time.Duration) {
	op := &r.history.Ops[index]
	op.Return, op.Value, op.Outcome = r.clock, consistency.Value(value), consistency.OK
	r.spans[index].answered = now
	r.clock++
}
