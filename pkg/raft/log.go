package raft

import (
	"slices"
	"sort"
)

// Index counts the entries of a log, from 1.
type Index int32

// Entry is one entry of a log.
type Entry struct {
	Term    Term // of the leader that created it
	Command Command
}

// Position identifies a log entry. The zero Position is the end of an empty log.
type Position struct {
	Index Index
	Term  Term
}

// Log is a sequence of entries. Its methods count from 1, as the paper does.
type Log []Entry

// LastIndex is the index of the last entry, or 0 if the log is empty.
func (l Log) LastIndex() Index { return Index(len(l)) }

// Last is the position of the last entry.
func (l Log) Last() Position { return Position{Index: l.LastIndex(), Term: l.TermAt(l.LastIndex())} }

// At is the entry at index, which must exist.
func (l Log) At(index Index) Entry { return l[index-1] }

// TermAt is the term of the entry at index, or 0 if there is none.
func (l Log) TermAt(index Index) Term {
	if index < 1 || index > l.LastIndex() {
		return 0
	}
	return l.At(index).Term
}

// contains reports whether the log has an entry of that term at that index. Every log contains index 0.
func (l Log) contains(index Index, term Term) bool {
	return index >= 0 && index <= l.LastIndex() && l.TermAt(index) == term
}

// copyFrom returns up to limit entries, starting at index. They are a copy,
// because the log can be truncated and overwritten while they are in flight.
func (l Log) copyFrom(index Index, limit int) []Entry {
	if index > l.LastIndex() || limit == 0 {
		return nil
	}
	rest := l[index-1:]
	return slices.Clone(rest[:min(limit, len(rest))])
}

// firstIndexOf finds the first entry of a term. Terms never decrease along a log.
func (l Log) firstIndexOf(term Term) Index {
	return 1 + Index(sort.Search(len(l), func(i int) bool { return l[i].Term >= term }))
}
