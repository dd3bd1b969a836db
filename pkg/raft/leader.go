package raft

import "example.com/dsx/pkg/sim"

// office is what a node keeps only while it stands or leads.
type office struct {
	peers          []peer // by node
	reads          []read // not yet answered, oldest first
	voters, grants int    // how many nodes have granted a vote, and in how many replies
	votes          int    // what those count for
	replicated     Index  // a majority holds the log up to here
	round          uint32 // how many reads have arrived
	self           sim.NodeID
	room           [usualSize]peer // for peers
}

// peer is what a candidate or a leader knows of another node.
type peer struct {
	next  Index  // the first entry to send it
	match Index  // it is known to hold the log up to here
	sent  Index  // where the latest request to it ended
	round uint32 // the latest that it has answered
	heard bool   // since the last check of the quorum
	voted bool
}

// majority reports whether the leader and the followers that agree make a majority.
func (o *office) majority(agrees func(*peer) bool) bool {
	count := 1
	for i := range o.peers {
		if i != int(o.self) && agrees(&o.peers[i]) {
			count++
		}
	}
	return count >= Majority(len(o.peers))
}

// seekOffice begins a candidacy, with nothing left of any earlier one.
func (n *Node) seekOffice(env *Env) {
	o := n.office
	if o == nil || len(o.peers) != env.Nodes {
		o = new(office)
		n.office, o.peers = o, resized(o.room[:], env.Nodes)
	} else {
		clear(o.peers)
	}
	o.reads, o.voters, o.grants, o.votes, o.round, o.self = o.reads[:0], 0, 0, 0, 0, env.Self
}

func (n *Node) takeOffice(env *Env) {
	n.role, n.leader = Leader, env.Self
	o := n.office
	o.replicated = n.commit
	for i := range o.peers {
		o.peers[i].next = n.end() + 1
	}
	env.StopTimer(ElectionTimer)
	if n.config.SkipNoOp {
		n.broadcast(env, 0)
	} else {
		n.propose(env, Command{Op: NoOp})
	}
	if n.config.CheckQuorum > 0 {
		env.SetTimer(QuorumTimer, n.config.CheckQuorum)
	}
}

// propose appends a command to the leader's log and sends it out (§5.3).
func (n *Node) propose(env *Env, command Command) {
	n.extend(Entry{Term: n.saved.Term, Command: command})
	n.broadcast(env, n.config.Batch)
	n.advanceCommit(env) // a lone server is its own majority
}

// sendHeartbeat also makes up for every lost request and reply.
func (n *Node) sendHeartbeat(env *Env) {
	if n.config.EmptyHeartbeats {
		n.broadcast(env, 0)
	} else {
		n.broadcast(env, n.config.Batch)
	}
}

// broadcast puts off the next heartbeat, which only an idle leader needs (Figure 2).
func (n *Node) broadcast(env *Env, limit int) {
	env.SetTimer(HeartbeatTimer, n.config.Heartbeat)
	for follower := range sim.NodeID(env.Nodes) {
		if follower != env.Self {
			n.sendAppend(env, follower, limit)
		}
	}
}

// sendAppend sends a follower up to limit entries, from the first that it has not acknowledged.
func (n *Node) sendAppend(env *Env, follower sim.NodeID, limit int) {
	p := &n.office.peers[follower]
	previous := p.next - 1
	p.sent = min(previous+Index(limit), n.end())
	m := post(env, follower, AppendRequest, n.saved.Term)
	m.Last, m.Index, m.Round = n.position(previous), n.commit, n.office.round
	if p.sent > previous {
		m.SetEntries(n.saved.Log[previous:p.sent])
	}
}

func (n *Node) onAppendReply(env *Env, follower sim.NodeID, m *Message) {
	if n.role != Leader || m.Term != n.saved.Term {
		return
	}
	p, end := &n.office.peers[follower], n.end()
	p.heard, p.round = true, max(p.round, m.Round)
	switch {
	case m.Granted:
		acknowledged := min(m.Index, end)
		p.match, p.next = max(p.match, n.config.Rules.Matched(acknowledged, end)), max(p.next, acknowledged+1)
		if p.match > n.office.replicated {
			n.advanceCommit(env)
		}
		// Were every reply to prompt a request, each heartbeat would start one more exchange.
		if p.sent < p.next && p.next <= end {
			n.sendAppend(env, follower, n.config.Batch)
		}
	case m.Last.Index == p.next-1 && m.Index < m.Last.Index: // any other refusal is out of date
		p.next = max(m.Index, 0) + 1
		n.sendAppend(env, follower, n.config.Batch)
	}
	if len(n.office.reads) > 0 {
		n.serveReads(env)
	}
}

// advanceCommit commits up to the last entry that a majority holds, if its term allows (§5.4.2).
func (n *Node) advanceCommit(env *Env) {
	o := n.office
	for o.replicated < n.end() && o.majority(func(p *peer) bool { return p.match > o.replicated }) {
		o.replicated++
	}
	if o.replicated > n.commit && n.config.Rules.MayCommit(n.position(o.replicated).Term, n.saved.Term) {
		n.commitTo(env, o.replicated)
	}
}

// commitTo applies the log up to index. A leader tells the clients.
func (n *Node) commitTo(env *Env, index Index) {
	for ; n.commit < min(index, n.end()); n.commit++ {
		command := n.saved.Log[n.commit].Command
		n.apply(command)
		if n.role == Leader {
			n.answer(env, command, true)
		}
	}
}
