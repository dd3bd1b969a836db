package raft

import "slices"

// extend appends an entry to the log. It doubles a full one, where append would
// grow it by a quarter and so copy each entry four times. It keeps room for a
// whole batch from each entry on, so that a message can point at any.
func (n *Node) extend(entry Entry) {
	if log := n.saved.Log; len(log)+MaxBatch > cap(log) {
		n.saved.Log = append(make([]Entry, 0, 2*len(log)+MaxBatch), log...)
	}
	n.saved.Log = append(n.saved.Log, entry)
}

// cut shortens the log, and leaves its memory to those who share it.
func (n *Node) cut(length Index) {
	n.saved.Log = slices.Clip(n.saved.Log[:length])
	n.truncations++
}

func (n *Node) end() Index { return Index(len(n.saved.Log)) }

func (n *Node) last() Position { return n.position(n.end()) }

// position finds an index in the log. Its term is 0 if there is no such entry.
func (n *Node) position(index Index) Position {
	if index < 1 || index > n.end() {
		return Position{Index: index}
	}
	return Position{Index: index, Term: n.saved.Log[index-1].Term}
}
