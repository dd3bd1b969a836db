package replication

import (
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// Raft is package raft behind this package's requests. A follower passes them on
// to the leader, which confirms reads as well as writes with a majority.
type Raft struct{}

func (Raft) replica(c cluster, self sim.NodeID) (Replica, error) {
	config := raft.Config{
		ElectionTimeout: sim.Uniform{Min: c.electionTimeout(self), Max: c.electionTimeout(self) + c.MaxDelay},
		Heartbeat:       c.heartbeat(),
	}
	if self == 0 {
		config.FirstTimeout = c.MaxDelay
	}
	node, err := raft.NewNode(config)
	return &raftReplica{node: node}, err
}

type raftReplica struct {
	node    *raft.Node
	inner   raft.Env
	callers map[uint16]caller // by client: its latest request
}

func (n *raftReplica) Reset() { n.node.Reset() }

func (n *raftReplica) LocalValues(key Key) ([]Value, bool) {
	return valuesOf(Value(n.node.Value(raft.Key(key)))), true
}

func (n *raftReplica) Start(env *Env) error {
	n.callers = map[uint16]caller{}
	return n.step(env, n.node.Start)
}

func (n *raftReplica) Timeout(env *Env, timer sim.Timer) error {
	return n.step(env, func(inner *raft.Env) error { return n.node.Timeout(inner, timer) })
}

func (n *raftReplica) Receive(env *Env, from sim.NodeID, m Message) error {
	switch leader, _ := n.node.Leader(); {
	case m.kind == consensus:
		return n.step(env, func(inner *raft.Env) error { return n.node.Receive(inner, from, m.raft) })
	case m.kind == clientReply:
		env.Send(sim.Outside, m)
	case leader != env.Self:
		forward(env, from, leader, m)
	case m.request.ID > n.callers[m.request.Client].ID:
		return n.propose(env, caller{m.request, from})
	}
	return nil
}

func (n *raftReplica) propose(env *Env, c caller) error {
	n.callers[c.Client] = c
	command := raft.Command{Op: raft.Put, Key: raft.Key(c.Key), Client: c.Client, Seq: c.ID, Value: int32(c.Value)}
	if c.Value == 0 {
		command.Op = raft.Get
	}
	return n.step(env, func(inner *raft.Env) error {
		return n.node.Receive(inner, sim.Outside, raft.ClientRequest{Command: command})
	})
}

// step runs one of the node's handlers, and translates what it asks for.
func (n *raftReplica) step(env *Env, handler func(*raft.Env) error) error {
	n.inner.Clear()
	n.inner.Self, n.inner.Nodes, n.inner.Now, n.inner.Rand = env.Self, env.Nodes, env.Now, env.Rand
	if err := handler(&n.inner); err != nil {
		return err
	}
	env.Timers = append(env.Timers, n.inner.Timers...)
	for _, out := range n.inner.Messages {
		if reply, ok := out.Body.(raft.ClientReply); !ok {
			env.Send(out.To, Message{kind: consensus, raft: out.Body})
		} else if c := n.callers[reply.Command.Client]; reply.Success && c.ID == reply.Command.Seq {
			var found []Value
			if c.Value == 0 {
				found = valuesOf(Value(reply.Command.Value))
			}
			c.reply(env, found)
		}
	}
	return nil
}
