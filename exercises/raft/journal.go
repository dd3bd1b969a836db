package raft

import (
	"time"

	"example.com/dsx/pkg/consistency"
	"example.com/dsx/pkg/raft"
)

// journal is what the clients of a run saw.
type journal struct {
	// history can be checked at any moment: an operation counts as crashed until
	// it is answered. Its processes are the clients, from 0. Its moments count
	// calls and returns, so their order survives a replay in which no time passes.
	history consistency.History
	moments int64
	spans   []span // by operation
}

// span is when an operation was first sent, and when it was answered, if it has been.
type span struct{ sent, answered time.Duration }

// call records that a command has begun, and returns its operation.
func (j *journal) call(command raft.Command, now time.Duration) int {
	op := consistency.Op{
		Call: j.moments, Return: j.moments, Process: int32(command.Client), Key: int32(command.Key),
		Kind: consistency.Read, Outcome: consistency.Crashed,
	}
	if command.Op == raft.Put {
		op.Kind, op.Value = consistency.Write, consistency.Value(command.Value)
	}
	j.history.Timed = true
	j.history.Ops, j.spans = append(j.history.Ops, op), append(j.spans, span{sent: now})
	j.moments++
	return len(j.spans) - 1
}

// complete records that an operation was answered, with the value that it put or found.
func (j *journal) complete(index int, value int32, now time.Duration) {
	op := &j.history.Ops[index]
	op.Return, op.Value, op.Outcome = j.moments, consistency.Value(value), consistency.OK
	j.spans[index].answered = now
	j.moments++
}
