package diagram

import (
	"fmt"
	"slices"
	"testing"
)

// crowded has an event in every column of one lane.
func crowded() *SpaceTime {
	return &SpaceTime{Lanes: []Lane{{Start: State{Epoch: "term 0"}}}, Roles: []string{"follower", "leader"}, Events: make([]Event, MaxColumns)}
}

func TestARoleIsNamedAtItsChangeOrNotAtAll(t *testing.T) {
	d := crowded()
	d.Events[5].State = &State{Epoch: "term 1"} // too short to name
	d.Events[6].State = &State{Epoch: "term 2"}
	d.Events[7].Labels = []string{"in the way"}
	d.Events[20].State = &State{Role: "leader", Epoch: "term 2"}
	words, _ := wordsOf(t, d)
	l, _ := d.layOut()
	for name, want := range map[string]int{"term 1": None, "term 2": 6, "leader, term 2": 20} {
		got := None
		if at := slices.IndexFunc(words, func(w word) bool { return w.Text == name }); at >= 0 {
			got = slices.IndexFunc(l.xs, func(x float64) bool { return x > words[at].X }) - 1
		}
		if got != want {
			t.Errorf("%q starts at event %d, want %d", name, got, want)
		}
	}
}

func TestLabelsStayApart(t *testing.T) {
	for digits := 1; digits < 20; digits++ {
		d := crowded()
		for i := range d.Events {
			d.Events[i].Labels = []string{fmt.Sprintf(":%0*d", digits, i)}
		}
		words, _ := wordsOf(t, d)
		words = slices.DeleteFunc(words, func(w word) bool { return w.Anchor != "middle" })
		for i, w := range words[1:] {
			if left, right := w.extent(); w.X-words[i].X < right-left {
				t.Fatalf("%+v would run into %+v", w, words[i])
			}
		}
	}
}
