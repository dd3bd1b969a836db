package consistency

import (
	"cmp"
	"slices"
)

// zone is the time that some operations take together. They last at least from their earliest return
// to their latest call. If those come the other way round, they fit into any moment between them.
type zone struct{ earliestReturn, latestCall int64 }

// noZone is the zone of no operations.
var noZone = zone{earliestReturn: afterAll, latestCall: beforeAll}

func (z zone) with(call, ret int64) zone {
	return zone{min(z.earliestReturn, ret), max(z.latestCall, call)}
}

func (z zone) begins() int64 { return min(z.earliestReturn, z.latestCall) }
func (z zone) lasts() bool   { return z.earliestReturn < z.latestCall }

// zoneBlock is operations that stand together in any legal order.
type zoneBlock struct {
	zone
	from, to int32 // its place in zoneChecker.members, where those are listed
}

// arrangeBlocks puts the blocks after the first into an order that agrees with
// real time. If there is none, it gives two that cannot be kept apart.
func arrangeBlocks(blocks []zoneBlock) (a, b zoneBlock, clash bool) {
	sortBlocks(blocks[1:])
	latest, latestCall := 0, blocks[0].latestCall // of the blocks so far
	for n := 1; n < len(blocks); n++ {
		if blocks[n].earliestReturn < latestCall {
			return blocks[latest], blocks[n], true
		}
		if call := blocks[n].latestCall; call >= latestCall {
			latest, latestCall = n, call
		}
	}
	return a, b, false
}

func compareBlocks(a, b zoneBlock) int {
	switch {
	case a.begins() != b.begins():
		return cmp.Compare(a.begins(), b.begins())
	case a.lasts() == b.lasts():
		return int(a.from - b.from)
	case a.lasts():
		return 1
	}
	return -1
}

// sortBlocks sorts by insertion while that is quick. It usually is: the blocks
// were formed in order of call, so each is within a few clients of its place.
func sortBlocks(blocks []zoneBlock) {
	movesLeft := 32 * len(blocks)
	for i, b := range blocks {
		n, begins := i, b.begins()
		for ; n > 0 && blocks[n-1].begins() >= begins && (blocks[n-1].begins() > begins || compareBlocks(blocks[n-1], b) > 0); n-- {
			blocks[n] = blocks[n-1]
		}
		blocks[n] = b
		if movesLeft -= i - n; movesLeft < 0 {
			slices.SortFunc(blocks, compareBlocks)
			return
		}
	}
}
