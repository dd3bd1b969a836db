package consistency

import (
	"cmp"
	"slices"
)

// writeOrder says that one blind write comes before another of its key.
type writeOrder struct{ first, second int32 }

// lessons are sets of orders that no legal order has all of. They lie one after another in the same lists.
type lessons struct {
	orders []writeOrder
	// grounds are the operations of a lesson's circle, and the complements of the earlier lessons that it rests on.
	grounds []int32
	ends    []lessonEnd

	newest  []int32 // by operation: one more than the latest of its watches
	watches []watch
}

type lessonEnd struct{ orders, grounds int32 }

// watch ties a lesson to a write that comes first in one of its orders.
type watch struct{ lesson, next int32 }

func (l *lessons) bytes() int { return 8*(len(l.orders)+len(l.ends)+len(l.watches)) + 4*len(l.grounds) }

// start is where a lesson begins. The one that is being drawn has the number len(l.ends).
func (l *lessons) start(lesson int32) lessonEnd {
	if lesson == 0 {
		return lessonEnd{}
	}
	return l.ends[lesson-1]
}

func (l *lessons) ordersOf(lesson int32) []writeOrder {
	return l.orders[l.start(lesson).orders:l.ends[lesson].orders]
}

// against finds a lesson that taking a write now would break, and another write that could come first instead.
func (l *lessons) against(write int32, position []int32, m *meter) (lesson, instead int32) {
	if l.newest == nil {
		return noNode, noNode
	}
	for at := l.newest[write]; at != 0; at = l.watches[at-1].next {
		lesson, instead = l.watches[at-1].lesson, noNode
		for _, order := range l.ordersOf(lesson) {
			if m.used++; order.first == write && position[order.second] == notTaken {
				instead = order.second
			} else if position[order.first] >= position[order.second] {
				instead = noNode
				break
			}
		}
		if instead != noNode {
			return lesson, instead
		}
	}
	return noNode, noNode
}

// conclude makes a lesson of what has been appended since the last, for a history of so many operations.
func (l *lessons) conclude(ops int) []writeOrder {
	if l.newest == nil {
		l.newest = make([]int32, ops)
	}
	lesson := int32(len(l.ends))
	from := l.start(lesson).orders
	orders := l.orders[from:]
	slices.SortFunc(orders, func(a, b writeOrder) int { return cmp.Or(int(a.first-b.first), int(a.second-b.second)) })
	orders = slices.Compact(orders)
	l.orders = l.orders[:int(from)+len(orders)]
	l.ends = append(l.ends, lessonEnd{int32(len(l.orders)), int32(len(l.grounds))})
	for n, order := range orders {
		if n == 0 || order.first != orders[n-1].first {
			l.watches = append(l.watches, watch{lesson, l.newest[order.first]})
			l.newest[order.first] = int32(len(l.watches))
		}
	}
	return orders
}

// learnFrom gets the search out of a circle of waits. It reports false if there is no way out.
func (s *waitSearch) learnFrom(stuck int32) bool {
	l := &s.lessons
	if free := s.traceWaits(stuck); free != noNode {
		start := l.start(int32(len(l.ends)))
		l.orders, l.grounds = l.orders[:start.orders], l.grounds[:start.grounds]
		s.take(free)
		return true
	}
	latest := noNode
	for _, order := range l.conclude(len(s.of)) {
		latest = max(latest, s.position[order.first])
		s.meter.used += 4
	}
	if latest != noNode {
		s.undo(latest)
	}
	return latest != noNode
}

// traceWaits drafts a lesson from all that an operation waits for, unless one of those waits for nothing.
func (s *waitSearch) traceWaits(stuck int32) (free int32) {
	l := &s.lessons
	s.walk++
	s.stack = s.stack[:0]
	reach := func(i int32) {
		if s.mark[i] != s.walk {
			s.stack, s.mark[i] = append(s.stack, i), s.walk
		}
	}
	for reach(stuck); len(s.stack) > 0; s.meter.used += 4 {
		i := s.stack[len(s.stack)-1]
		s.stack = s.stack[:len(s.stack)-1]
		w := s.waitOf(i)
		switch {
		case w.on == noNode:
			return i
		case w.lesson != noNode: // any of several writes may come first
			l.grounds = append(l.grounds, ^w.lesson)
			for _, order := range l.ordersOf(w.lesson) {
				if order.first == i {
					reach(order.second)
				} else {
					l.orders = append(l.orders, order)
				}
			}
		case !w.inProcess:
			if l.grounds = append(l.grounds, i, w.on); w.leader != noNode {
				l.orders = append(l.orders, writeOrder{w.leader, i})
			}
		}
		reach(w.on)
	}
	return noNode
}

// culprits lists the operations on which the last lesson rests. Each brings the maker of
// the state that it needs and, where only being seen ties it down, an operation that saw it.
func (s *waitSearch) culprits() (culprits []int) {
	l := &s.lessons
	s.walk++
	cited := make([]bool, len(l.ends))
	for todo := []int32{^int32(len(l.ends) - 1)}; len(todo) > 0; {
		i := todo[len(todo)-1]
		switch todo = todo[:len(todo)-1]; {
		case i < 0 && !cited[^i]:
			cited[^i], todo = true, append(todo, l.grounds[l.start(^i).grounds:l.ends[^i].grounds]...)
		case i >= 0 && s.mark[i] != s.walk:
			s.mark[i], culprits = s.walk, append(culprits, int(i))
			todo = s.appendSupport(todo, i)
		}
	}
	return culprits
}

func (s *waitSearch) appendSupport(ops []int32, i int32) []int32 {
	op := s.of[i]
	if op.need != noNode && s.maker[op.need] != noNode {
		ops = append(ops, s.maker[op.need])
	}
	standsAlone := func(i int32) bool { return s.h.Ops[i].Outcome == OK && s.h.Ops[i].Kind != Append }
	if standsAlone(i) || op.leave == noNode {
		return ops
	}
	needers := s.needers.of(op.leave)
	if at := slices.IndexFunc(needers, standsAlone); at >= 0 {
		needers = needers[at : at+1]
	}
	return append(ops, needers...)
}
