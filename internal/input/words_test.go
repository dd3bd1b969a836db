package input_test

import (
	"testing"

	"example.com/dsx/internal/input"
)

func TestUnquoteRemovesOnlyOneMatchingPair(t *testing.T) {
	for text, want := range map[string]string{``: ``, `"`: `"`, `""`: ``, `'a'`: `a`, `"a'`: `"a'`, `""a""`: `"a"`, `a"b"`: `a"b"`} {
		if got := input.Unquote(text); got != want {
			t.Errorf("Unquote(%s) = %s, want %s", text, got, want)
		}
	}
}
