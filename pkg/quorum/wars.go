package quorum

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// Delays are the four one-way delays between a coordinator and one replica that
// name the WARS model (Bailis et al., VLDB 2012). None may be negative.
type Delays struct {
	Write    time.Duration // until the replica has stored the write
	Ack      time.Duration // from then until the coordinator knows
	Read     time.Duration // until the read reaches the replica
	Response time.Duration // from then until the coordinator has its answer
}

// Network draws the delays of every replica for one trial. It sees them all at
// once so that they can depend on each other, as in a remote data centre.
type Network func(rng *rand.Rand, replicas []Delays)

// Exponential returns a network whose delays are independent and exponentially
// distributed with the given means.
func Exponential(mean Delays) Network {
	return func(rng *rand.Rand, replicas []Delays) {
		draw := func(mean time.Duration) time.Duration {
			return time.Duration(rng.ExpFloat64() * float64(mean))
		}
		for i := range replicas {
			replicas[i] = Delays{draw(mean.Write), draw(mean.Ack), draw(mean.Read), draw(mean.Response)}
		}
	}
}

// Trial is one write and one later read, each sent to every replica. W and R
// decide only how many answers are awaited, so one Run answers for all of them,
// each in constant time. There are no failures, other writes or read repair.
//
// The methods describe the latest Run, and panic unless w and r are from 1 to
// the number of replicas. A Trial is not safe for concurrent use.
type Trial struct {
	network   Network
	replicas  []Delays
	acks      []answer // in order of arrival
	responses []answer // in order of arrival
	ackRank   []int    // by replica: how many acknowledgements preceded its own
	readers   []readQuorum
	sorter    sorter
}

// answer is a replica's reply, timed from the start of its operation.
type answer struct {
	at      time.Duration
	replica int
}

// readQuorum summarizes the first R replicas to respond.
type readQuorum struct {
	freshFrom time.Duration // a read begun this long after the write began sees it
	firstAck  int           // the lowest ackRank among them
}

// TrialConfig describes the store that a [Trial] simulates.
type TrialConfig struct {
	N       int     // replicas
	Network Network // nil makes every delay 0
}

// NewTrial returns a trial that is ready to Run.
func NewTrial(config TrialConfig) (*Trial, error) {
	n, network := config.N, config.Network
	if n < 1 {
		return nil, fmt.Errorf("quorum: N is %d; it must be at least 1", n)
	}
	if network == nil {
		network = Profile{}.Network(1)
	}
	return &Trial{
		network:   network,
		replicas:  make([]Delays, n),
		acks:      make([]answer, n),
		responses: make([]answer, n),
		ackRank:   make([]int, n),
		readers:   make([]readQuorum, n),
		sorter:    newSorter(n),
	}, nil
}

// Run draws new delays. It takes O(n log n) time and does not allocate.
func (t *Trial) Run(rng *rand.Rand) {
	t.network(rng, t.replicas)
	for i, d := range t.replicas {
		t.acks[i] = answer{d.Write + d.Ack, i}
		t.responses[i] = answer{d.Read + d.Response, i}
	}
	t.sorter.sort(t.acks)
	t.sorter.sort(t.responses)
	for rank, ack := range t.acks {
		t.ackRank[ack.replica] = rank
	}
	readers := readQuorum{freshFrom: math.MaxInt64, firstAck: math.MaxInt}
	for i, response := range t.responses {
		d := t.replicas[response.replica]
		readers.freshFrom = min(readers.freshFrom, d.Write-d.Read)
		readers.firstAck = min(readers.firstAck, t.ackRank[response.replica])
		t.readers[i] = readers
	}
}

// WriteLatency is how long the write waits for w acknowledgements.
func (t *Trial) WriteLatency(w int) time.Duration { return t.acks[w-1].at }

// ReadLatency is how long the read waits for r responses.
func (t *Trial) ReadLatency(r int) time.Duration { return t.responses[r-1].at }

// StoredAt is when a replica, counted from 0, has the write, timed from its start.
func (t *Trial) StoredAt(replica int) time.Duration { return t.replicas[replica].Write }

// Missed reports whether the first r replicas to respond include none of the
// first w to acknowledge. The read may be fresh all the same, because the write
// goes on spreading.
func (t *Trial) Missed(w, r int) bool { return t.readers[r-1].firstAck >= w }

// StaleFor is how long after the write is acknowledged a read can begin and
// still return the old value; 0 means that even an immediate read is fresh. Its
// distribution over trials is the whole curve of staleness against time.
func (t *Trial) StaleFor(w, r int) time.Duration {
	return max(0, t.readers[r-1].freshFrom-t.WriteLatency(w))
}
