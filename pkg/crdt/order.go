package crdt

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
)

// Order is one order and grouping in which to merge states, such as
// (B ⊔ A) ⊔ C. It is held in postfix form: an index names a state, and -1 merges
// the two results before it, so that example is {1, 0, -1, 2, -1}.
type Order []int

const merge = -1

// Evaluate merges states as order says, and changes none of them. It panics if
// the order is empty or malformed. This package yields no such order.
func Evaluate[S State[S]](order Order, states []S) S {
	type operand struct {
		state S
		ours  bool // a partial result, which may be merged into without a copy
	}
	stack := make([]operand, 0, 8)
	for _, item := range order {
		if item != merge {
			stack = append(stack, operand{state: states[item]})
			continue
		}
		left, right := &stack[len(stack)-2], stack[len(stack)-1]
		if !left.ours {
			*left = operand{left.state.Clone(), true}
		}
		left.state.Merge(right.state)
		stack = stack[:len(stack)-1]
	}
	if !stack[0].ours {
		return stack[0].state.Clone()
	}
	return stack[0].state
}

// Format writes the order with the given name for each state.
func (o Order) Format(names []string) string {
	var stack []string
	for i, item := range o {
		if item != merge {
			stack = append(stack, names[item])
			continue
		}
		top := len(stack) - 2
		text := stack[top] + " ⊔ " + stack[top+1]
		if i < len(o)-1 {
			text = "(" + text + ")"
		}
		stack = append(stack[:top], text)
	}
	return strings.Join(stack, ", ")
}

// Orders yields every order and grouping of n states, each once. There are
// n! times Catalan(n-1): 12 for three states, 1,680 for five, 665,280 for seven.
func Orders(n int) iter.Seq[Order] {
	return func(yield func(Order) bool) {
		if n > 0 {
			enumerate(nil, slices.Repeat([]int{1}, n), n, 0, yield)
		}
	}
}

// OrdersWithDuplicate yields every order and grouping of n states in which one
// of them, any one, arrives twice: 180 for three states, 75,600 for five.
func OrdersWithDuplicate(n int) iter.Seq[Order] {
	return func(yield func(Order) bool) {
		for twice := range n {
			copies := slices.Repeat([]int{1}, n)
			copies[twice]++
			if !enumerate(nil, copies, n+1, 0, yield) {
				return
			}
		}
	}
}

// enumerate yields every order that starts with prefix, and reports whether to continue.
// pending counts the results of prefix that are not yet merged. copies[i] counts the
// copies of state i that are not yet placed, and unplaced is their sum.
func enumerate(prefix Order, copies []int, unplaced, pending int, yield func(Order) bool) bool {
	if unplaced == 0 && pending == 1 {
		return yield(slices.Clone(prefix))
	}
	if pending > 1 && !enumerate(append(prefix, merge), copies, unplaced, pending-1, yield) {
		return false
	}
	for state := range copies {
		if copies[state] == 0 {
			continue
		}
		copies[state]--
		more := enumerate(append(prefix, state), copies, unplaced-1, pending+1, yield)
		copies[state]++
		if !more {
			return false
		}
	}
	return true
}

// RandomOrders yields count random orders and groupings of n states, each with
// that many duplicates of random states. Any order can come up, though not all
// groupings are equally likely.
func RandomOrders(rng *rand.Rand, n, duplicates, count int) iter.Seq[Order] {
	return func(yield func(Order) bool) {
		for drawn := 0; n > 0 && drawn < count; drawn++ {
			arrivals := rng.Perm(n)
			for range duplicates {
				arrivals = slices.Insert(arrivals, rng.IntN(len(arrivals)+1), rng.IntN(n))
			}
			if !yield(group(rng, make(Order, 0, 2*len(arrivals)), arrivals)) {
				return
			}
		}
	}
}

// group appends a random grouping of arrivals to order.
func group(rng *rand.Rand, order Order, arrivals []int) Order {
	if len(arrivals) == 1 {
		return append(order, arrivals[0])
	}
	split := 1 + rng.IntN(len(arrivals)-1)
	order = group(rng, order, arrivals[:split])
	return append(group(rng, order, arrivals[split:]), merge)
}
