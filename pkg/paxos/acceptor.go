package paxos

import "slices"

// Acceptor is the memory of Paxos: it makes promises and casts votes (§2.2). All
// of its state is on disk before it replies, and so survives a restart (§2.5).
// The zero Acceptor has promised and accepted nothing.
type Acceptor struct {
	Promised Ballot     // it accepts nothing below this, in any slot
	Votes    []Proposal // by slot, the latest proposal that it accepted
}

// Prepare is phase 1b. It promises a ballot that is above every earlier promise,
// and reports the votes that it has cast.
func (a *Acceptor) Prepare(m Prepare) (reply Promise, promised bool) {
	if m.Ballot <= a.Promised {
		return Promise{}, false
	}
	a.Promised = m.Ballot
	reply = Promise{Ballot: m.Ballot, FirstSlot: m.FirstSlot}
	if int(m.FirstSlot) < len(a.Votes) {
		reply.Votes = slices.Clone(a.Votes[m.FirstSlot:])
	}
	return reply, true
}

// Accept is phase 2b. It votes for a proposal, unless that would break a promise.
//
// Accepting also promises the ballot. That matters for an acceptor that missed the
// ballot's Prepare: otherwise a late Accept of a lower ballot could replace its vote.
func (a *Acceptor) Accept(m Accept) (reply Accepted, accepted bool) {
	if m.Ballot < a.Promised {
		return Accepted{}, false
	}
	a.Promised = m.Ballot
	a.Votes = extendTo(a.Votes, m.Slot)
	a.Votes[m.Slot] = m.Proposal
	return Accepted{Proposal: m.Proposal, Slot: m.Slot}, true
}

// Vote returns the latest proposal accepted in a slot, or the zero Proposal.
func (a *Acceptor) Vote(slot Slot) Proposal {
	if int(slot) >= len(a.Votes) {
		return Proposal{}
	}
	return a.Votes[slot]
}

// extendTo returns log, lengthened with zeros if it ends before slot.
func extendTo[T any](log []T, slot Slot) []T {
	return append(log, make([]T, max(0, int(slot)+1-len(log)))...)
}
