package raftgrade

import (
	"encoding/json"
	"errors"

	"example.com/dsx/exercises/grade/rubric"
	"example.com/dsx/internal/learner"
)

// The operations, one for each handler. docs/grade-raft.md defines them and the JSON below.
const (
	opStart              = "raft.start"
	opRestart            = "raft.restart"
	opElectionTimeout    = "raft.election_timeout"
	opHeartbeatTimeout   = "raft.heartbeat_timeout"
	opRequestVote        = "raft.request_vote"
	opRequestVoteReply   = "raft.request_vote_reply"
	opAppendEntries      = "raft.append_entries"
	opAppendEntriesReply = "raft.append_entries_reply"
	opCommand            = "raft.command"
)

// A pointer in these types tells a missing field from a zero.
type (
	stepJSON struct {
		State              json.RawMessage `json:"state"`
		Reply              json.RawMessage `json:"reply"`
		Send               []sendJSON      `json:"send"`
		ResetElectionTimer bool            `json:"resetElectionTimer"`
		Apply              []*string       `json:"apply"`
		Saved              json.RawMessage `json:"saved"`
	}
	stateJSON struct {
		Role        string          `json:"role"`
		CurrentTerm *number         `json:"currentTerm"`
		VotedFor    string          `json:"votedFor"`
		Log         json.RawMessage `json:"log"`
		CommitIndex *number         `json:"commitIndex"`
	}
	entryJSON struct {
		Term    *number `json:"term"`
		Command *string `json:"command"`
	}
	sendJSON struct {
		To      string          `json:"to"`
		RPC     string          `json:"rpc"`
		Request json.RawMessage `json:"request"`
	}
	requestVoteJSON struct {
		Term         *number `json:"term"`
		CandidateID  *string `json:"candidateId"`
		LastLogIndex *number `json:"lastLogIndex"`
		LastLogTerm  *number `json:"lastLogTerm"`
	}
	appendEntriesJSON struct {
		Term         *number     `json:"term"`
		LeaderID     *string     `json:"leaderId"`
		PrevLogIndex *number     `json:"prevLogIndex"`
		PrevLogTerm  *number     `json:"prevLogTerm"`
		Entries      []entryJSON `json:"entries"`
		LeaderCommit *number     `json:"leaderCommit"`
	}
	replyJSON struct {
		Term        *number `json:"term"`
		VoteGranted *bool   `json:"voteGranted"`
		Success     *bool   `json:"success"`
	}
)

// number is a term or an index.
type number int32

// maxNumber leaves room to add two of them.
const maxNumber = 1e9

var errNumber = errors.New("a term or an index is out of range")

func numberOf[T ~int32 | ~uint32](n T) *number { return new(number(n)) }

func (n *number) UnmarshalJSON(text []byte) error {
	var whole rubric.Whole
	if err := whole.UnmarshalJSON(text); err != nil {
		return err
	}
	if whole < -maxNumber || whole > maxNumber {
		return errNumber
	}
	*n = number(whole)
	return nil
}

// call is one step's operation and arguments, of which an empty one is left out. It can be compared with ==.
type call struct {
	op, node       string
	nodes          int
	state, saved   string // JSON
	from           string
	request, reply string // JSON
	command        string
}

func (c *call) asRequest(names []string) learner.Request {
	args := learner.Args{"node": c.node, "nodes": names}
	for name, value := range map[string]string{"state": c.state, "saved": c.saved, "request": c.request, "reply": c.reply} {
		if value != "" {
			args[name] = json.RawMessage(value)
		}
	}
	for name, value := range map[string]string{"from": c.from, "command": c.command} {
		if value != "" {
			args[name] = value
		}
	}
	return learner.Request{Op: c.op, Args: args}
}
