package paxos

// Message is one of the message types of this package. A message and the slices
// in it are never changed once it is sent.
type Message interface {
	// Kind is the name of the message's type in lower case, such as "prepare".
	Kind() string
	ballot() Ballot
}

// BallotOf returns the ballot that a message carries, or zero for a [Request] or an [Ask].
func BallotOf(m Message) Ballot { return m.ballot() }

// Request asks that Value be chosen. It comes from a client, or is forwarded to a leader.
type Request struct {
	Value Value
}

// Prepare is phase 1a. It asks for a promise to accept nothing below Ballot, and
// for the votes in FirstSlot and every later slot.
type Prepare struct {
	Ballot    Ballot
	FirstSlot Slot
}

// Promise is phase 1b, the answer to a Prepare.
type Promise struct {
	Ballot    Ballot
	FirstSlot Slot
	// Votes is the highest-numbered proposal that the acceptor has accepted in
	// each slot from FirstSlot on, or the zero Proposal where it has accepted none.
	Votes []Proposal
}

// Vote returns the proposal that the promise reports for a slot, or the zero Proposal.
func (m Promise) Vote(slot Slot) Proposal {
	if i := int(slot - m.FirstSlot); 0 <= i && i < len(m.Votes) {
		return m.Votes[i]
	}
	return Proposal{}
}

// Accept is phase 2a. It asks an acceptor to accept a proposal in Slot.
type Accept struct {
	Proposal
	Slot Slot
	// FirstUnlearned tells a leader's followers that it has learned every earlier slot.
	FirstUnlearned Slot
}

// Accepted is phase 2b. It says that the sender has accepted a proposal in Slot.
type Accepted struct {
	Proposal
	Slot Slot
}

// Refuse tells a proposer of a higher Ballot, so that it can abandon its own (§2.2).
type Refuse struct {
	Ballot Ballot
}

// Ask asks which values are chosen in FirstSlot and later slots (§2.3).
type Ask struct {
	FirstSlot Slot
}

// Learn says that Values are chosen in consecutive slots from FirstSlot on (§2.3).
type Learn struct {
	Ballot    Ballot // the highest that the sender knows
	FirstSlot Slot
	Values    []Value
}

// Heartbeat says that the Multi-Paxos leader of Ballot is alive, and has learned
// every slot before FirstUnlearned.
type Heartbeat struct {
	Ballot         Ballot
	FirstUnlearned Slot
}

// Kind is "request".
func (Request) Kind() string { return "request" }

// Kind is "prepare".
func (Prepare) Kind() string { return "prepare" }

// Kind is "promise".
func (Promise) Kind() string { return "promise" }

// Kind is "accept".
func (Accept) Kind() string { return "accept" }

// Kind is "accepted".
func (Accepted) Kind() string { return "accepted" }

// Kind is "refuse".
func (Refuse) Kind() string { return "refuse" }

// Kind is "ask".
func (Ask) Kind() string { return "ask" }

// Kind is "learn".
func (Learn) Kind() string { return "learn" }

// Kind is "heartbeat".
func (Heartbeat) Kind() string { return "heartbeat" }

func (Request) ballot() Ballot     { return 0 }
func (m Prepare) ballot() Ballot   { return m.Ballot }
func (m Promise) ballot() Ballot   { return m.Ballot }
func (m Accept) ballot() Ballot    { return m.Ballot }
func (m Accepted) ballot() Ballot  { return m.Ballot }
func (m Refuse) ballot() Ballot    { return m.Ballot }
func (Ask) ballot() Ballot         { return 0 }
func (m Learn) ballot() Ballot     { return m.Ballot }
func (m Heartbeat) ballot() Ballot { return m.Ballot }
