package generals

// Oral is the [Protocol] OM(m) of Lamport, Shostak and Pease (1982). It takes m + 1
// rounds, and withstands m traitors among more than 3m generals. A message that is
// missing or late counts as retreat, and so does a tied vote.
type Oral struct {
	Traitors int // m
}

// Messages returns how many messages n generals send: (n-1) + (n-1)(n-2) + ..., one term
// per round. It is a float because it soon outgrows any integer.
func (o Oral) Messages(n int) float64 {
	total := 0.0
	for round := min(o.Traitors+1, n-1); round >= 1; round-- {
		total = float64(float64(n-round) * (1 + total))
	}
	return total
}

// Decide implements [Protocol].
func (o Oral) Decide(n int, order Order, send Transport) []Order {
	if n < 1 {
		return nil
	}
	levels := make([]level, max(min(o.Traitors, n-2), 0)+1)
	for depth := range levels {
		size := n - 1 - depth
		levels[depth] = level{lieutenants: make([]int, size), orders: make([]Order, size), votes: make([]int, size)}
	}
	for i := range n - 1 {
		levels[0].lieutenants[i] = i + 1
	}
	return append([]Order{order}, command(Commander, order, levels, send)...)
}

// level holds the buffers of one depth of the recursion, which its calls reuse.
type level struct {
	lieutenants []int   // the generals through whom the present order has not passed
	orders      []Order // indexed like lieutenants
	votes       []int   // for attack
}

// command has one general pass an order to the lieutenants of the first level, and
// returns what each of them concludes that the general said.
func command(commander int, order Order, levels []level, send Transport) []Order {
	orders := levels[0].orders
	for i, to := range levels[0].lieutenants {
		orders[i] = attackIf(send(commander, to, order).attacksInTime())
	}
	if len(levels) > 1 {
		exchangeAndVote(levels, send)
	}
	return orders
}

// exchangeAndVote has each lieutenant tell the others what it heard, and replaces that with the majority.
func exchangeAndVote(levels []level, send Transport) {
	lieutenants, orders, votes, others := levels[0].lieutenants, levels[0].orders, levels[0].votes, levels[1].lieutenants
	for i, order := range orders {
		votes[i] = int(order - Retreat)
	}
	copy(others, lieutenants[1:])
	for i, from := range lieutenants {
		if i > 0 {
			others[i-1] = lieutenants[i-1]
		}
		for place, told := range command(from, orders[i], levels[1:], send) {
			if place >= i {
				place++
			}
			votes[place] += int(told - Retreat)
		}
	}
	for i := range orders {
		orders[i] = attackIf(2*votes[i] > len(lieutenants))
	}
}
