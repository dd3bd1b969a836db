package swim

import (
	"slices"
	"time"

	"example.com/dsx/pkg/sim"
)

// learn takes in a claim from any source, and passes it on if it is news.
func (n *Node) learn(env *Env, update Update) {
	if update.Status == (Status{}) {
		return
	}
	switch m := n.view.find(update.Node); {
	case update.Status == m.status() && m.state == Suspect:
		n.confirm(env, m, update.Accuser)
	case !update.Overrides(m.status()):
	case update.Node == env.Self:
		// Going one above our own incarnation would not do: a restart has forgotten it.
		n.adopt(env, m, Update{Node: env.Self, Status: Status{Incarnation: update.Incarnation + 1}})
	default:
		n.adopt(env, m, update)
	}
}

func (n *Node) adopt(env *Env, m *member, update Update) {
	if !m.known() {
		m = n.view.add(update.Node, env.Nodes)
	}
	was := m.state
	m.incarnation, m.state, m.accuser = update.Incarnation, update.State, update.Accuser
	m.since, m.confirmations = env.Now, 0
	if m.state == Suspect {
		n.wakeBy(env, n.deadline(m))
	}
	n.announce(env, m)
	if n.shared.observe != nil && was != update.State {
		n.shared.observe(env.Self, update.Node, was, update.State)
	}
}

// confirm shortens a suspicion for each new accuser, until it is at its shortest.
func (n *Node) confirm(env *Env, m *member, accuser sim.NodeID) {
	wanted := len(n.shared.timeouts) - 1
	if accuser == m.accuser || int(m.confirmations) == wanted {
		return
	}
	if m.listEnd == 0 {
		n.accusers = append(n.accusers, make([]sim.NodeID, wanted)...)
		m.listEnd = int32(len(n.accusers))
	}
	earlier := n.accusers[int(m.listEnd)-wanted:]
	if slices.Contains(earlier[:m.confirmations], accuser) {
		return
	}
	earlier[m.confirmations], m.accuser = m.accuser, accuser
	m.confirmations++
	n.wakeBy(env, n.deadline(m))
	n.announce(env, m)
}

// deadline is when a suspect is dead, unless it refutes first.
func (n *Node) deadline(m *member) time.Duration { return m.since + n.shared.timeouts[m.confirmations] }

func (n *Node) wakeBy(env *Env, deadline time.Duration) {
	if deadline < n.alarm {
		n.alarm = deadline
		env.SetTimer(suspicionTimer, max(0, deadline-env.Now))
	}
}

func (n *Node) expireSuspicions(env *Env) {
	next := sim.Forever
	for i := range n.view.table {
		switch m := &n.view.table[i]; {
		case m.state != Suspect:
		case n.deadline(m) > env.Now:
			next = min(next, n.deadline(m))
		default:
			verdict := m.update()
			verdict.State = Dead
			n.adopt(env, m, verdict)
		}
	}
	n.alarm = sim.Forever
	n.wakeBy(env, next)
}
