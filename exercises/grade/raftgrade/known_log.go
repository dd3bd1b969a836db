package raftgrade

import (
	"bytes"
	"encoding/json"
	"slices"

	"example.com/dsx/pkg/raft"
)

// knownLog is the log that a node showed last. Every step returns the whole log, nearly
// always unchanged or longer, and decoding all of it again would be half of dsx's work.
type knownLog struct {
	text    json.RawMessage
	entries []raft.Entry
}

// split decodes a log, which is valid JSON or missing, as the known entries that it keeps and those that follow.
func (k *knownLog) split(text json.RawMessage) (kept []raft.Entry, added []entryJSON, isList bool) {
	if len(text) == 0 {
		return nil, nil, true
	}
	if len(k.entries) > 0 {
		if rest, ok := bytes.CutPrefix(text, k.text[:len(k.text)-len("]")]); ok {
			kept, text = slices.Clip(k.entries), append([]byte("["), bytes.TrimLeft(rest, ", \t\r")...)
		}
	}
	err := json.Unmarshal(text, &added)
	return kept, added, err == nil
}
