package swim

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"time"
)

// Config holds the settings that all nodes share. Start from [LAN], [WAN] or [Local]: the zero
// Config is refused. In the formulas, n is the size of the cluster.
type Config struct {
	// ProbeInterval is the protocol's period: each node probes one other per period,
	// and suspects it if no ack has come by the next. A crash is first suspected
	// after about 2 - 1/n periods. Halving it halves that time and doubles the traffic.
	ProbeInterval time.Duration
	// ProbeTimeout is the wait for a direct ack before asking others to try. Below
	// the round trip it wastes messages; too near ProbeInterval it leaves no time
	// for the four hops of an indirect probe.
	ProbeTimeout time.Duration
	// IndirectProbes is how many others are asked, k. If a message arrives with
	// chance q, a probe of a live node fails with chance (1 - q²)(1 - q⁴)^k. Each
	// helper costs up to four messages, but only when the direct ping has failed.
	IndirectProbes int
	// SuspicionMult sets the shortest time from suspect to dead:
	// SuspicionMult × max(1, log10 n) × ProbeInterval. More gives a live node longer
	// to refute, and delays the detection of every real crash as much. With 0, a failed
	// probe is a death.
	SuspicionMult int
	// SuspicionMaxMult stretches a suspicion that nobody confirms to this many times
	// the shortest; see [Config.SuspicionTimeout]. More protects against one node's
	// bad link, and slows detection when confirmations are lost. 1 is plain SWIM.
	SuspicionMaxMult int
	// RetransmitMult sets how often a node passes on each update:
	// RetransmitMult × ceil(log10(n + 1)) times. Each further time costs bandwidth,
	// and divides the chance that some node never hears it by about e.
	RetransmitMult int
	// MaxUpdates is how many updates fit in a message, the least sent first. More
	// drains a burst of updates sooner, in larger packets.
	MaxUpdates int
	// GossipInterval is how often a node that has updates sends them to GossipNodes others,
	// without waiting for a probe to carry them. They then spread in O(log n) of these
	// intervals instead of periods, for extra messages. 0 is plain SWIM: piggybacking only.
	GossipInterval time.Duration
	// GossipNodes is the fan-out. More spends the same retransmissions in a shorter burst.
	GossipNodes int
	// GossipToDead is how long after its death a node is still gossiped to. Longer
	// lets a node wrongly declared dead hear of it sooner, and wastes more on a crashed one.
	GossipToDead time.Duration
	// SyncInterval is how often a node swaps its whole view with another (push-pull),
	// which repairs what gossip missed. A view grows with n, so above 32 nodes the
	// interval is multiplied by ceil(log2(n/32)) + 1. With 0, only a restart syncs.
	SyncInterval time.Duration
	// Observer, unless it is nil, is told of every change of state.
	Observer Observer
}

// defaultMaxUpdates stands for memberlist's packets of 1,400 bytes.
const defaultMaxUpdates = 32

// maxMult bounds the tables of suspicion timeouts and of queued updates.
const maxMult = 1000

// LAN has the values of DefaultLANConfig in hashicorp/memberlist v0.7.0.
func LAN() Config {
	return Config{
		ProbeInterval: time.Second, ProbeTimeout: 500 * time.Millisecond, IndirectProbes: 3,
		SuspicionMult: 4, SuspicionMaxMult: 6, RetransmitMult: 4, MaxUpdates: defaultMaxUpdates,
		GossipInterval: 200 * time.Millisecond, GossipNodes: 3, GossipToDead: 30 * time.Second,
		SyncInterval: 30 * time.Second,
	}
}

// WAN has the values of memberlist's DefaultWANConfig, for long and lossy links.
func WAN() Config {
	c := LAN()
	c.ProbeInterval, c.ProbeTimeout, c.SuspicionMult = 5*time.Second, 3*time.Second, 6
	c.GossipInterval, c.GossipNodes = 500*time.Millisecond, 4
	c.GossipToDead, c.SyncInterval = time.Minute, time.Minute
	return c
}

// Local has the values of memberlist's DefaultLocalConfig, for one machine.
func Local() Config {
	c := LAN()
	c.ProbeTimeout, c.IndirectProbes, c.SuspicionMult, c.RetransmitMult = 200*time.Millisecond, 1, 3, 2
	c.GossipInterval, c.GossipToDead, c.SyncInterval = 100*time.Millisecond, 15*time.Second, 15*time.Second
	return c
}

func (c Config) validate() error {
	switch {
	case c.ProbeTimeout <= 0 || c.ProbeTimeout >= c.ProbeInterval:
		return errors.New("swim: ProbeTimeout must be above 0 and below ProbeInterval")
	case min(c.SuspicionMaxMult, c.RetransmitMult, c.MaxUpdates) < 1:
		return errors.New("swim: SuspicionMaxMult, RetransmitMult and MaxUpdates must be at least 1")
	case max(c.SuspicionMult, c.SuspicionMaxMult, c.RetransmitMult) > maxMult:
		return fmt.Errorf("swim: no multiplier may be above %d", maxMult)
	case min(c.IndirectProbes, c.SuspicionMult, c.GossipNodes) < 0 || min(c.GossipInterval, c.GossipToDead, c.SyncInterval) < 0:
		return errors.New("swim: no setting may be negative")
	}
	return nil
}

// ShortestSuspicion is the time from suspect to dead once enough nodes have confirmed it.
func (c Config) ShortestSuspicion(nodes int) time.Duration {
	// The logarithm is cut to thousandths. Adding 1e-9 keeps log10(1000) from being cut to 2.999.
	thousandths := time.Duration(float64(1000*math.Log10(float64(max(nodes, 10)))) + 1e-9)
	return time.Duration(c.SuspicionMult) * thousandths * c.ProbeInterval / 1000
}

// SuspicionTimeout is the time from suspect to dead when, beside the first node to suspect it,
// c more nodes have failed to reach the suspect. It falls from the longest to the
// shortest as ln(c + 1) / ln(k + 1), where k = SuspicionMult - 2 (Lifeguard).
func (c Config) SuspicionTimeout(nodes, confirmations int) time.Duration {
	shortest, wanted := c.ShortestSuspicion(nodes), c.confirmationsWanted(nodes)
	if confirmations >= wanted {
		return shortest
	}
	longest := time.Duration(c.SuspicionMaxMult) * shortest
	share := math.Log(float64(confirmations+1)) / math.Log(float64(wanted+1))
	return max(shortest, (longest - time.Duration(share*float64(longest-shortest))).Truncate(time.Millisecond))
}

// confirmationsWanted is 0 in a cluster too small to supply them.
func (c Config) confirmationsWanted(nodes int) int {
	if wanted := c.SuspicionMult - 2; wanted > 0 && wanted <= nodes-2 {
		return wanted
	}
	return 0
}

// RetransmitLimit is how many times a node sends each update.
func (c Config) RetransmitLimit(nodes int) int {
	digits := 0
	for ; nodes > 0; nodes /= 10 {
		digits++
	}
	return c.RetransmitMult * digits
}

// SyncEvery is SyncInterval, stretched for the size of the cluster.
func (c Config) SyncEvery(nodes int) time.Duration {
	return c.SyncInterval * time.Duration(1+bits.Len(uint(max(nodes-1, 0)/32)))
}
