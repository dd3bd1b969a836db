package replication

import (
	"fmt"
	"slices"

	"example.com/dsx/pkg/sim"
)

// MultiLeader lets every node, as the leader of its own data centre, answer at once.
// It sends each write on to the others, and anti-entropy makes up for what is lost.
type MultiLeader struct {
	Resolution Resolution
}

func (d MultiLeader) replica(c cluster, _ sim.NodeID) (Replica, error) {
	empty := [...]keyCopy{LastWriteWins: version{}, Siblings: siblings{seen: make(Context, c.Nodes)}, GrowingSet: growingSet{}}
	if int(d.Resolution) >= len(empty) {
		return nil, fmt.Errorf("replication: unknown resolution %d", d.Resolution)
	}
	return &multiLeader{cluster: c, empty: empty[d.Resolution]}, nil
}

type multiLeader struct {
	cluster cluster
	empty   keyCopy
	copies  []keyedCopy // by key
}

func (n *multiLeader) Reset() {
	n.copies = make([]keyedCopy, n.cluster.Keys)
	for key := range n.copies {
		n.copies[key] = keyedCopy{Key(key), n.empty}
	}
}

func (n *multiLeader) LocalValues(key Key) ([]Value, bool) {
	values, _ := n.copies[key].copy.read()
	return values, true
}

func (n *multiLeader) Start(env *Env) error {
	startExchanges(env, n.cluster)
	return nil
}

func (n *multiLeader) Timeout(env *Env, _ sim.Timer) error {
	env.Send(randomPeer(env), Message{kind: exchange, copies: slices.Clone(n.copies)})
	env.SetTimer(exchangeTimer, n.cluster.exchangePeriod())
	return nil
}

func (n *multiLeader) Receive(env *Env, from sim.NodeID, m Message) error {
	for _, theirs := range m.copies {
		ours := &n.copies[theirs.key]
		ours.copy = ours.copy.merge(theirs.copy)
	}
	switch m.kind {
	case clientRequest:
		n.serve(env, caller{m.request, from})
	case exchange:
		env.Send(from, Message{kind: push, copies: slices.Clone(n.copies)})
	}
	return nil
}

func (n *multiLeader) serve(env *Env, c caller) {
	var values []Value
	if ours := &n.copies[c.Key]; c.Value == 0 {
		values, c.Context = ours.copy.read()
	} else {
		ours.copy = ours.copy.write(env, c.Request)
		env.Broadcast(Message{kind: push, copies: []keyedCopy{*ours}})
	}
	c.reply(env, values)
}

const exchangeTimer sim.Timer = 0

// startExchanges begins at a random phase, so that nodes do not act in step.
func startExchanges(env *Env, c cluster) {
	env.SetTimer(exchangeTimer, sim.Uniform{Min: c.MaxDelay, Max: c.exchangePeriod()}.Draw(env.Rand))
}
