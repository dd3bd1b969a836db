package raftgrade

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/internal/testkit"
	"example.com/dsx/pkg/raft"
)

func TestALogReadsAlikeWhateverLogCameBefore(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		space := rapid.SampledFrom([]string{"", " ", "\t"}).Draw(t, "space")
		known := &knownLog{}
		for _, terms := range rapid.SliceOf(rapid.SliceOfN(rapid.SampledFrom([]raft.Term{1, 12}), 0, 4)).Draw(t, "logs") {
			var entries []string
			var want []raft.Entry
			for _, term := range terms {
				entries, want = append(entries, fmt.Sprintf(`%s{"term":%d}%[1]s`, space, term)), append(want, raft.Entry{Term: term})
			}
			r := reader{known: known}
			view := r.view(json.RawMessage(`{"role":"leader","currentTerm":12,"commitIndex":0,"log":[` + strings.Join(entries, ",") + "]}"))
			if r.err != nil || !slices.Equal(view.Log, want) {
				t.Fatalf("got %v and %v, want %v", view.Log, r.err, want)
			}
		}
	})
}
