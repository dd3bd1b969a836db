package raft

import "example.com/dsx/pkg/sim"

// Rules are four conditions that the paper states, and that an experiment can
// replace. A nil rule is the correct one, so the zero Rules is Raft.
type Rules struct {
	// MayVote reports whether a node that has given this term's vote to
	// votedFor, which may be sim.Nobody, may vote for candidate (§5.2).
	MayVote func(votedFor, candidate sim.NodeID) bool
	// UpToDate reports whether a candidate's log is at least as up to date as a
	// voter's, given their last entries (§5.4.1).
	UpToDate func(candidate, voter Position) bool
	// MayCommit reports whether a leader commits an entry of the given term on
	// finding it on a majority (§5.4.2).
	MayCommit func(entryTerm, currentTerm Term) bool
	// IsRepeat reports whether a client's command has been executed already,
	// given its serial number and that of the client's last executed command (§8).
	IsRepeat func(seq, lastSeq uint32) bool
}

// mayVote allows one vote per term. The node may repeat it, because a reply can be lost.
func mayVote(votedFor, candidate sim.NodeID) bool {
	return votedFor == sim.Nobody || votedFor == candidate
}

// upToDate uses length only to break a tie: a long log may hold nothing but
// entries that were never committed.
func upToDate(candidate, voter Position) bool {
	if candidate.Term != voter.Term {
		return candidate.Term > voter.Term
	}
	return candidate.Index >= voter.Index
}

// mayCommit leaves an older entry to be committed by a later one. Even on a
// majority, it can be overwritten by a node with a later last term (Figure 8).
func mayCommit(entryTerm, currentTerm Term) bool { return entryTerm == currentTerm }

// isRepeat needs only one number per client, because a client has one command under way at a time.
func isRepeat(seq, lastSeq uint32) bool { return seq <= lastSeq }

// withDefaults returns r with the correct rule in place of each nil one.
func (r Rules) withDefaults() Rules {
	if r.MayVote == nil {
		r.MayVote = mayVote
	}
	if r.UpToDate == nil {
		r.UpToDate = upToDate
	}
	if r.MayCommit == nil {
		r.MayCommit = mayCommit
	}
	if r.IsRepeat == nil {
		r.IsRepeat = isRepeat
	}
	return r
}
