package raft

import (
	"fmt"
	"slices"

	"example.com/dsx/pkg/sim"
)

// read is a Get that waits for a majority to answer its round, or a later one.
type read struct {
	command Command
	round   uint32
}

func (n *Node) onClientRequest(env *Env, command Command) error {
	switch {
	case command.Op > Get:
		return fmt.Errorf("raft: unknown operation %d", command.Op)
	case n.role != Leader:
		n.answer(env, command, false)
	case command.Op == Get:
		n.beginRead(env, command)
	case n.hasApplied(command):
		n.answer(env, command, true)
	default:
		n.propose(env, command)
	}
	return nil
}

// answer tells a command's client whether it is done.
func (n *Node) answer(env *Env, command Command, done bool) {
	if command.Seq != 0 {
		m := post(env, sim.Outside, ClientReply, n.saved.Term)
		m.Granted, m.Command = done, command
	}
}

// beginRead starts a round of messages that asks whether the node still leads (§8).
func (n *Node) beginRead(env *Env, command Command) {
	o := n.office
	o.round++
	o.reads = append(o.reads, read{command: command, round: o.round})
	if n.caughtUp() || n.last().Term == n.saved.Term {
		n.broadcast(env, 0)
	} else {
		n.propose(env, Command{Op: NoOp}) // under SkipNoOp, nothing else might ever commit
	}
	n.serveReads(env)
}

// caughtUp reports whether a leader has committed all that any earlier leader
// did. Those entries are in its log, before the first of its own term.
func (n *Node) caughtUp() bool {
	return n.commit == n.end() || n.position(n.commit).Term == n.saved.Term
}

// serveReads answers the reads that are ready. Entries are applied as they
// commit, so the store is never behind a read's index.
func (n *Node) serveReads(env *Env) {
	o, served := n.office, 0
	for _, r := range o.reads {
		confirmed := o.majority(func(p *peer) bool { return p.round >= r.round })
		if !n.config.Rules.MayRead(confirmed, n.caughtUp()) {
			break
		}
		r.command.Value = n.Value(r.command.Key)
		n.answer(env, r.command, true)
		served++
	}
	o.reads = slices.Delete(o.reads, 0, served)
}
