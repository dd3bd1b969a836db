package crdt

import "example.com/dsx/pkg/crdt"

// tiedRegister compares writes by their times alone.
type tiedRegister struct{ crdt.LWWRegister }

var noTiebreak = implementation[*tiedRegister]{
	dataType: registerType,
	empty:    func() *tiedRegister { return new(tiedRegister) },
	update:   setWord[*tiedRegister],
	value:    func(r *tiedRegister) (Value, error) { return valueOf(r.Write), nil },
	inspect:  func(r *tiedRegister, _ replicaList, s *State) { s.Write = r.Write },
	legend:   registerLegend + "With this bug a merge, written ⊔, keeps the later write, and of two at one time its own.",
}

func (r *tiedRegister) Merge(other *tiedRegister) {
	if other.Time > r.Time {
		r.Write = other.Write
	}
}

func (r *tiedRegister) Clone() *tiedRegister           { return &tiedRegister{r.LWWRegister} }
func (r *tiedRegister) Equal(other *tiedRegister) bool { return *r == *other }
