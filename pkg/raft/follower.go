package raft

import "example.com/dsx/pkg/sim"

// becomeFollower makes the node a follower in its current term. It does not reset
// a running election timer: if every newer term did, a candidate that cannot win
// could keep the nodes that can win from ever starting an election.
func (n *Node) becomeFollower(env *Env, leader sim.NodeID) {
	if n.Role == Leader {
		env.StopTimer(HeartbeatTimer)
		if n.config.CheckQuorum > 0 {
			env.StopTimer(QuorumTimer)
		}
		n.resetElectionTimer(env)
	}
	n.setRole(Follower, leader)
}

// handleAppendEntries is the receiver of Figure 2, whose steps the comments number.
func (n *Node) handleAppendEntries(env *Env, m AppendEntries) AppendEntriesReply {
	n.updateTerm(env, m.Term)

	// 1. Reply false if term < currentTerm (§5.1). The reply repeats nothing of the
	// request: the sender may lead currentTerm too, and would take it for a newer answer.
	if m.Term < n.CurrentTerm {
		return AppendEntriesReply{Term: n.CurrentTerm, Success: false}
	}
	n.becomeFollower(env, m.LeaderID)
	n.resetElectionTimer(env)
	n.renewLease(env)
	reply := AppendEntriesReply{Term: n.CurrentTerm, PrevLogIndex: m.PrevLogIndex, ReadRound: m.ReadRound}

	// 2. Reply false if the log has no entry at prevLogIndex whose term is prevLogTerm (§5.3).
	if !n.Log.contains(m.PrevLogIndex, m.PrevLogTerm) {
		reply.ConflictIndex = n.conflictIndex(m.PrevLogIndex)
		return reply
	}

	for i, entry := range m.Entries {
		index := m.PrevLogIndex + 1 + Index(i)
		// 3. Delete a conflicting entry and all that follow it (§5.3). Without a conflict
		// nothing is deleted: the request may be late, and the later entries acknowledged.
		if index <= n.Log.LastIndex() && n.Log.TermAt(index) != entry.Term {
			n.Log = n.Log[:index-1]
			n.Truncations++
		}
		// 4. Append the entries that are not already in the log.
		if index > n.Log.LastIndex() {
			n.Log = append(n.Log, entry)
		}
	}

	// 5. Advance commitIndex to leaderCommit, but not past the last new entry:
	// beyond that, the log may still hold another leader's entries.
	lastNewIndex := m.PrevLogIndex + Index(len(m.Entries))
	n.CommitIndex = max(n.CommitIndex, min(m.LeaderCommit, lastNewIndex))
	n.ApplyCommitted(env)

	reply.Success, reply.MatchIndex = true, lastNewIndex
	return reply
}

// conflictIndex is where the leader should resume after a mismatch at prevLogIndex. It
// skips the whole conflicting term, so a repair takes a round trip per term, not per entry (§5.3).
func (n *Node) conflictIndex(prevLogIndex Index) Index {
	if prevLogIndex > n.Log.LastIndex() {
		return n.Log.LastIndex() + 1
	}
	return n.Log.firstIndexOf(n.Log.TermAt(prevLogIndex))
}
