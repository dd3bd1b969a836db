package raftgrade

import (
	"context"
	"errors"
	"reflect"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/cluster/rafttext"
	"example.com/dsx/internal/learner"
	"example.com/dsx/pkg/raft"
)

// maxRememberedBytes bounds the JSON of the steps that a machine remembers.
const maxRememberedBytes = 32 << 20

// The cost of a call, by roughly the time that it takes. Budgets are in these units, so that no result depends on the clock.
const (
	answerCost  = 1
	restartCost = 500
	timeoutCost = shrinkBudget / 2
)

// machine is the learner's step function. A step is pure, so the program is asked for each only once.
type machine struct {
	ctx      context.Context
	program  learner.Program
	commands map[string]raft.Command // that have been handed out, by their text
	steps    map[call]outcome
	logs     map[string]*knownLog // by node
	bytes    int                  // of the steps
	cost     int                  // of all the calls so far
}

type outcome struct {
	*result
	err error
}

func newMachine(ctx context.Context, program learner.Program) *machine {
	return &machine{ctx: ctx, program: program, commands: map[string]raft.Command{}, steps: map[call]outcome{}, logs: map[string]*knownLog{}}
}

// handOut returns the text of a command, which may be in logs from now on.
func (m *machine) handOut(command raft.Command) string {
	command.Seq = 0 // a retry is the same text again
	text := rafttext.Command(command)
	m.commands[text] = command
	return text
}

// step returns the result of a call, which hands over the given message if it has one.
func (m *machine) step(c call, received message) (*result, error) {
	o, known := m.steps[c]
	if known {
		return o.result, o.err
	}
	o.result, o.err = m.ask(c, received)
	if _, programsFault := errors.AsType[*learner.Error](o.err); o.err == nil || programsFault {
		m.remember(c, o)
	}
	return o.result, o.err
}

func (m *machine) remember(c call, o outcome) {
	if m.bytes > maxRememberedBytes {
		clear(m.steps)
		m.bytes = 0
	}
	if m.steps[c] = o; o.err == nil {
		m.bytes += len(o.state) + len(o.saved) + len(c.request) + len(c.reply)
	}
}

func (m *machine) ask(c call, received message) (*result, error) {
	names := cluster.Names(cluster.NodeIDs(c.nodes)...)
	results, err := m.program.Exchange(m.ctx, c.asRequest(names))
	if m.cost += costOf(err); err != nil {
		return nil, err
	}
	if m.logs[c.node] == nil {
		m.logs[c.node] = &knownLog{}
	}
	return (&reader{op: c.op, names: names, commands: m.commands, known: m.logs[c.node]}).read(results[0], received)
}

func costOf(err error) int {
	switch fault, ok := errors.AsType[*learner.Error](err); {
	case !ok:
		return answerCost
	case fault.Kind == learner.TimedOut:
		return timeoutCost
	default:
		return restartCost
	}
}

// takenStep is a call that a run made, and what came of it.
type takenStep struct {
	call
	received message
	outcome
}

// repeat asks a new process for some steps, and returns the first whose visible result is not as before, or nil.
func (m *machine) repeat(steps []takenStep) (*takenStep, error) {
	learner.Restart(m.program)
	for i, step := range steps {
		again, err := m.ask(step.call, step.received)
		if _, programsFault := errors.AsType[*learner.Error](err); err != nil && !programsFault {
			return nil, err
		}
		if (err == nil) != (step.err == nil) || err == nil && !reflect.DeepEqual(again.visible, step.visible) {
			return &steps[i], nil
		}
	}
	return nil, nil
}
