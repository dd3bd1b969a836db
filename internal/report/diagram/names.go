package diagram

import (
	"slices"
	"sort"
	"strings"

	"example.com/dsx/internal/report/svg"
	"example.com/dsx/internal/report/text"
)

// abbreviate makes names printable and no wider than room. A long one keeps its
// ends and the places at which it differs from the others, as in "Thr…server1…ain]".
func abbreviate[W int | float64](names []string, room W, measure func(string) W) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = shown(name)
	}
	fits := func(s string) bool { return measure(s) <= room }
	var forks map[string]bool
	for i, name := range short {
		if fits(name) {
			continue
		}
		if forks == nil {
			forks = forksOf(short)
		}
		runes, places := []rune(name), []int{0}
		for offset := range name {
			if offset > 0 && forks[name[:offset]] {
				places = append(places, len([]rune(name[:offset])))
			}
		}
		places = slices.Insert(places, 1, len(runes)-1) // so that the ends are the first to go, and the last fork stays
		for len(places) > 1 && !fits(around(runes, places, 1)) {
			places = places[1:]
		}
		radius := sort.Search(len(runes), func(radius int) bool { return !fits(around(runes, places, radius+1)) })
		short[i] = around(runes, places, radius)
	}
	return short
}

// forksOf returns the prefixes after which two of the names differ.
func forksOf(names []string) map[string]bool {
	forks, sorted := map[string]bool{}, slices.Sorted(slices.Values(names))
	for i := 1; i < len(sorted); i++ {
		for offset, r := range sorted[i] {
			if !strings.HasPrefix(sorted[i-1][offset:], string(r)) {
				forks[sorted[i][:offset]] = true
				break
			}
		}
	}
	return forks
}

// around keeps the characters within radius of the places, with an ellipsis for each gap.
func around(name []rune, places []int, radius int) string {
	var kept strings.Builder
	inGap := false
	for i, r := range name {
		near := slices.ContainsFunc(places, func(place int) bool { return max(i-place, place-i) <= radius })
		if near {
			kept.WriteRune(r)
		} else if !inGap {
			kept.WriteString("…")
		}
		inGap = !near
	}
	return kept.String()
}

func shown(s string) string { return text.Printable(text.Shorten(s, longestSentence)) }

// drawName writes the label of a lane so that it ends at a point.
func drawName(c *svg.Canvas, end svg.Point, name, label string) {
	c.Group(func() {
		c.Tooltip(text.Shorten(name, longestSentence))
		c.Text(end, svg.BodyText, label, svg.Bold, svg.EndingAt)
	})
}

// namesAttrs describes the column of names to assets/scroll.js, which keeps it in view.
func namesAttrs(width, height float64) []svg.Attr {
	return []svg.Attr{svg.Set("class", "names"), svg.Num("data-width", width), svg.Num("data-height", height)}
}
