package swim

import (
	"time"

	"example.com/dsx/pkg/sim"
)

// member is what a node knows of another, or of itself.
type member struct {
	Update                   // the latest claim about it
	since      time.Duration // when its status last changed
	suspecters []sim.NodeID  // while it is Suspect: the nodes whose probes of it have failed
	queued     bool          // its update is in the updateQueue,
	transmits  int           // and has been sent this many times
}

// view is a node's membership list. It leaves out the members that still
// have the zero Status, so that a quiet cluster of n nodes does not hold n².
type view struct {
	byID    map[sim.NodeID]*member
	members []*member // in the order they were added, since a map's order would differ between runs
}

func (v *view) clear() {
	clear(v.byID)
	v.members = nil
}

func (v *view) status(id sim.NodeID) Status {
	if m := v.byID[id]; m != nil {
		return m.Status
	}
	return Status{}
}

// member returns a member, which it first adds if need be.
func (v *view) member(id sim.NodeID) *member {
	m := v.byID[id]
	if m == nil {
		m = &member{Update: Update{Node: id}}
		if v.byID == nil {
			v.byID = map[sim.NodeID]*member{}
		}
		v.byID[id], v.members = m, append(v.members, m)
	}
	return m
}

func (v *view) updates() []Update {
	updates := make([]Update, len(v.members))
	for i, m := range v.members {
		updates[i] = m.Update
	}
	return updates
}
