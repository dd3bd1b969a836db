package crdt

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/dsx/internal/input"
	"example.com/dsx/internal/stats"
	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/crdt"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

const (
	networkOps, networkTrials = 10, 100
	maxNetworkReplicas        = 64
	maxNetworkOps             = 1000
	maxLoss                   = 0.9 // so that retransmission terminates
	maxNetworkWork            = 10_000_000
	batchWork                 = 50_000
)

// Faults are the chances that a message is lost, arrives twice, or is held back.
type Faults struct{ Loss, Duplication, Reordering float64 }

var schemes = []Scheme{
	{false, SentOnce}, {false, AtLeastOnce},
	{true, SentOnce}, {true, AtLeastOnce}, {true, ExactlyOnce}, {true, Causal},
}

// Replication compares the schemes over a faulty network.
type Replication struct {
	Faults
	Replicas, Ops, Trials int
	// Outcomes holds each scheme under each fault alone, and then under all three.
	Outcomes []Outcome
}

// Outcome is the result of one scheme on one network.
type Outcome struct {
	Scheme
	Network string
	Safe    bool       // theory says that no run can end wrong
	Wrong   stats.Rate // runs that left a replica with another value than the oracle's
	// Messages and Bytes are per update, with resends and acknowledgements.
	Messages, Bytes stats.Mean
}

const allFaults = "all three"

// safe predicts whether a scheme always ends with the correct value. Retransmission masks loss, but causes
// duplication and reordering.
func (t *dataType) safe(s Scheme, f Faults) bool {
	resends := s.Delivery >= AtLeastOnce
	lost := f.Loss > 0 && !resends
	repeated := s.Delivery < ExactlyOnce && (f.Duplication > 0 || resends && f.Loss+f.Reordering > 0)
	disordered := s.Delivery < Causal && f.Loss+f.Reordering > 0
	return !lost && (!s.Operations || (t.idempotent || !repeated) && (t.commutative || !disordered))
}

func (r Replication) validate() error {
	if err := cmp.Or(
		input.Within("--replicas", r.Replicas, 2, maxNetworkReplicas), input.Within("--ops", r.Ops, 1, maxNetworkOps),
		input.Within("--trials", r.Trials, 1, maxTrials), input.Within("--loss", r.Loss, 0, maxLoss),
		input.Within("--duplication", r.Duplication, 0, 1), input.Within("--reordering", r.Reordering, 0, 1),
	); err != nil {
		return err
	}
	if work := float64(r.Trials) * r.trialWork(); work > maxNetworkWork {
		return fmt.Errorf("--trials × --ops × (--replicas + 2)³ / (1 - --loss)² is %.0f, past the limit of %d", work, maxNetworkWork)
	}
	return nil
}

// trialWork estimates the cost of a trial. Each replica sends to every other, a message costs a pass over the
// replicas, and both it and its acknowledgement must arrive. Making and encoding an update costs about as much
// as two more replicas.
func (r Replication) trialWork() float64 {
	n := r.Replicas + 2
	return float64(r.Ops*n*n*n) / ((1 - r.Loss) * (1 - r.Loss))
}

func (kind implementation[S]) replicate(ctx context.Context, cfg Config) (Result, error) {
	r := &Replication{Faults: cfg.Faults, Replicas: cfg.Replicas, Ops: given(cfg.Ops, networkOps), Trials: given(cfg.Trials, networkTrials)}
	if err := r.validate(); err != nil {
		return Result{}, err
	}
	networks := []struct {
		name string
		Faults
	}{
		{"loss", Faults{Loss: r.Loss}}, {"duplication", Faults{Duplication: r.Duplication}},
		{"reordering", Faults{Reordering: r.Reordering}}, {allFaults, r.Faults},
	}
	for _, scheme := range schemes {
		for _, network := range networks {
			r.Outcomes = append(r.Outcomes, Outcome{Scheme: scheme, Network: network.name, Safe: kind.safe(scheme, network.Faults)})
		}
	}
	// Every message is kept until its trial ends, with a state or a vector of all the replicas.
	bytes := int64(r.Ops*r.Replicas) * int64(600+300*r.Replicas)
	err := trials.RunCases(ctx, len(r.Outcomes), r.Trials, max(1, int(batchWork/r.trialWork())), bytes, func(i int, batch trials.Batch) (Outcome, error) {
		w := &environment[S]{kind: kind, scheme: schemes[i/len(networks)], names: lettered(r.Replicas), ops: r.Ops}
		return simulate(ctx, w, networks[i%len(networks)].Faults, cfg.Seed, batch)
	}, func(i int, part Outcome) { r.Outcomes[i].add(part) })
	return Result{Replication: r}, err
}

func (o *Outcome) add(part Outcome) {
	o.Wrong.Merge(part.Wrong)
	o.Messages.Merge(part.Messages)
	o.Bytes.Merge(part.Bytes)
}

// simulate runs each trial until nothing is left to send. A trial makes the same updates under every scheme.
func simulate[S crdt.State[S]](ctx context.Context, w *environment[S], f Faults, seed uint64, batch trials.Batch) (o Outcome, err error) {
	for number := range w.ops {
		w.acks = append(w.acks, &message[S]{Ack: number + 1})
		if err := w.acks[number].measure(); err != nil {
			return o, err
		}
	}
	nodes := make([]*node[S], len(w.names))
	for i := range nodes {
		nodes[i] = &node[S]{environment: w}
	}
	s, err := sim.New[*message[S]](sim.Config{Network: sim.Network{
		Delay: sim.Fixed(delay), Holdup: sim.Uniform{Max: longestHold},
		Loss: f.Loss, Duplication: f.Duplication, Reordering: f.Reordering,
	}}, nodes)
	if err != nil {
		return o, err
	}
	for trial := batch.From; trial < batch.To; trial++ {
		w.history, w.messages, w.bytes = newHistory(w.kind.dataType, w.names), 0, 0
		s.Reset(random.Derive(seed, networkStream, uint64(trial)))
		if err := s.Run(ctx, sim.Forever, nil); err != nil {
			return o, err
		}
		truth := w.history.model.value(w.history.all)
		o.Wrong.Add(slices.ContainsFunc(nodes, func(n *node[S]) bool {
			value, err := w.kind.value(n.state)
			return err != nil || !value.equal(truth)
		}))
		o.Messages.Add(float64(w.messages) / float64(w.history.updates))
		o.Bytes.Add(float64(w.bytes) / float64(w.history.updates))
	}
	return o, nil
}
