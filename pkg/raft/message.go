package raft

import "example.com/dsx/pkg/sim"

// Message is one of the eight types in this file, passed by value.
type Message interface{ isMessage() }

// RequestVote is sent by a candidate to gather votes (§5.2).
type RequestVote struct {
	Term         Term
	CandidateID  sim.NodeID
	LastLogIndex Index
	LastLogTerm  Term
}

// RequestVoteReply answers a RequestVote.
type RequestVoteReply struct {
	Term        Term // the voter's currentTerm
	VoteGranted bool
}

// AppendEntries is sent by a leader to replicate its log (§5.3). Without entries it is a heartbeat.
type AppendEntries struct {
	Term         Term
	LeaderID     sim.NodeID
	PrevLogIndex Index // of the entry just before the new ones
	PrevLogTerm  Term
	Entries      []Entry
	LeaderCommit Index // the leader's commitIndex
	// ReadRound is how many reads the leader has received in its term (§8).
	ReadRound uint32
}

// AppendEntriesReply answers an AppendEntries. Figure 2 has only Term and Success,
// because the caller of an RPC knows its own request. Here replies can be
// reordered and duplicated, so each says what it answers.
type AppendEntriesReply struct {
	Term    Term // the follower's currentTerm
	Success bool
	// PrevLogIndex and ReadRound repeat those of the request.
	PrevLogIndex Index
	ReadRound    uint32
	// MatchIndex, on success, is the request's PrevLogIndex plus the number of its entries.
	MatchIndex Index
	// ConflictIndex, if the logs did not match, is the nextIndex that the leader should try.
	ConflictIndex Index
}

// PreVote asks whether a RequestVote with the same fields would be granted.
// Its Term is one that the sender has not entered yet.
type PreVote RequestVote

// PreVoteReply answers a PreVote.
type PreVoteReply struct {
	Term        Term // that of the request if VoteGranted, and otherwise the voter's currentTerm
	VoteGranted bool
}

// ClientRequest submits a command from outside the cluster. The leader sends a
// ClientReply to sim.Outside once the command is done; any other node refuses at once.
type ClientRequest struct {
	Command Command
}

// ClientReply answers a ClientRequest.
type ClientReply struct {
	Success bool
	Command Command // that of the request, with the Value that a Get found
}

func (RequestVote) isMessage()        {}
func (RequestVoteReply) isMessage()   {}
func (AppendEntries) isMessage()      {}
func (AppendEntriesReply) isMessage() {}
func (PreVote) isMessage()            {}
func (PreVoteReply) isMessage()       {}
func (ClientRequest) isMessage()      {}
func (ClientReply) isMessage()        {}

// TermOf is the Term field of a message, or 0 if it has none.
func TermOf(message Message) Term {
	switch m := message.(type) {
	case RequestVote:
		return m.Term
	case RequestVoteReply:
		return m.Term
	case AppendEntries:
		return m.Term
	case AppendEntriesReply:
		return m.Term
	case PreVote:
		return m.Term
	case PreVoteReply:
		return m.Term
	}
	return 0
}
