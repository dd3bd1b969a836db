package crdt

import (
	"fmt"

	"example.com/dsx/internal/format/script"
	"example.com/dsx/pkg/crdt"
)

// valueChecker runs a script on the replicas and on the oracle side by side, and compares their values.
type valueChecker[S crdt.State[S]] struct {
	cluster[S]
	script     script.Script
	history    *history
	wrongValue string // describes the first wrong value
}

func newValueChecker[S crdt.State[S]](s script.Script, kind implementation[S]) valueChecker[S] {
	return valueChecker[S]{cluster: newCluster(s.Replicas, kind), script: s, history: newHistory(kind.dataType, s.Replicas)}
}

func (r *valueChecker[S]) take(i int) error {
	step := r.script.Steps[i]
	if err := r.apply(step); err != nil {
		return err
	}
	r.history.follow(step)
	if step.Kind == script.Exchange {
		if err := r.checkValue(i, step.Peer); err != nil {
			return err
		}
	}
	return r.checkValue(i, step.Replica)
}

func (r *valueChecker[S]) checkValue(i, replica int) error {
	got, err := r.value(replica)
	if err != nil || r.wrongValue != "" {
		return err
	}
	if want := r.history.model.value(r.history.received[replica]); !got.equal(want) {
		r.wrongValue = fmt.Sprintf("after %s, %s shows %s in place of %s", r.describe(i), r.names[replica], r.kind.text(got), r.kind.text(want))
	}
	return nil
}

func (r *valueChecker[S]) describe(i int) string {
	return fmt.Sprintf("step %d (%s)", i+1, r.script.Format(r.script.Steps[i]))
}

// showsWrongValue looks only at values, which are what users see.
func (kind implementation[S]) showsWrongValue(s script.Script) bool {
	r := newValueChecker(s, kind)
	for i := range s.Steps {
		if err := r.take(i); err != nil || r.wrongValue != "" {
			return true
		}
	}
	return false
}
