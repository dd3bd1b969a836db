package consistency

import "slices"

// plainZone sums up the write of one value and its reads.
type plainZone struct {
	earliestReturn, latestCall, writeCall int64
	writes                                int32
}

// passesPlainly is the zones' test for the commonest key, with only reads and
// writes of distinct values, when no order is wanted. It takes one pass over
// the operations. False only means that the key needs the full check.
func (z *zoneChecker) passesPlainly(h *History, ids []int32) bool {
	const worthTrying = 64
	if len(ids) < worthTrying {
		return false
	}
	z.plain = zeroed(z.plain, len(ids)+1)
	zones := z.plain
	for v := range zones {
		zones[v] = plainZone{earliestReturn: afterAll, latestCall: beforeAll, writeCall: beforeAll}
	}
	for _, id := range ids {
		op := &h.Ops[id]
		if op.Kind > Write || int(op.Value) >= len(zones) {
			return false
		}
		zone, ret := &zones[op.Value], op.Return
		if op.Outcome == Crashed {
			ret = afterAll
		}
		writeCall := zone.writeCall
		if op.Kind == Write {
			writeCall = op.Call
		}
		*zone = plainZone{min(zone.earliestReturn, ret), op.Call, writeCall, zone.writes + int32(op.Kind-Read)}
	}
	return z.arePlainZonesApart(h.Initial)
}

func (z *zoneChecker) arePlainZonesApart(initial Value) bool {
	latestCall := beforeAll
	z.blocks = slices.Grow(z.blocks[:0], len(z.plain)/2)
	for v, zone := range z.plain {
		switch {
		case zone.writes == 1 && Value(v) != initial && zone.writeCall <= zone.earliestReturn:
			z.blocks = append(z.blocks, zoneBlock{
				begins: min(zone.earliestReturn, zone.latestCall), lasts: zone.earliestReturn < zone.latestCall, from: int32(v),
			})
		case zone.writes == 0 && Value(v) == initial:
			latestCall = zone.latestCall
		case zone.writes > 0 || zone.earliestReturn != afterAll || zone.latestCall != beforeAll:
			return false
		}
	}
	sortBlocks(z.blocks)
	for _, b := range z.blocks {
		zone := &z.plain[b.from]
		if zone.earliestReturn < latestCall {
			return false
		}
		latestCall = max(latestCall, zone.latestCall)
	}
	return true
}
