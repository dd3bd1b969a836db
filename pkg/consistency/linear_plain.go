package consistency

import "slices"

// valueZone sums up the writes of one value and its reads.
type valueZone struct {
	zone
	writeCall int64
	writes    int32
}

// passesPlainly forms the blocks of the commonest key, which has only reads and writes of distinct
// values, when no order is wanted. A block is then one value, so one pass adds up the zones, with no
// register to translate, no chain of compare-and-sets to follow and no members to list. That halves
// the time of a check. As for any key, arrangeBlocks judges them. False only means that the key
// needs the full check, which alone can fail it and say why.
func (z *zoneChecker) passesPlainly(h *History, ids []int32) bool {
	const worthTrying = 64
	if len(ids) < worthTrying {
		return false
	}
	z.values = zeroed(z.values, len(ids)+1)
	values := z.values
	for v := range values {
		values[v].zone = noZone
	}
	for _, id := range ids {
		op := &h.Ops[id]
		if op.Kind > Write || int(op.Value) >= len(values) {
			return false
		}
		value, ret := &values[op.Value], op.Return
		if op.Outcome == Crashed {
			ret = afterAll
		}
		writeCall := value.writeCall
		if op.Kind == Write {
			writeCall = op.Call
		}
		*value = valueZone{value.with(op.Call, ret), writeCall, value.writes + int32(op.Kind-Read)}
	}
	z.blocks = append(slices.Grow(z.blocks[:0], len(values)/2), zoneBlock{zone: noZone})
	for v, value := range values {
		switch {
		case value.writes == 1 && Value(v) != h.Initial && value.writeCall <= value.earliestReturn:
			z.blocks = append(z.blocks, zoneBlock{zone: value.zone})
		case value.writes == 0 && Value(v) == h.Initial:
			z.blocks[0].zone = value.zone
		case value.writes > 0 || value.zone != noZone:
			return false
		}
	}
	_, _, clash := arrangeBlocks(z.blocks)
	return !clash
}
