package raft

import (
	"fmt"

	"example.com/dsx/pkg/sim"
)

// MaxBatch is the most entries that a message can carry.
const MaxBatch = 8

// Kind says what a message is for.
type Kind uint8

// The kinds of message.
const (
	VoteRequest Kind = iota + 1
	VoteReply
	AppendRequest // without entries, a heartbeat
	AppendReply
	PreVoteRequest
	PreVoteReply
	ClientRequest
	ClientReply
)

// String is the kind's name in lower case, such as "vote request".
func (k Kind) String() string {
	names := [...]string{
		"vote request", "vote reply", "append request", "append reply",
		"pre-vote request", "pre-vote reply", "client request", "client reply",
	}
	if k < VoteRequest || k > ClientReply {
		return fmt.Sprintf("kind %d", uint8(k))
	}
	return names[k-VoteRequest]
}

// Message is any of Raft's messages.
type Message struct {
	Kind Kind
	// Granted is the answer in a reply: the vote is given, the entries are
	// accepted, or the client's command is done.
	Granted bool
	count   uint8 // of entries
	// Term is the sender's, except that a PreVoteRequest, and a reply that
	// grants it, bear the term that the candidate would stand in.
	Term Term
	// Last is the end of the candidate's log in a request for a vote, and the
	// entry before the new ones in an AppendRequest and its reply.
	Last Position
	// Index is the leader's commit index in an AppendRequest. In the reply it is
	// how far the logs agree or, on a refusal, the furthest that is worth trying.
	Index Index
	// Round counts the leader's reads in an AppendRequest. The reply repeats it.
	Round uint32
	// Command is that of a ClientRequest. The reply repeats it, with the Value that a Get found.
	Command Command
	entries *[MaxBatch]Entry // in the sender's log, where no entry is ever overwritten
}

// Entries is what an AppendRequest carries. They must not be changed.
func (m *Message) Entries() []Entry {
	if m.count == 0 {
		return nil
	}
	return m.entries[:m.count]
}

// SetEntries makes the message carry the first MaxBatch of some entries, which must not change afterwards.
func (m *Message) SetEntries(entries []Entry) {
	if cap(entries) < MaxBatch {
		entries = append(make([]Entry, 0, MaxBatch), entries...)
	}
	m.entries, m.count = (*[MaxBatch]Entry)(entries[:MaxBatch]), uint8(min(len(entries), MaxBatch))
}

// String spells out the entries, where fmt would print an address that differs from run to run.
func (m Message) String() string {
	return fmt.Sprintf("%v {Term:%d Granted:%t Last:%v Index:%d Round:%d Command:%v Entries:%v}",
		m.Kind, m.Term, m.Granted, m.Last, m.Index, m.Round, m.Command, m.Entries())
}

// Request is the message that submits a command from outside the cluster. The
// leader sends a ClientReply to sim.Outside once it is done; any other node refuses at once.
func Request(command Command) Message { return Message{Kind: ClientRequest, Command: command} }

// post adds a message to the outbox and returns it, to be filled in before the
// next is posted. It is blanked field by field, because writing a whole value
// that holds a pointer is slow whenever the garbage collector is at work.
func post(env *Env, to sim.NodeID, kind Kind, term Term) *Message {
	last := len(env.Messages)
	if last == cap(env.Messages) {
		env.Send(to, Message{})
	}
	env.Messages = env.Messages[:last+1]
	out := &env.Messages[last]
	m := &out.Body
	out.To, m.Kind, m.Term = to, kind, term
	m.Granted, m.count, m.Last, m.Index, m.Round, m.Command = false, 0, Position{}, 0, 0, Command{}
	if m.entries != nil {
		m.entries = nil
	}
	return m
}
