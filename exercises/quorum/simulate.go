package quorum

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"example.com/dsx/internal/stats"
	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/quorum"
	"example.com/dsx/pkg/random"
)

// A write must reach a disk, while the other messages only cross a data centre.
const (
	meanWrite   = 10 * time.Millisecond
	meanMessage = time.Millisecond
)

// drawsPerBatch makes a batch take a few milliseconds at any N.
const drawsPerBatch = 20_000

// Cost is the latency and the durability of one pair.
type Cost struct {
	quorum.Config
	Write, Read Latency
	// Lost counts the writes of which no copy is left when Destroyed replicas,
	// chosen at random, are destroyed as the write is acknowledged.
	Lost stats.Rate
}

// Destroyed is the number of replicas that each trial destroys.
func (c Cost) Destroyed() int { return destroyed(c.N) }

// LossBound is the chance that no replica that acknowledged survives. Fewer
// writes are lost, since others may hold a copy whose acknowledgement is on its way.
func (c Cost) LossBound() float64 {
	return quorum.Config{N: c.N, W: c.W, R: c.N - c.Destroyed()}.MissProbability()
}

// Latency sums up a sample, in milliseconds.
type Latency struct {
	Mean           stats.Mean
	P99, P99Margin float64
}

// Reads counts what happens to reads that begin as a write is acknowledged.
type Reads struct {
	quorum.Config
	Missed stats.Rate // heard from no replica that had acknowledged
	Stale  stats.Rate // returned the old value
}

// experiment measures several pairs of one size, all on the same trials.
type experiment struct {
	n, trials    int
	seed         uint64
	network      quorum.Network
	costs, reads []quorum.Config
}

func (c Config) experiment(n int) experiment {
	e := experiment{n: n, trials: c.Trials, seed: c.Seed, network: quorum.Exponential(quorum.Delays{
		Write: meanWrite, Ack: meanMessage, Read: meanMessage, Response: meanMessage,
	})}
	if c.onePair() {
		e.costs = []quorum.Config{{N: n, W: *c.W, R: *c.R}}
		e.reads = e.costs
		return e
	}
	// Larger quorums than the minimal ones only add replicas, so they cannot be staler.
	for w := 1; w <= n; w++ {
		if w < n {
			e.reads = append(e.reads, quorum.Config{N: n, W: w, R: n - w})
		}
		minimal := quorum.Config{N: n, W: w, R: n - w + 1}
		e.costs, e.reads = append(e.costs, minimal), append(e.reads, minimal)
	}
	return e
}

// tally is what a batch found, indexed like the experiment's costs or, for missed and stale, its reads.
type tally struct {
	lost, missed, stale []int
	// times has a row for each cost's writes and another for its reads, with a latency for each trial.
	times []time.Duration
	means []stats.Mean // of each row
}

func (e experiment) run(ctx context.Context) ([]Cost, []Reads, error) {
	none := stats.Rate{Trials: e.trials}
	costs, reads := make([]Cost, len(e.costs)), make([]Reads, len(e.reads))
	var latencies []*Latency
	for i, pair := range e.costs {
		costs[i] = Cost{Config: pair, Lost: none}
		latencies = append(latencies, &costs[i].Write, &costs[i].Read)
	}
	for i, pair := range e.reads {
		reads[i] = Reads{Config: pair, Missed: none, Stale: none}
	}
	histograms := make([]stats.Histogram, len(latencies))
	err := trials.Run(ctx, e.trials, drawsPerBatch/e.n, e.runBatch, func(found tally) error {
		for i := range costs {
			costs[i].Lost.Hits += found.lost[i]
		}
		for i := range reads {
			reads[i].Missed.Hits += found.missed[i]
			reads[i].Stale.Hits += found.stale[i]
		}
		size := len(found.times) / len(latencies)
		for row, latency := range latencies {
			latency.Mean.Merge(found.means[row])
			for _, d := range found.times[row*size:][:size] {
				histograms[row].Add(d)
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	for row, latency := range latencies {
		latency.P99, latency.P99Margin = histograms[row].Quantile(0.99), histograms[row].QuantileMargin(0.99)
	}
	return costs, reads, nil
}

func (e experiment) runBatch(batch trials.Batch) (tally, error) {
	size, rows := batch.To-batch.From, 2*len(e.costs)
	found := tally{
		lost: make([]int, len(e.costs)), missed: make([]int, len(e.reads)), stale: make([]int, len(e.reads)),
		times: make([]time.Duration, rows*size), means: make([]stats.Mean, rows),
	}
	note := func(row, column int, latency time.Duration) {
		found.times[row*size+column] = latency
		found.means[row].Add(stats.Millis(latency))
	}
	trial, err := quorum.NewTrial(quorum.TrialConfig{N: e.n, Network: e.network})
	if err != nil {
		return tally{}, err
	}
	stream := new(random.Stream)
	for column := range size {
		rng := stream.Reset(e.seed, uint64(e.n), uint64(batch.From+column))
		trial.Run(rng)
		safeAt := firstSurvivingCopy(trial, e.n, rng)
		for i, pair := range e.costs {
			acknowledged := trial.WriteLatency(pair.W)
			note(2*i, column, acknowledged)
			note(2*i+1, column, trial.ReadLatency(pair.R))
			if acknowledged < safeAt {
				found.lost[i]++
			}
		}
		for i, pair := range e.reads {
			if trial.Missed(pair.W, pair.R) {
				found.missed[i]++
			}
			if trial.StaleFor(pair.W, pair.R) > 0 {
				found.stale[i]++
			}
		}
	}
	return found, nil
}

// firstSurvivingCopy picks the replicas to destroy, and returns when the first of the others has the write.
func firstSurvivingCopy(trial *quorum.Trial, n int, rng *rand.Rand) time.Duration {
	first, doomed := time.Duration(math.MaxInt64), destroyed(n)
	for replica := range n {
		if rng.IntN(n-replica) < doomed {
			doomed--
		} else {
			first = min(first, trial.StoredAt(replica))
		}
	}
	return first
}

func destroyed(n int) int { return n / 2 }
