package raft

import (
	"fmt"

	"example.com/dsx/pkg/sim"
)

// PendingRead is a Get that waits for a majority to acknowledge its round, or a later one.
type PendingRead struct {
	Command Command
	Round   uint32
}

func (n *Node) handleClientRequest(env *Env, command Command) error {
	switch {
	case command.Op > Get:
		return fmt.Errorf("raft: unknown operation %d", command.Op)
	case n.Role != Leader:
		replyToClient(env, command, false)
	case command.Op == Get:
		n.startRead(env, command)
	case n.hasExecuted(command):
		replyToClient(env, command, true)
	default:
		n.propose(env, command)
	}
	return nil
}

// hasExecuted reports whether command is a retry of one that has taken effect (§8).
func (n *Node) hasExecuted(command Command) bool {
	return command.Seq != 0 && n.config.Rules.IsRepeat(command.Seq, n.Store.LastSeq[command.Client])
}

// replyToClient answers a command's client, if it has one.
func replyToClient(env *Env, command Command, success bool) {
	if command.Seq != 0 {
		env.Send(sim.Outside, ClientReply{Success: success, Command: command})
	}
}

// startRead queues a read, and sends a round of heartbeats to confirm that the node still leads (§8).
func (n *Node) startRead(env *Env, command Command) {
	n.ReadRound++
	n.PendingReads = append(n.PendingReads, PendingRead{Command: command, Round: n.ReadRound})
	if n.commitIndexIsCurrent() || n.Log.Last().Term == n.CurrentTerm {
		n.broadcastAppendEntries(env, 0)
	} else {
		n.propose(env, Command{Op: NoOp}) // under SkipNoOp, nothing else might ever commit
	}
	n.answerReads(env)
}

// answerReads answers each read that has passed the two precautions of §8. The
// leader must know what is committed, which a new leader does not. A majority must
// have acknowledged it since the read arrived, because it may have been deposed.
// Entries are applied as they commit, so the store is then up to date.
func (n *Node) answerReads(env *Env) {
	for len(n.PendingReads) > 0 && n.commitIndexIsCurrent() {
		read := n.PendingReads[0]
		if !majorityAgrees(env, func(follower sim.NodeID) bool { return n.Peers[follower].ReadRound >= read.Round }) {
			return
		}
		read.Command.Value = n.Value(read.Command.Key)
		replyToClient(env, read.Command, true)
		n.PendingReads = n.PendingReads[1:]
	}
}

// commitIndexIsCurrent reports whether a leader has committed all that any earlier
// leader did. Those entries are in its log, before the first of its own term.
func (n *Node) commitIndexIsCurrent() bool {
	return n.CommitIndex == n.Log.LastIndex() || n.Log.TermAt(n.CommitIndex) == n.CurrentTerm
}
