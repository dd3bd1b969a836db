package consistency

import (
	"cmp"
	"slices"
)

// zoneChecker decides a key in O(n log n) when it is known where each operation
// got its value (Gibbons and Korach, "Testing shared memories").
//
// A write, its reads, the compare-and-set that replaced it, that one's reads
// and so on must then stand together in any legal order, and in that order. It
// remains to arrange these blocks, and one sort finds an arrangement if any exists.
type zoneChecker struct {
	reg     *register
	users   []stateUsers // by state
	next    []int32      // one more than the next read of the same state
	members []int32      // the blocks, one after another
	blocks  []zoneBlock
	order   []int32
	plain   []plainZone // by value
}

// stateUsers holds positions plus one, so that zero means none.
type stateUsers struct{ firstRead, replacer int32 }

type zoneBlock struct {
	// A block lasts at least from its earliest return to its latest call. If
	// those come the other way round, it fits into any moment between them.
	begins, earliestReturn int64
	lasts                  bool
	from, to               int32 // its place in members
	lastCall               int32 // the member that is called last
}

func (z *zoneChecker) check(r *register) keyVerdict {
	z.reg = r
	near := z.link()
	if near == nil {
		near = z.formBlocks()
	}
	if near == nil {
		near = z.arrange()
	}
	if near != nil {
		return keyVerdict{verdict: Fails, near: near}
	}
	return keyVerdict{verdict: Holds, order: z.order}
}

// link lists the users of each state. Like the later stages, it returns the operations that conflict, if any.
func (z *zoneChecker) link() []int32 {
	ops := z.reg.ops
	z.users, z.next = zeroed(z.users, len(z.reg.states)), zeroed(z.next, len(ops))
	for i := int32(len(ops) - 1); i >= 0; i-- {
		switch op, users := &ops[i], &z.users[ops[i].need]; {
		case op.dropped || op.need == anyState:
		case op.isRead():
			z.next[i], users.firstRead = users.firstRead, i+1
		case users.replacer != 0:
			return []int32{i, users.replacer - 1}
		default:
			users.replacer = i + 1
		}
	}
	return nil
}

func (z *zoneChecker) formBlocks() []int32 {
	ops := z.reg.ops
	z.members, z.blocks = slices.Grow(z.members[:0], len(ops)), slices.Grow(z.blocks[:0], len(ops)/2)
	z.follow(z.reg.initial)
	if len(z.members) > 0 {
		if near := z.closeBlock(0); near != nil {
			return near
		}
		z.blocks[0].begins, z.blocks[0].lasts = beforeAll, false
	}
	for i := range ops {
		if op := &ops[i]; !op.dropped && op.isBlind() {
			from := len(z.members)
			z.members = append(z.members, int32(i))
			z.follow(op.set)
			if near := z.closeBlock(from); near != nil {
				return near
			}
		}
	}
	// A user that no block reached hangs on a cycle of compare-and-sets, or on nothing.
	for _, users := range z.users {
		if users != (stateUsers{}) {
			return []int32{max(users.firstRead, users.replacer) - 1}
		}
	}
	return nil
}

// follow moves the users of a state, and of those that replace it, into members.
func (z *zoneChecker) follow(state regState) {
	for {
		users := z.users[state]
		z.users[state] = stateUsers{}
		for i := users.firstRead; i != 0; i = z.next[i-1] {
			z.members = append(z.members, i-1)
		}
		if users.replacer == 0 {
			return
		}
		z.members = append(z.members, users.replacer-1)
		state = z.reg.ops[users.replacer-1].set
	}
}

func (z *zoneChecker) closeBlock(from int) []int32 {
	ops, first := z.reg.ops, z.members[from]
	b := zoneBlock{from: int32(from), to: int32(len(z.members)), lastCall: first, earliestReturn: ops[first].ret}
	for _, i := range z.members[from+1:] {
		if ops[i].ret < ops[b.lastCall].call {
			return []int32{i, b.lastCall}
		}
		b.earliestReturn, b.lastCall = min(b.earliestReturn, ops[i].ret), max(b.lastCall, i)
	}
	ret, call := b.earliestReturn, ops[b.lastCall].call
	b.begins, b.lasts = min(ret, call), ret < call
	z.blocks = append(z.blocks, b)
	return nil
}

func compareBlocks(a, b zoneBlock) int {
	switch {
	case a.begins != b.begins:
		return cmp.Compare(a.begins, b.begins)
	case a.lasts == b.lasts:
		return int(a.from - b.from)
	case a.lasts:
		return 1
	}
	return -1
}

// sortBlocks sorts by insertion while that is quick. It usually is: the blocks
// were formed in order of call, so each is within a few clients of its place.
func sortBlocks(blocks []zoneBlock) {
	movesLeft := 32 * len(blocks)
	for i, b := range blocks {
		n := i
		for ; n > 0 && (blocks[n-1].begins > b.begins || blocks[n-1].begins == b.begins && compareBlocks(blocks[n-1], b) > 0); n-- {
			blocks[n] = blocks[n-1]
		}
		blocks[n] = b
		if movesLeft -= i - n; movesLeft < 0 {
			slices.SortFunc(blocks, compareBlocks)
			return
		}
	}
}

func (z *zoneChecker) arrange() []int32 {
	sortBlocks(z.blocks)
	ops := z.reg.ops
	z.order = slices.Grow(z.order[:0], len(ops))
	var latest zoneBlock // the block so far with the latest call
	for n, b := range z.blocks {
		if n > 0 && b.earliestReturn < ops[latest.lastCall].call {
			return []int32{latest.lastCall, z.firstToReturn(latest), z.firstToReturn(b), b.lastCall}
		}
		if n == 0 || b.lastCall > latest.lastCall {
			latest = b
		}
		z.order = append(z.order, z.members[b.from:b.to]...)
	}
	if len(z.order) < len(ops) {
		z.insertIdle()
	}
	return nil
}

func (z *zoneChecker) firstToReturn(b zoneBlock) int32 {
	return slices.MinFunc(z.members[b.from:b.to], func(i, j int32) int { return cmp.Compare(z.reg.ops[i].ret, z.reg.ops[j].ret) })
}

// insertIdle adds the appends of nothing, which are legal anywhere, each before the first operation that is called later.
func (z *zoneChecker) insertIdle() {
	var idle []int32
	for i := range z.reg.ops {
		if op := &z.reg.ops[i]; !op.dropped && op.isRead() && op.need == anyState {
			idle = append(idle, int32(i))
		}
	}
	if idle == nil {
		return
	}
	merged := make([]int32, 0, len(z.order)+len(idle))
	for _, i := range z.order {
		for len(idle) > 0 && idle[0] < i {
			merged, idle = append(merged, idle[0]), idle[1:]
		}
		merged = append(merged, i)
	}
	merged = append(merged, idle...)
	z.order = merged
}
