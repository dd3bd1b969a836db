// Package trials runs independent trials on every core, and combines them in an
// order that does not depend on how many cores there are.
package trials

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"example.com/dsx/internal/progress"
)

// Batch is the trials numbered From to To-1. Each trial should draw from a
// stream of its own, such as random.New(seed, uint64(trial)).
type Batch struct {
	From, To int
}

// ErrEnough is what the combine function returns to end Run early and without error.
var ErrEnough = errors.New("enough trials")

// Run splits count trials into batches of batchSize, calls run on several at
// once, and passes their results to combine one at a time, in order. Only a few
// results exist at any moment, so memory does not grow with count.
//
// A batch should take about 1 to 50 ms: long enough to pay for setting up, and
// short enough to notice cancellation. The first error, in trial order, ends the run.
func Run[R any](ctx context.Context, count, batchSize int, run func(Batch) (R, error), combine func(R) error) error {
	return RunLarge(ctx, count, batchSize, 0, run, combine)
}

// workingBytes is what the batches that run at once may hold between them. The
// garbage collector lets the heap grow to twice that, which still fits in 2 GB.
const workingBytes = 768 << 20

// RunLarge is Run for batches that each hold about batchBytes while they run.
// It leaves cores idle rather than let memory grow with their number.
func RunLarge[R any](ctx context.Context, count, batchSize int, batchBytes int64, run func(Batch) (R, error), combine func(R) error) error {
	type outcome struct {
		result R
		err    error
	}
	type job struct {
		batch Batch
		done  chan outcome
	}
	workers := min(runtime.GOMAXPROCS(0), max(1, int(workingBytes/max(1, batchBytes))))
	// Workers run ahead of the slowest batch by at most this many.
	window := 4 * workers
	jobs := make(chan job, window)

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer close(jobs)
	defer cancel()
	for range workers {
		running.Go(func() {
			for job := range jobs {
				if err := ctx.Err(); err != nil {
					job.done <- outcome{err: err}
					continue
				}
				result, err := run(job.batch)
				job.done <- outcome{result: result, err: err}
			}
		})
	}

	task := progress.Start(ctx, "running", int64(count))
	defer task.End()
	var pending []job
	for next := 0; next < count || len(pending) > 0; pending = pending[1:] {
		for ; next < count && len(pending) < window; next += batchSize {
			queued := job{batch: Batch{From: next, To: min(next+batchSize, count)}, done: make(chan outcome, 1)}
			jobs <- queued
			pending = append(pending, queued)
		}
		first := <-pending[0].done
		if first.err != nil {
			return first.err
		}
		task.Add(int64(pending[0].batch.To - pending[0].batch.From))
		if err := combine(first.result); errors.Is(err, ErrEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}
