package raftgrade

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"example.com/dsx/internal/learner"
	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/sim"
)

// maxSends bounds the requests of one step.
const maxSends = 100

// result is what a step returned.
type result struct {
	state, saved string // JSON; saved is empty if the step saved nothing
	visible
}

// visible is the part of a result that dsx looks into.
type visible struct {
	view       raft.View
	sent       []sim.Outgoing[message] // the requests, by receiver
	reply      *message
	resetTimer bool
	applied    []string
}

// reader turns the JSON of one result into a result. It keeps the first thing that is wrong with it.
type reader struct {
	op       string
	names    []string
	commands map[string]raft.Command // that dsx has handed out, by their text
	known    *knownLog               // of the node that took the step
	err      error
}

func (r *reader) need(ok bool, value any, want string) bool {
	if !ok && r.err == nil {
		text, _ := json.Marshal(value) // it was read from JSON
		r.err = learner.ShapeError(r.op, text, want)
	}
	return r.err == nil
}

// read decodes a result. Its step handled the given message, if any.
func (r *reader) read(text json.RawMessage, received message) (*result, error) {
	step, err := learner.Decode[stepJSON](r.op, text)
	if err != nil {
		return nil, err
	}
	if !r.need(step.State != nil, text, `an object with the node's "state"`) ||
		!r.need(len(step.Send) <= maxSends, text, fmt.Sprintf("at most %d requests in a step", maxSends)) {
		return nil, r.err
	}
	out := &result{state: string(step.State)}
	if string(step.Saved) != "null" {
		out.saved = string(step.Saved)
	}
	out.view, out.resetTimer = r.view(step.State), step.ResetElectionTimer
	for _, send := range step.Send {
		out.sent = append(out.sent, r.send(send))
	}
	// The order in which a program goes through a set of peers may differ from run to run.
	slices.SortStableFunc(out.sent, func(a, b sim.Outgoing[message]) int { return cmp.Compare(a.To, b.To) })
	for _, command := range step.Apply {
		if command != nil && *command != "" {
			out.applied = append(out.applied, *command)
		}
	}
	if r.op == opRequestVote || r.op == opAppendEntries {
		out.reply = r.reply(step.Reply, received)
	}
	return out, r.err
}

var roles = map[string]raft.Role{"follower": raft.Follower, "candidate": raft.Candidate, "leader": raft.Leader}

func (r *reader) view(text json.RawMessage) (view raft.View) {
	var state stateJSON
	err := json.Unmarshal(text, &state)
	kept, added, isList := r.known.split(state.Log)
	if !r.need(err == nil && isList && counts(state.CurrentTerm, state.CommitIndex), text,
		"a state with a role, a currentTerm and a commitIndex from 0 up, a name or null as votedFor, and a list of {term, command} as log") {
		return view
	}
	role, known := roles[state.Role]
	r.need(known, state.Role, `"follower", "candidate" or "leader" as the role`)
	view.Status = raft.Status{Role: role, Term: raft.Term(*state.CurrentTerm), VotedFor: sim.Nobody, Leader: sim.Nobody}
	if state.VotedFor != "" {
		view.VotedFor = r.node(state.VotedFor, "votedFor")
	}
	view.Log, view.CommitIndex = kept, raft.Index(*state.CommitIndex)
	view.Log = append(view.Log, r.entries(added)...)
	if r.err == nil {
		*r.known = knownLog{state.Log, view.Log}
	}
	return view
}

func (r *reader) node(name, field string) sim.NodeID {
	id := slices.Index(r.names, name)
	if id < 0 {
		r.need(false, name, "the name of a node as "+field)
	}
	return sim.NodeID(id)
}

func (r *reader) entries(list []entryJSON) []raft.Entry {
	entries := make([]raft.Entry, len(list))
	for i, entry := range list {
		if entry.Term == nil || *entry.Term < 1 {
			r.need(false, entry, "an entry whose term is 1 or more: a log starts empty, with no placeholder at index 0")
			return nil
		}
		entries[i].Term = raft.Term(*entry.Term)
		if entry.Command != nil && *entry.Command != "" {
			command, known := r.commands[*entry.Command]
			if entries[i].Command = command; !known {
				r.need(false, entry, "an entry whose command is a client's, or null for a no-op")
			}
		}
	}
	return entries
}

func (r *reader) send(send sendJSON) sim.Outgoing[message] {
	out := sim.Outgoing[message]{To: r.node(send.To, "the receiver of a request")}
	switch "raft." + send.RPC {
	case opRequestVote:
		var q requestVoteJSON
		if r.need(decodeExactly(send.Request, &q) && counts(q.Term, q.LastLogIndex, q.LastLogTerm) && q.CandidateID != nil, send.Request,
			"a RequestVote with just term, candidateId, lastLogIndex and lastLogTerm, and no number below 0") {
			out.Body = requestOf(raft.RequestVote{
				Term: raft.Term(*q.Term), CandidateID: r.node(*q.CandidateID, "candidateId"),
				LastLogIndex: raft.Index(*q.LastLogIndex), LastLogTerm: raft.Term(*q.LastLogTerm),
			})
		}
	case opAppendEntries:
		var q appendEntriesJSON
		if r.need(decodeExactly(send.Request, &q) && counts(q.Term, q.PrevLogIndex, q.PrevLogTerm, q.LeaderCommit) && q.LeaderID != nil, send.Request,
			"an AppendEntries with just term, leaderId, prevLogIndex, prevLogTerm, entries and leaderCommit, just term and command in each entry, and no number below 0") {
			out.Body = requestOf(raft.AppendEntries{
				Term: raft.Term(*q.Term), LeaderID: r.node(*q.LeaderID, "leaderId"), Entries: r.entries(q.Entries),
				PrevLogIndex: raft.Index(*q.PrevLogIndex), PrevLogTerm: raft.Term(*q.PrevLogTerm), LeaderCommit: raft.Index(*q.LeaderCommit),
			})
		}
	default:
		r.need(false, send.RPC, `"request_vote" or "append_entries" as the rpc`)
	}
	return out
}

func (r *reader) reply(text json.RawMessage, request message) *message {
	var reply replyJSON
	err := json.Unmarshal(text, &reply)
	accepted, want := reply.Success, "a reply with term and success"
	if r.op == opRequestVote {
		accepted, want = reply.VoteGranted, "a reply with term and voteGranted"
	}
	if !r.need(err == nil && counts(reply.Term) && accepted != nil, text, want) {
		return nil
	}
	return new(replyTo(request, raft.Term(*reply.Term), *accepted, text))
}

// counts reports whether each number is present and not negative.
func counts(numbers ...*number) bool {
	return !slices.ContainsFunc(numbers, func(n *number) bool { return n == nil || *n < 0 })
}

// decodeExactly refuses fields that value lacks: dsx writes requests of its own, which could not have them.
func decodeExactly(text json.RawMessage, value any) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(value) == nil
}
