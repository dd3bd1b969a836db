package crdt

import (
	"math/rand/v2"

	"example.com/dsx/internal/format/script"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/crdt"
)

var colours = [3][3]string{{"red", "pink", "gold"}, {"green", "lime", "teal"}, {"blue", "navy", "grey"}}

var registerType = &dataType{
	name: "lww-register", title: "a last-writer-wins register", noun: "register", truth: "true value", forms: "A set red or A set red at 5",
	accepts: func(step script.Step) bool { return step.Kind == script.Set },
	builtIn: func(rng *rand.Rand, round, replica int) script.Step {
		time := 10*(round+1) + (replica+round)%2 // every other clock is a tick ahead, so some writes tie
		return script.Step{Kind: script.Set, Word: colours[replica%3][rng.IntN(3)], Amount: int64(time)}
	},
	random: func(rng *rand.Rand) script.Step {
		return script.Step{Kind: script.Set, Word: colours[rng.IntN(3)][rng.IntN(3)], Amount: rng.Int64N(3)}
	},
	maxWork: script.MaxWork,
	model: func(replicas []string) model {
		return &registerModel{replicas: replicas, writes: make([][]recordedWrite, len(replicas))}
	},

	idempotent: true, commutative: true,
	needs: "A write carries its stamp, so order and repeats do no harm: operations need only at-least-once delivery.",

	fields: []stateField{
		{key: "time", title: "time", cell: func(s *State) report.Cell {
			if s.Write.Time == 0 {
				return report.Null()
			}
			return report.Int(s.Write.Time)
		}},
		{key: "writer", title: "writer", cell: func(s *State) report.Cell {
			if s.Write.Time == 0 {
				return report.Null()
			}
			return report.Text(s.Write.Replica)
		}},
	},
	cell: func(v Value) report.Cell {
		if len(v.Words) == 0 {
			return report.Null()
		}
		return report.Text(v.Words[0])
	},
	text: func(v Value) string {
		if len(v.Words) == 0 {
			return "no value"
		}
		return v.Words[0]
	},
	level: func(s State) float64 { return float64(s.Write.Time) }, axis: "time of the write held",
}

const registerLegend = "A write is stamped with its replica's clock, or one tick after the write that it replaces if that is later. "

var lwwRegister = implementation[*crdt.LWWRegister]{
	dataType: registerType,
	empty:    func() *crdt.LWWRegister { return new(crdt.LWWRegister) },
	update:   setWord[*crdt.LWWRegister],
	apply: func(r *crdt.LWWRegister, _ string, op operation) error {
		r.Apply(op.Write)
		return nil
	},
	value:   func(r *crdt.LWWRegister) (Value, error) { return valueOf(r.Write), nil },
	inspect: func(r *crdt.LWWRegister, _ replicaList, s *State) { s.Write = r.Write },
	legend:  registerLegend + "A merge, written ⊔, keeps the later write, and of two at one time that whose writer's name sorts last.",
}

// register is a last-writer-wins register, correct or not.
type register interface {
	Set(replica string, now uint64, value string) (crdt.Write, error)
}

func setWord[R register](r R, replica string, step script.Step) (operation, error) {
	write, err := r.Set(replica, uint64(step.Amount), step.Word)
	return operation{Write: write}, err
}

func valueOf(w crdt.Write) Value {
	if w.Time == 0 {
		return Value{}
	}
	return Value{Words: []string{w.Value}}
}

// registerModel keeps every write, and picks the last of those seen.
type registerModel struct {
	replicas   []string
	writes     [][]recordedWrite // by origin
	unreplaced int               // the number of writes that no later write replaced
}

type recordedWrite struct {
	crdt.Write
	replaced bool // by a write at a replica that showed this one
}

// last looks only at the newest write of each origin, since an origin's times rise.
func (m *registerModel) last(seen past) *recordedWrite {
	last := new(recordedWrite)
	for origin, k := range seen {
		if k == 0 {
			continue
		}
		if w := &m.writes[origin][k-1]; w.Time > last.Time || w.Time == last.Time && w.Replica > last.Replica {
			last = w
		}
	}
	return last
}

func (m *registerModel) record(step script.Step, seen past) {
	shown := m.last(seen)
	if shown.Time == 0 || shown.replaced {
		m.unreplaced++
	}
	shown.replaced = true
	write := crdt.Write{Time: max(uint64(step.Amount), shown.Time+1), Replica: m.replicas[step.Replica], Value: step.Word}
	m.writes[step.Replica] = append(m.writes[step.Replica], recordedWrite{Write: write})
}

func (m *registerModel) value(seen past) Value { return valueOf(m.last(seen).Write) }

func (m *registerModel) state(seen past) (State, error) {
	return State{Write: m.last(seen).Write, Value: m.value(seen)}, nil
}

// dropped counts the writes that nobody replaced and that still do not win: each loses to a concurrent one.
func (m *registerModel) dropped() int { return max(m.unreplaced-1, 0) }
