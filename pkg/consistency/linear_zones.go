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
	blocks  []zoneBlock  // the first, which may be empty, is that of the initial state
	order   []int32
	values  []valueZone
}

// stateUsers holds positions plus one, so that zero means none.
type stateUsers struct{ firstRead, replacer int32 }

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
	if len(z.members) == 0 {
		z.blocks = append(z.blocks, zoneBlock{zone: noZone})
	} else if near := z.closeBlock(0); near != nil {
		return near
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
	ops, b := z.reg.ops, zoneBlock{zone: noZone, from: int32(from), to: int32(len(z.members))}
	for n, i := range z.members[from:] {
		if ops[i].ret < b.latestCall {
			return []int32{i, slices.Max(z.members[from:][:n])}
		}
		b.zone = b.with(ops[i].call, ops[i].ret)
	}
	z.blocks = append(z.blocks, b)
	return nil
}

func (z *zoneChecker) arrange() []int32 {
	if a, b, clash := arrangeBlocks(z.blocks); clash {
		return []int32{z.lastCalled(a), z.firstToReturn(a), z.firstToReturn(b), z.lastCalled(b)}
	}
	ops := z.reg.ops
	z.order = slices.Grow(z.order[:0], len(ops))
	for _, b := range z.blocks {
		z.order = append(z.order, z.members[b.from:b.to]...)
	}
	if len(z.order) < len(ops) {
		z.insertIdle()
	}
	return nil
}

func (z *zoneChecker) lastCalled(b zoneBlock) int32 { return slices.Max(z.members[b.from:b.to]) }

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
