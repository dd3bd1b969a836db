package servers_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/dsx/internal/format/servers"
)

func TestNamesKeepTheirSpellingAndWeightsDefaultToOne(t *testing.T) {
	nodes, err := servers.ParseList("Cache-A, [::1]:11211 ,c = 2,dc=eu=3")
	if got, want := fmt.Sprint(nodes), "[{Cache-A 1} {[::1]:11211 1} {c 2} {dc=eu 3}]"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestMalformedListsNameTheCause(t *testing.T) {
	for want, texts := range map[string][]string{
		"empty name":      {"", "a,,b", "a,"},
		"no valid weight": {"a=", "a=0", "a=-1", "a=1.5", "a=NaN", "a=2147483648"},
		"needs a server":  {"=2"},
		"not one name":    {"a b c", "a;b", "a\nb"},
		"too long":        {strings.Repeat("a", 513)},
	} {
		for _, text := range texts {
			if _, err := servers.ParseList(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: error = %v, want %q", text, err, want)
			}
		}
	}
}

func FuzzParseList(f *testing.F) {
	f.Add("a, b,c=2")
	f.Fuzz(func(t *testing.T, text string) {
		nodes, err := servers.ParseList(text)
		if err != nil {
			return
		}
		var spelled []string
		for _, node := range nodes {
			spelled = append(spelled, fmt.Sprintf("%s=%d", node.Name, node.Weight))
		}
		if again, err := servers.ParseList(strings.Join(spelled, ",")); err != nil || !slices.Equal(again, nodes) {
			t.Errorf("%v reads back as %v, %v", nodes, again, err)
		}
	})
}
