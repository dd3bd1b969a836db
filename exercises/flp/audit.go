package flp

import (
	"cmp"
	"fmt"

	"example.com/dsx/internal/names"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/sim"
)

// Audit holds the violations observed at the nodes, independently of the scheduler's own records.
type Audit struct {
	Steps, Sent, Delivered int64
	// The first violation of each kind, or "".
	Unfair string // the scheduler did more than delay
	Unsafe string // of agreement or validity
}

func (a *Audit) merge(other Audit) {
	a.Steps, a.Sent, a.Delivered = a.Steps+other.Steps, a.Sent+other.Sent, a.Delivered+other.Delivered
	a.Unfair, a.Unsafe = cmp.Or(a.Unfair, other.Unfair), cmp.Or(a.Unsafe, other.Unsafe)
}

// audited is a simulator that checks after every step that messages are only delayed.
type audited[M any] struct {
	*sim.Sim[M]
	audit Audit
}

func newAudited[M any, N sim.Node[M]](network sim.Network, nodes []N) (*audited[M], error) {
	w, counted := new(audited[M]), make([]*counter[M], len(nodes))
	for i, node := range nodes {
		counted[i] = &counter[M]{Node: node, audit: &w.audit}
	}
	var err error
	w.Sim, err = sim.New[M](sim.Config{Network: network}, counted)
	return w, err
}

func (w *audited[M]) reset(seed uint64) {
	w.Reset(seed)
	w.audit = Audit{}
}

func (w *audited[M]) take(move *sim.Move[M]) error {
	if err := w.Take(move); err != nil {
		return err
	}
	a := &w.audit
	a.Steps++
	switch {
	case a.Unfair != "":
	case a.Sent != a.Delivered+int64(w.Backlog()):
		a.Unfair = fmt.Sprintf("step %d loses or copies a message", a.Steps)
	case !move.Kind.RunsNode() || move.Kind == sim.Restart:
		a.Unfair = fmt.Sprintf("step %d is a %v of %s", a.Steps, move.Kind, names.Letters(int(max(move.Node, 0))))
	}
	return nil
}

// finish returns the audit of a run that is over.
func (w *audited[M]) finish() Audit {
	if left := w.Backlog(); left > 0 {
		w.audit.Unfair = cmp.Or(w.audit.Unfair, report.Plural(left, "message")+" never arrived")
	}
	return w.audit
}

// counter is a node whose messages are counted as they leave and arrive.
type counter[M any] struct {
	sim.Node[M]
	audit *Audit
}

func (c *counter[M]) Start(env *sim.Env[M]) error { return c.count(env, c.Node.Start(env)) }

func (c *counter[M]) Timeout(env *sim.Env[M], timer sim.Timer) error {
	return c.count(env, c.Node.Timeout(env, timer))
}

func (c *counter[M]) Receive(env *sim.Env[M], from sim.NodeID, message M) error {
	if from != sim.Outside {
		c.audit.Delivered++
	}
	return c.count(env, c.Node.Receive(env, from, message))
}

func (c *counter[M]) count(env *sim.Env[M], err error) error {
	c.audit.Sent += int64(len(env.Messages))
	return err
}
