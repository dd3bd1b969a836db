package raft

import (
	"sort"

	"example.com/dsx/pkg/sim"
)

// onAppendRequest follows the leader of this term, and takes its entries if the
// logs agree on the one before them (§5.3).
func (n *Node) onAppendRequest(env *Env, leader sim.NodeID, m *Message) {
	reply := post(env, leader, AppendReply, n.saved.Term)
	if m.Term < n.saved.Term {
		// The reply says only that the term is over. Its sender may lead this
		// term too, and must not take it for the answer to a newer request.
		return
	}
	n.follow(env, m.Term, leader)
	n.restartElectionTimer(env)
	n.renewLease(env)
	reply.Last, reply.Round = m.Last, m.Round
	if m.Last.Index < 0 || m.Last.Index > n.end() || n.position(m.Last.Index) != m.Last {
		reply.Index = n.backtrack(m.Last.Index)
		return
	}
	verified := m.Last.Index + Index(len(m.Entries()))
	reply.Granted, reply.Index = true, verified
	n.merge(m.Last.Index, m.Entries())
	if m.Index > n.commit {
		n.commitTo(env, n.config.Rules.FollowerCommit(m.Index, verified, n.end()))
	}
}

// backtrack is where the leader should try next, after a mismatch at index. It
// skips all of the conflicting term, so a repair takes a round trip per term, not per entry.
func (n *Node) backtrack(index Index) Index {
	log := n.saved.Log
	if index < 1 || index > n.end() {
		return n.end()
	}
	return Index(sort.Search(int(index-1), func(i int) bool { return log[i].Term >= log[index-1].Term }))
}

// merge puts entries into the log after the first agreed ones.
func (n *Node) merge(agreed Index, entries []Entry) {
	log := n.saved.Log
	for len(entries) > 0 && agreed < n.end() && log[agreed].Term == entries[0].Term {
		agreed, entries = agreed+1, entries[1:]
	}
	if agreed < n.end() {
		if !n.config.Rules.Truncates(len(entries) > 0) {
			return
		}
		n.cut(agreed)
	}
	for _, entry := range entries {
		n.extend(entry)
	}
}
