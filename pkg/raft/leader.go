package raft

import (
	"slices"
	"sort"

	"example.com/dsx/pkg/sim"
)

// becomeLeader reinitializes nextIndex and matchIndex, and sends the first
// AppendEntries of the term. That carries a no-op entry, whose commit tells the
// leader which earlier entries are committed (§8).
func (n *Node) becomeLeader(env *Env) {
	n.setRole(Leader, env.Self)
	n.NextIndex = slices.Repeat([]Index{n.Log.LastIndex() + 1}, env.Nodes)
	n.MatchIndex = make([]Index, env.Nodes)
	n.Peers = make([]PeerProgress, env.Nodes)
	env.StopTimer(ElectionTimer)
	if n.config.SkipNoOp {
		n.broadcastAppendEntries(env, 0)
	} else {
		n.propose(env, Command{Op: NoOp})
	}
	if n.config.CheckQuorum > 0 {
		env.SetTimer(QuorumTimer, n.config.CheckQuorum)
	}
}

// propose appends a command to the leader's log and replicates it (§5.3).
func (n *Node) propose(env *Env, command Command) {
	n.Log = append(n.Log, Entry{Term: n.CurrentTerm, Command: command})
	n.broadcastAppendEntries(env, n.config.Batch)
	n.advanceCommitIndex(env) // a single node is its own majority
}

// sendHeartbeats prevents election timeouts (§5.2), and retries every lost request.
func (n *Node) sendHeartbeats(env *Env) {
	if n.config.EmptyHeartbeats {
		n.broadcastAppendEntries(env, 0)
	} else {
		n.broadcastAppendEntries(env, n.config.Batch)
	}
}

// broadcastAppendEntries also postpones the next heartbeat, which only an idle leader needs.
func (n *Node) broadcastAppendEntries(env *Env, limit int) {
	env.SetTimer(HeartbeatTimer, n.config.Heartbeat)
	for follower := range sim.NodeID(env.Nodes) {
		if follower != env.Self {
			n.sendAppendEntries(env, follower, limit)
		}
	}
}

// sendAppendEntries sends a follower up to limit entries, starting at its nextIndex.
func (n *Node) sendAppendEntries(env *Env, follower sim.NodeID, limit int) {
	prevLogIndex := n.NextIndex[follower] - 1
	entries := n.Log.copyFrom(n.NextIndex[follower], limit)
	n.Peers[follower].LastSent = prevLogIndex + Index(len(entries))
	env.Send(follower, AppendEntries{
		Term:         n.CurrentTerm,
		LeaderID:     env.Self,
		PrevLogIndex: prevLogIndex,
		PrevLogTerm:  n.Log.TermAt(prevLogIndex),
		Entries:      entries,
		LeaderCommit: n.CommitIndex,
		ReadRound:    n.ReadRound,
	})
}

// handleAppendEntriesReply ignores a reply of an earlier term, even if this node
// led that term too: both logs may have been overwritten since.
func (n *Node) handleAppendEntriesReply(env *Env, follower sim.NodeID, m AppendEntriesReply) {
	n.updateTerm(env, m.Term)
	if n.Role != Leader || m.Term != n.CurrentTerm {
		return
	}
	peer := &n.Peers[follower]
	peer.ReadRound = max(peer.ReadRound, m.ReadRound)
	peer.RecentActive = n.config.CheckQuorum > 0
	if m.Success {
		n.handleAppendSuccess(env, follower, m)
	} else {
		n.handleAppendFailure(env, follower, m)
	}
	n.answerReads(env)
}

// handleAppendSuccess updates nextIndex and matchIndex (§5.3). A late reply lowers neither.
func (n *Node) handleAppendSuccess(env *Env, follower sim.NodeID, m AppendEntriesReply) {
	n.MatchIndex[follower] = max(n.MatchIndex[follower], m.MatchIndex)
	n.NextIndex[follower] = max(n.NextIndex[follower], m.MatchIndex+1)
	n.advanceCommitIndex(env)

	// More entries go out only when none are in flight. If every reply caused
	// a request, each heartbeat would start one more chain of them.
	inFlight := n.Peers[follower].LastSent >= n.NextIndex[follower]
	if !inFlight && n.Log.LastIndex() >= n.NextIndex[follower] {
		n.sendAppendEntries(env, follower, n.config.Batch)
	}
}

// handleAppendFailure lowers nextIndex and retries (§5.3), unless the reply is
// to a request from before nextIndex last changed, or from an earlier term.
func (n *Node) handleAppendFailure(env *Env, follower sim.NodeID, m AppendEntriesReply) {
	logMismatch := m.ConflictIndex > 0 // a refusal of an earlier term's request has none
	if logMismatch && m.PrevLogIndex == n.NextIndex[follower]-1 {
		n.NextIndex[follower] = m.ConflictIndex
		n.sendAppendEntries(env, follower, n.config.Batch)
	}
}

// advanceCommitIndex is the last rule of Figure 2: if there is an N > commitIndex
// such that a majority has matchIndex ≥ N, and entry N is of currentTerm, commit N
// (§5.3, §5.4). Only the highest N on a majority matters, as it has the latest term.
func (n *Node) advanceCommitIndex(env *Env) {
	index := n.highestReplicatedIndex(env)
	if index > n.CommitIndex && n.config.Rules.MayCommit(n.Log.TermAt(index), n.CurrentTerm) {
		n.CommitIndex = index
		n.ApplyCommitted(env)
	}
}

// highestReplicatedIndex finds the last entry that a majority holds, by binary search from commitIndex.
func (n *Node) highestReplicatedIndex(env *Env) Index {
	uncommitted := int(n.Log.LastIndex() - n.CommitIndex)
	replicated := sort.Search(uncommitted, func(i int) bool {
		index := n.CommitIndex + 1 + Index(i)
		return !majorityAgrees(env, func(follower sim.NodeID) bool { return n.MatchIndex[follower] >= index })
	})
	return n.CommitIndex + Index(replicated)
}

// majorityAgrees reports whether the leader and the followers that agree are a majority.
func majorityAgrees(env *Env, agrees func(follower sim.NodeID) bool) bool {
	count := 1
	for follower := range sim.NodeID(env.Nodes) {
		if follower != env.Self && agrees(follower) {
			count++
		}
	}
	return count >= Majority(env.Nodes)
}
