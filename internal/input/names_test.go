package input_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/random"
)

func TestNamesAreNumberedAsAMapWouldNumberThem(t *testing.T) {
	var names input.Names
	var inOrder []string
	var texts [][]byte
	var wanted []int32
	rng, numbers := random.New(1), map[string]int32{}
	for range 20_000 {
		text := strings.Repeat(strconv.Itoa(rng.IntN(3000)), []int{0, 1, 1, 2, 200}[rng.IntN(5)])
		want, known := numbers[text]
		if !known {
			want = int32(len(numbers))
			numbers[text], inOrder = want, append(inOrder, text)
		}
		texts, wanted = append(texts, []byte(text)), append(wanted, want)
		if had, got := names.Has([]byte(text)), names.Number([]byte(text)); had != known || got != want {
			t.Fatalf("%.20q: known %t with number %d, want %t and %d", text, had, got, known, want)
		}
	}
	if got := new(input.Names).AppendNumbers(nil, texts); !slices.Equal(got, wanted) {
		t.Error("AppendNumbers gives other numbers")
	}
	if !slices.Equal(names.All(), inOrder) || names.Bytes() != len(strings.Join(inOrder, "")) {
		t.Error("the texts are not those that were added")
	}
}
