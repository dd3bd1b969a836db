package raft

import (
	"reflect"

	"example.com/dsx/pkg/sim"
)

// Rules are the decisions on which Raft's safety rests. A nil rule is the
// correct one, so the zero Rules is Raft, and a flaw sets one field.
type Rules struct {
	// MayVote reports whether a node that has given this term's vote to
	// votedFor, which may be sim.Nobody, is free to vote for candidate.
	MayVote func(votedFor, candidate sim.NodeID) bool
	// UpToDate reports whether a candidate's log is new enough for a voter,
	// given where each ends.
	UpToDate func(candidate, voter Position) bool
	// CountsGrant reports whether a vote granted in one term counts for a
	// candidate that is now in another, or the same.
	CountsGrant func(granted, current Term) bool
	// Tally counts a candidate's votes, given how many nodes have granted one, and in how many replies.
	Tally func(voters, grants int) int
	// KeepsVote reports whether a node remembers its vote when it becomes, or
	// stays, a follower on hearing from the given term.
	KeepsVote func(own, heard Term) bool
	// Restore returns what a starting node recovers of the state that it saved.
	// It may shorten the log, but not change its entries.
	Restore func(saved Durable) Durable
	// MayCommit reports whether a leader in the current term commits an entry,
	// made in the given term, on finding it on a majority.
	MayCommit func(entry, current Term) bool
	// FollowerCommit is how far a follower may commit, given the leader's commit
	// index, the last index that the message vouches for, and its own last index.
	FollowerCommit func(leaderCommit, verified, logEnd Index) Index
	// Truncates reports whether a follower drops the rest of its log, past what
	// agrees with a message, given whether an entry of the message conflicts with it.
	Truncates func(conflict bool) bool
	// Matched is how much of its log a leader takes a follower to hold, given
	// the index that the follower acknowledged and the leader's own last index.
	Matched func(acknowledged, logEnd Index) Index
	// MayRead reports whether a leader answers a read, given whether a majority
	// has confirmed its office since the read arrived, and whether its commit
	// index is known to have caught up with those of earlier leaders.
	MayRead func(confirmed, caughtUp bool) bool
	// IsRepeat reports whether a client's command has been applied already,
	// given its number and that of the client's latest applied command.
	IsRepeat func(seq, latest uint32) bool
}

var correct = Rules{
	MayVote: oneVotePerTerm, UpToDate: laterTermThenLongerLog, CountsGrant: sameTerm, Tally: distinctVoters,
	KeepsVote: sameTerm, Restore: everythingSaved, MayCommit: ownTermOnly, FollowerCommit: verifiedOnly,
	Truncates: onConflictOnly, Matched: acknowledgedOnly, MayRead: confirmedAndCaughtUp, IsRepeat: notAfterLatest,
}

// completed returns a copy of r with the correct rule in place of each nil one.
func (r *Rules) completed() *Rules {
	if r == nil {
		return &correct
	}
	all := correct
	from, to := reflect.ValueOf(r).Elem(), reflect.ValueOf(&all).Elem()
	for i := range from.NumField() {
		if rule := from.Field(i); !rule.IsNil() {
			to.Field(i).Set(rule)
		}
	}
	return &all
}

// oneVotePerTerm lets a node repeat its vote, since a reply can be lost (§5.2).
func oneVotePerTerm(votedFor, candidate sim.NodeID) bool {
	return votedFor == sim.Nobody || votedFor == candidate
}

// laterTermThenLongerLog looks at length only to break a tie: a long log may
// hold nothing but entries that were never committed (§5.4.1).
func laterTermThenLongerLog(candidate, voter Position) bool {
	if candidate.Term != voter.Term {
		return candidate.Term > voter.Term
	}
	return candidate.Index >= voter.Index
}

// sameTerm ties a vote to its term: it counts in no other, and binds the voter throughout.
func sameTerm(a, b Term) bool { return a == b }

// distinctVoters counts each node once, since the network can repeat a reply.
func distinctVoters(voters, _ int) int { return voters }

// everythingSaved includes the vote, or a node could vote twice in a term by restarting.
func everythingSaved(saved Durable) Durable { return saved }

// ownTermOnly leaves an older entry to be committed by a later one: even on a
// majority, it can be overwritten by a rival with a later last term (§5.4.2, Figure 8).
func ownTermOnly(entry, current Term) bool { return entry == current }

// verifiedOnly stops where the message does: past it, the log may hold another leader's entries.
func verifiedOnly(leaderCommit, verified, _ Index) Index { return min(leaderCommit, verified) }

// onConflictOnly keeps what follows a late or repeated message, which may have been acknowledged (§5.3).
func onConflictOnly(conflict bool) bool { return conflict }

// acknowledgedOnly ignores what the leader has appended since it sent the request.
func acknowledgedOnly(acknowledged, _ Index) Index { return acknowledged }

// confirmedAndCaughtUp is ReadIndex (§8): a leader may have been replaced without
// knowing it, and a new one does not yet know what is committed.
func confirmedAndCaughtUp(confirmed, caughtUp bool) bool { return confirmed && caughtUp }

// notAfterLatest needs only one number per client, which has one command under way at a time (§8).
func notAfterLatest(seq, latest uint32) bool { return seq <= latest }
