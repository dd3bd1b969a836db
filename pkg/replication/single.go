package replication

import (
	"cmp"
	"slices"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// SingleLeader sends every write through one node, which replicates its data to the
// rest. A follower that stops hearing from it starts an election in a new epoch, and
// leads with the newest data of a majority.
type SingleLeader struct {
	// Synchronous acknowledges a write once a majority has it, and reads at the leader,
	// which does not ask whether it still leads. Otherwise the leader acknowledges
	// at once, and any node answers reads from its own copy.
	Synchronous bool
	// Fenced makes nodes refuse a leader whose epoch is over, which then steps down.
	// Otherwise followers accept the latest message of any leader, and a leader never steps down.
	Fenced bool
}

func (d SingleLeader) replica(c cluster, _ sim.NodeID) (Replica, error) {
	return &singleLeader{SingleLeader: d, cluster: c}, nil
}

// snapshot is the whole store, which is small enough to send in place of a log.
type snapshot struct {
	epoch, seq int
	values     []Value
}

func (s snapshot) after(other snapshot) bool {
	return cmp.Or(cmp.Compare(s.epoch, other.epoch), cmp.Compare(s.seq, other.seq)) > 0
}

// pendingWrite is a change that waits for a majority. A new leader's first has no caller.
type pendingWrite struct {
	snapshot
	caller *caller
}

const (
	heartbeatTimer sim.Timer = iota
	electionTimer
)

type singleLeader struct {
	SingleLeader
	cluster cluster

	// What survives a crash.
	data   snapshot
	epoch  int // the newest heard of
	booted bool

	leader     sim.NodeID
	votes      map[sim.NodeID]bool // while it is a candidate
	newestData snapshot            // the newest data of the voters
	ackedSeq   []int               // by node: the seq that it has acknowledged
	pending    []pendingWrite
	committed  []Value // what reads see; nil until a majority has followed this leader
}

func (n *singleLeader) Reset() {
	*n = singleLeader{SingleLeader: n.SingleLeader, cluster: n.cluster, data: snapshot{values: make([]Value, n.cluster.Keys)}}
}

func (n *singleLeader) LocalValues(key Key) ([]Value, bool) {
	return valuesOf(n.data.values[key]), true
}

func (n *singleLeader) Start(env *Env) error {
	if n.becomeFollower(env, sim.Nobody); env.Self == 0 && !n.booted {
		n.becomeLeader(env, n.data)
	}
	n.booted = true
	return nil
}

func (n *singleLeader) Timeout(env *Env, timer sim.Timer) error {
	if timer == heartbeatTimer {
		n.replicateData(env)
		return nil
	}
	n.becomeFollower(env, sim.Nobody)
	n.epoch = (n.epoch/env.Nodes+1)*env.Nodes + int(env.Self) // no other node can choose it
	n.votes, n.newestData = map[sim.NodeID]bool{env.Self: true}, n.data
	env.Broadcast(Message{kind: requestVote, snapshot: snapshot{epoch: n.epoch}})
	return nil
}

func (n *singleLeader) Receive(env *Env, from sim.NodeID, m Message) error {
	switch m.kind {
	case clientRequest:
		n.serve(env, from, m)
	case clientReply:
		env.Send(sim.Outside, m)
	case replicate:
		if n.checkEpoch(env, from, m.snapshot.epoch) && n.leader != env.Self {
			n.onReplicate(env, from, m.snapshot)
		}
	case replicateAck:
		if n.leader == env.Self && m.snapshot.epoch == n.data.epoch {
			n.ackedSeq[from] = max(n.ackedSeq[from], m.snapshot.seq)
			n.commit(env)
		}
	case requestVote:
		if n.checkEpoch(env, from, m.snapshot.epoch) {
			env.Send(from, Message{kind: vote, snapshot: n.data, epoch: m.snapshot.epoch})
		}
	case vote:
		if n.votes != nil && m.epoch == n.epoch {
			n.onVote(env, from, m.snapshot)
		}
	case staleEpoch:
		n.observeEpoch(env, m.epoch)
	}
	return nil
}

// checkEpoch reports whether to accept a message sent in an epoch. With fencing, an old epoch is rejected.
func (n *singleLeader) checkEpoch(env *Env, from sim.NodeID, epoch int) bool {
	if n.Fenced && epoch < n.epoch {
		env.Send(from, Message{kind: staleEpoch, epoch: n.epoch})
		return false
	}
	n.observeEpoch(env, epoch)
	return true
}

func (n *singleLeader) observeEpoch(env *Env, epoch int) {
	if n.Fenced && epoch > n.epoch {
		n.becomeFollower(env, sim.Nobody)
	}
	n.epoch = max(n.epoch, epoch)
}

func (n *singleLeader) becomeFollower(env *Env, leader sim.NodeID) {
	n.leader, n.votes, n.pending = leader, nil, nil
	env.StopTimer(heartbeatTimer)
	env.SetTimer(electionTimer, n.cluster.electionTimeout(env.Self))
}

func (n *singleLeader) onReplicate(env *Env, from sim.NodeID, data snapshot) {
	n.becomeFollower(env, from)
	if data.epoch != n.data.epoch || data.seq > n.data.seq {
		n.data = data
	}
	if n.Synchronous {
		env.Send(from, Message{kind: replicateAck, snapshot: n.data})
	}
}

func (n *singleLeader) onVote(env *Env, from sim.NodeID, data snapshot) {
	if n.votes[from] = true; data.after(n.newestData) {
		n.newestData = data
	}
	if len(n.votes) >= raft.Majority(env.Nodes) {
		n.becomeLeader(env, n.newestData)
	}
}

func (n *singleLeader) becomeLeader(env *Env, data snapshot) {
	n.leader, n.votes, n.committed, n.ackedSeq = env.Self, nil, nil, make([]int, env.Nodes)
	n.data.epoch = n.epoch
	env.StopTimer(electionTimer)
	n.change(env, data.values, nil)
}

func (n *singleLeader) serve(env *Env, from sim.NodeID, m Message) {
	c := caller{m.request, from}
	switch {
	case c.Value == 0 && !n.Synchronous:
		c.reply(env, valuesOf(n.data.values[c.Key]))
	case n.leader != env.Self:
		forward(env, from, n.leader, m)
	case c.Value != 0:
		values := slices.Clone(n.data.values)
		values[c.Key] = c.Value
		n.change(env, values, &c)
	case n.committed != nil:
		c.reply(env, valuesOf(n.committed[c.Key]))
	}
}

func (n *singleLeader) change(env *Env, values []Value, c *caller) {
	n.data.seq, n.data.values = n.data.seq+1, values
	n.ackedSeq[env.Self] = n.data.seq
	n.pending = append(n.pending, pendingWrite{n.data, c})
	n.replicateData(env)
	n.commit(env)
}

func (n *singleLeader) replicateData(env *Env) {
	env.Broadcast(Message{kind: replicate, snapshot: n.data})
	env.SetTimer(heartbeatTimer, n.cluster.heartbeat())
}

// commit acknowledges the writes that enough nodes hold.
func (n *singleLeader) commit(env *Env) {
	for len(n.pending) > 0 && (!n.Synchronous || n.ackCount(n.pending[0].seq) >= raft.Majority(env.Nodes)) {
		done := n.pending[0]
		if n.committed, n.pending = done.values, n.pending[1:]; done.caller != nil {
			done.caller.reply(env, nil)
		}
	}
}

func (n *singleLeader) ackCount(seq int) (count int) {
	for _, held := range n.ackedSeq {
		if held >= seq {
			count++
		}
	}
	return count
}
