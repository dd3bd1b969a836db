package generals

// Relay is a two-round [Protocol] for generals who do not lie. The commander tells
// everyone, some lieutenants pass on what they heard, and whoever hears attack attacks.
type Relay struct {
	Relayers int  // how many lieutenants, from number 1, relay the order
	Deadline bool // an order that comes too late to be passed on is ignored
}

// Decide implements [Protocol].
func (r Relay) Decide(n int, order Order, send Transport) []Order {
	if n < 1 {
		return nil
	}
	decisions, heard := make([]Order, n), make([]Order, n)
	decisions[Commander] = order
	for to := 1; to < n; to++ {
		d := send(Commander, to, order)
		if !d.Late {
			heard[to] = d.Order
		}
		decisions[to] = attackIf(d.Order == Attack && (!d.Late || !r.Deadline))
	}
	for from := 1; from <= min(r.Relayers, n-1); from++ {
		for to := 1; to < n; to++ {
			// The transport is called even for Silence, which a traitor may replace with an order.
			if to != from && send(from, to, heard[from]).attacksInTime() {
				decisions[to] = Attack
			}
		}
	}
	return decisions
}
