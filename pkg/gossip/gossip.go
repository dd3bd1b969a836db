// Package gossip spreads a rumour in the random phone call model (Karp et al.,
// 2000). In each synchronous round, nodes call peers chosen at random among all
// the others, and a node passes the rumour on from the round after it hears it.
//
// Every call is simulated, but nodes differ only in whether they are informed. So a run keeps
// counts in place of a table of nodes: with k informed peers, a caller reaches one if it draws
// an index below k. A call costs the same in a cluster of any size.
package gossip

import (
	"fmt"
	"math/bits"

	"example.com/dsx/pkg/random"
)

// Mode says which nodes make calls.
type Mode uint8

// The modes.
const (
	Push     Mode          = 1 << iota // informed nodes send the rumour
	Pull                               // uninformed nodes ask, and informed peers reply
	PushPull = Push | Pull             // both at once
)

// String returns "push", "pull" or "push-pull".
func (m Mode) String() string {
	switch m {
	case Push:
		return "push"
	case Pull:
		return "pull"
	case PushPull:
		return "push-pull"
	}
	return fmt.Sprintf("Mode(%d)", uint8(m))
}

// Config describes a cluster and how it gossips. Only Loss may be left at zero.
type Config struct {
	Mode  Mode
	Nodes int
	// Fanout is the number of distinct peers that a caller calls in a round.
	Fanout int
	// Loss is the chance of losing each message. A pull needs two to arrive.
	Loss float64
}

func (c Config) validate() error {
	switch {
	case c.Mode < Push || c.Mode > PushPull:
		return fmt.Errorf("gossip: %v is not push, pull or push-pull", c.Mode)
	case c.Fanout < 1 || c.Fanout >= c.Nodes:
		return fmt.Errorf("gossip: a fan-out of %d must be at least 1 and less than the %d nodes", c.Fanout, c.Nodes)
	case !(c.Loss >= 0 && c.Loss < 1):
		return fmt.Errorf("gossip: a loss of %v must be at least 0 and less than 1", c.Loss)
	}
	return nil
}

// Rumour is one rumour on its way through a cluster. The zero Rumour has no nodes, and so is done.
type Rumour struct {
	config     Config
	lostBelow  uint64 // Loss, as a share of all random numbers
	uninformed int
	messages   int64
	state      uint64 // of the generator
}

// New returns a rumour that one node knows, reset with seed 0.
func New(config Config) (*Rumour, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	r := &Rumour{config: config, lostBelow: uint64(config.Loss * (1 << 64))}
	r.Reset(0)
	return r, nil
}

// Reset starts again from one node, on the run that seed determines.
func (r *Rumour) Reset(seed uint64) {
	r.uninformed, r.messages = max(r.config.Nodes-1, 0), 0
	r.state = random.Derive(seed)
}

// Informed is the number of nodes that know.
func (r *Rumour) Informed() int { return r.config.Nodes - r.uninformed }

// Messages counts the pushes, requests and replies sent so far, lost ones too.
func (r *Rumour) Messages() int64 { return r.messages }

// Done reports whether every node knows.
func (r *Rumour) Done() bool { return r.uninformed == 0 }

// Round simulates one round.
func (r *Rumour) Round() {
	informed := r.Informed()
	if r.config.Mode&Pull != 0 {
		r.pull(informed)
	}
	if r.config.Mode&Push != 0 {
		r.push(informed)
	}
}

// pull has each uninformed node ask its peers. Those that were informed when the round began reply.
func (r *Rumour) pull(informed int) {
	callers, others := r.uninformed, r.config.Nodes-1
	r.messages += int64(callers) * int64(r.config.Fanout)
	for range callers {
		heard, informedLeft := false, informed // among the peers that it has yet to call
		for called := range r.config.Fanout {
			if r.draw(others-called) >= informedLeft {
				continue
			}
			if informedLeft--; r.arrives() {
				r.messages++
				heard = heard || r.arrives()
			}
		}
		if heard {
			r.uninformed--
		}
	}
}

// push has each node that was informed when the round began send to its peers.
func (r *Rumour) push(informed int) {
	others := r.config.Nodes - 1
	r.messages += int64(informed) * int64(r.config.Fanout)
	for range informed {
		uninformed := r.uninformed // among the peers that it has yet to call
		for called := range r.config.Fanout {
			if r.draw(others-called) >= uninformed {
				continue
			}
			if uninformed--; r.arrives() {
				r.uninformed--
			}
		}
	}
}

// next is SplitMix64. A call does little but draw, so with a rand.Rand a large run takes a quarter longer.
func (r *Rumour) next() uint64 {
	r.state += 0x9e3779b97f4a7c15
	return random.Derive(r.state)
}

// draw picks an index below peers, uniformly to within one part in 2^64 / peers.
func (r *Rumour) draw(peers int) int {
	index, _ := bits.Mul64(r.next(), uint64(peers))
	return int(index)
}

func (r *Rumour) arrives() bool { return r.lostBelow == 0 || r.next() >= r.lostBelow }
