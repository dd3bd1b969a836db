package replication

import (
	"time"

	"example.com/dsx/pkg/consistency"
	"example.com/dsx/pkg/replication"
	"example.com/dsx/pkg/sim"
)

// operation is a request as its client saw it. A read's Context is that of its answer.
type operation struct {
	replication.Request
	call, done time.Duration
	answered   bool
	found      []replication.Value // by a read, or by the read that a write is based on
}

// store is a design on the simulator, with a record of its clients' operations.
type store struct {
	*sim.Sim[replication.Message]
	replicas []replication.Replica
	timeout  time.Duration
	ops      []operation // in order of call; an ID is an index plus 1
}

func newStore(nodes int, config replication.Config, delay sim.Distribution, seed uint64) (*store, error) {
	replicas, err := replication.NewCluster(nodes, config)
	if err != nil {
		return nil, err
	}
	s, err := sim.New(sim.Config{Seed: seed, Network: sim.Network{Delay: delay}}, replicas)
	if err != nil {
		return nil, err
	}
	return &store{Sim: s, replicas: replicas, timeout: timeout * config.MaxDelay}, nil
}

// nodeOf returns the only node that a client sends requests to.
func (s *store) nodeOf(client uint16) sim.NodeID { return sim.NodeID(int(client) % len(s.replicas)) }

func (s *store) submit(op operation) error {
	op.ID = uint32(len(s.ops) + 1)
	s.ops = append(s.ops, op)
	return s.Submit(op.call, s.nodeOf(op.Client), replication.ClientRequest(op.Request))
}

// recordAnswer records an answer of the latest step, and returns its operation unless the client has timed out.
func (s *store) recordAnswer(reply *replication.Message) *operation {
	answer := reply.Reply()
	op := &s.ops[answer.ID-1]
	if s.Now() > op.call+s.timeout {
		return nil
	}
	if op.done, op.answered = s.Now(), true; op.Value == 0 {
		op.found, op.Context = answer.Values, answer.Context
	}
	return op
}

// historyOf returns the operations with their times in the given unit. Each read must have returned at most one value.
func historyOf(ops []operation, unit time.Duration) consistency.History {
	h := consistency.History{Timed: true, Ops: make([]consistency.Op, len(ops))}
	for i, op := range ops {
		entry := consistency.Op{
			Call: int64(op.call / unit), Return: int64(max(op.call, op.done) / unit),
			Process: int32(op.Client), Key: int32(op.Key), Kind: consistency.Write, Value: consistency.Value(op.Value),
		}
		if op.Value == 0 {
			entry.Kind, entry.Value = consistency.Read, consistency.Value(newest(op.found))
		}
		if !op.answered {
			entry.Outcome = consistency.Crashed
		}
		h.Ops[i] = entry
	}
	return h
}

// newest is the latest of the values that a read found, since values rise with time, or else 0.
func newest(found []replication.Value) replication.Value {
	if len(found) == 0 {
		return 0
	}
	return found[len(found)-1]
}
