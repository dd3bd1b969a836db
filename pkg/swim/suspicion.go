package swim

import (
	"slices"
	"time"

	"example.com/dsx/pkg/sim"
)

// handleUpdate applies a claim from any source (SWIM §4.2), and disseminates it if it is new.
func (n *Node) handleUpdate(env *Env, update Update) {
	if update.Status == (Status{}) {
		return // the commonest claim, which overrides nothing
	}
	switch status := n.Status(update.Node); {
	case update.Status == status && status.State == Suspect:
		n.confirmSuspicion(env, n.view.member(update.Node), update.SuspectedBy)
	case !update.Overrides(status):
	case update.Node == env.Self:
		// Refute it. The new incarnation follows the claim's, because a restart has reset this node's own.
		n.setStatus(env, Update{Node: env.Self, Status: Status{Incarnation: update.Incarnation + 1}})
	default:
		n.setStatus(env, update)
	}
}

func (n *Node) setStatus(env *Env, update Update) {
	m := n.view.member(update.Node)
	was := m.State
	m.Update, m.since, m.suspecters = update, env.Now, m.suspecters[:0]
	if m.State == Suspect {
		m.suspecters = append(m.suspecters, update.SuspectedBy)
		n.setSuspicionTimer(env, n.deadline(m))
	}
	n.disseminate(env, m)
	if n.config.Observer != nil && was != m.State {
		n.config.Observer(env.Self, m.Node, was, m.State)
	}
}

// confirmSuspicion shortens a suspicion for each further node that shares it, until it is at its shortest (Lifeguard).
func (n *Node) confirmSuspicion(env *Env, m *member, by sim.NodeID) {
	if len(m.suspecters) == len(n.config.suspicionTimeouts) || slices.Contains(m.suspecters, by) {
		return
	}
	m.SuspectedBy, m.suspecters = by, append(m.suspecters, by)
	n.setSuspicionTimer(env, n.deadline(m))
	n.disseminate(env, m)
}

// deadline is when a suspect is declared dead, unless it refutes the suspicion first.
func (n *Node) deadline(m *member) time.Duration {
	confirmations := len(m.suspecters) - 1
	return m.since + n.config.suspicionTimeouts[confirmations]
}

// setSuspicionTimer makes the timer, which all suspicions share, run out no later than deadline.
func (n *Node) setSuspicionTimer(env *Env, deadline time.Duration) {
	if deadline < n.nextDeadline {
		n.nextDeadline = deadline
		env.SetTimer(suspicionTimer, max(0, deadline-env.Now))
	}
}

// expireSuspicions declares dead the suspects whose deadline has come.
func (n *Node) expireSuspicions(env *Env) {
	next := sim.Forever
	for _, m := range n.view.members {
		switch {
		case m.State != Suspect:
		case n.deadline(m) > env.Now:
			next = min(next, n.deadline(m))
		default:
			update := m.Update
			update.State = Dead
			n.setStatus(env, update)
		}
	}
	n.nextDeadline = sim.Forever
	n.setSuspicionTimer(env, next)
}
