// Package gossip spreads a rumour in the random phone call model (Karp et al.,
// 2000). In each synchronous round, nodes call peers chosen at random among all
// the others, and a node passes the rumour on from the round after it hears it.
//
// Every call is played, but nodes differ only in whether they know. So a caller draws
// from a line in which the peers that matter to it stand first, and a run keeps
// a few counts in place of a table of nodes. A call costs the same in a cluster of any size.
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
	Push     Mode          = 1 << iota // nodes that know send the rumour
	Pull                               // nodes that do not know ask, and peers that know reply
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
	cfg       Config
	lostBelow uint64 // Loss, as a share of all random numbers
	unaware   int
	messages  int64
	state     uint64 // of the generator
}

// New returns a rumour that one node knows, reset with seed 0.
func New(cfg Config) (*Rumour, error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	r := &Rumour{cfg: cfg, lostBelow: uint64(cfg.Loss * (1 << 64))}
	r.Reset(0)
	return r, nil
}

// Reset starts again from one node, on the run that seed determines.
func (r *Rumour) Reset(seed uint64) {
	r.unaware, r.messages = max(r.cfg.Nodes-1, 0), 0
	r.state = random.Derive(seed)
}

// Informed is the number of nodes that know.
func (r *Rumour) Informed() int { return r.cfg.Nodes - r.unaware }

// Messages counts the pushes, requests and replies sent so far, lost ones too.
func (r *Rumour) Messages() int64 { return r.messages }

// Done reports whether every node knows.
func (r *Rumour) Done() bool { return r.unaware == 0 }

// Round plays one round.
func (r *Rumour) Round() {
	knew := r.Informed()
	if r.cfg.Mode&Pull != 0 {
		r.pull(knew)
	}
	if r.cfg.Mode&Push != 0 {
		r.push(knew)
	}
}

// pull has each node that does not know ask its peers, of which those that knew reply.
func (r *Rumour) pull(knew int) {
	callers, others := r.unaware, r.cfg.Nodes-1
	r.messages += int64(callers) * int64(r.cfg.Fanout)
	for range callers {
		heard, knowing := false, knew // among the peers that it has yet to call
		for called := range r.cfg.Fanout {
			if r.draw(others-called) >= knowing {
				continue
			}
			if knowing--; r.arrives() {
				r.messages++
				heard = heard || r.arrives()
			}
		}
		if heard {
			r.unaware--
		}
	}
}

// push has each node that knew tell its peers.
func (r *Rumour) push(knew int) {
	others := r.cfg.Nodes - 1
	r.messages += int64(knew) * int64(r.cfg.Fanout)
	for range knew {
		unaware := r.unaware // among the peers that it has yet to call
		for called := range r.cfg.Fanout {
			if r.draw(others-called) >= unaware {
				continue
			}
			if unaware--; r.arrives() {
				r.unaware--
			}
		}
	}
}

// next is SplitMix64. Drawing is nearly all that a call does, and a rand.Rand takes three times as long.
func (r *Rumour) next() uint64 {
	r.state += 0x9e3779b97f4a7c15
	return random.Derive(r.state)
}

// draw picks a place in a line of that many peers, evenly to within one part in 2^64 / peers.
func (r *Rumour) draw(peers int) int {
	place, _ := bits.Mul64(r.next(), uint64(peers))
	return int(place)
}

func (r *Rumour) arrives() bool { return r.lostBelow == 0 || r.next() >= r.lostBelow }
