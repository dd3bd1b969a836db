package swim

import (
	"time"

	"example.com/dsx/pkg/sim"
)

// member is what a node knows of another, or of itself. Under loss a cluster of n holds n²
// of them and waits mostly for memory, so it is half a cache line, with no pointer.
type member struct {
	since         time.Duration // when the status last changed
	node, accuser sim.NodeID    // the latest accuser
	incarnation   uint32
	ticket        uint32 // of its latest entry in the queue of news
	listEnd       int32  // of its part of Node.accusers, or 0 until it needs one
	confirmations uint16 // of the suspicion, after the first accuser
	state         State
	queued        bool
}

func (m *member) status() Status { return Status{Incarnation: m.incarnation, State: m.state} }

func (m *member) update() Update { return Update{Status: m.status(), Node: m.node, Accuser: m.accuser} }

func (m *member) known() bool { return m.status() != Status{} }

// view is a hash table of the members with any Status but the zero one. A member's hash is
// its number. So in a quiet cluster the table fits inside the node, and once
// all are in the news it is a plain array, which a map is several times slower than.
type view struct {
	table []member // a power of 2 long, and never full
	used  int
	room  [2]member
}

// clear also shrinks the table: its order decides that of a sync, which must not depend on earlier runs.
func (v *view) clear() {
	*v = view{}
	v.table = v.room[:]
}

// find returns a member, or else the empty place where it would go.
func (v *view) find(id sim.NodeID) *member {
	for at, step := int(id), 1; ; at, step = at+step, step+1 {
		if m := &v.table[at&(len(v.table)-1)]; m.node == id || !m.known() {
			return m
		}
	}
}

// fetch brings a member into the processor's cache. A loop of nothing else waits for
// memory once, while one that decides something about each member waits for each in turn.
func (v *view) fetch(id sim.NodeID) { v.find(id) }

// add places a new member of a cluster of the given size, and may move the others. The caller must give it a Status.
func (v *view) add(id sim.NodeID, nodes int) *member {
	if v.used++; 2*v.used > len(v.table) && len(v.table) <= nodes {
		old := v.table
		v.table = make([]member, 2*len(old))
		for _, m := range old {
			if m.known() {
				*v.find(m.node) = m
			}
		}
	}
	m := v.find(id)
	m.node = id
	return m
}

func (v *view) updates() []Update {
	updates := make([]Update, 0, v.used)
	for i := range v.table {
		if m := &v.table[i]; m.known() {
			updates = append(updates, m.update())
		}
	}
	return updates
}
