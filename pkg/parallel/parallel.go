// Package parallel runs independent jobs on several cores, and combines their results
// in order, so that the outcome does not depend on how many cores there are.
package parallel

import (
	"context"
	"errors"
	"sync"
)

// ErrEnough is what the combine function returns to end InOrder early and without error.
var ErrEnough = errors.New("enough results")

// InOrder calls run for each job from 0 to count-1, on up to workers goroutines, and passes the
// results to combine one at a time, in order. Only a few results exist at any moment, so memory
// does not grow with count. The first error, in that order, ends it. No job is running when it returns.
func InOrder[R any](ctx context.Context, count, workers int, run func(job int) (R, error), combine func(R) error) error {
	type outcome struct {
		result R
		err    error
	}
	type job struct {
		number int
		done   chan outcome
	}
	workers = max(workers, 1)
	window := 4 * workers // how far the workers may run ahead of the slowest job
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
				result, err := run(job.number)
				job.done <- outcome{result: result, err: err}
			}
		})
	}

	var pending []job
	for next := 0; next < count || len(pending) > 0; pending = pending[1:] {
		for ; next < count && len(pending) < window; next++ {
			queued := job{number: next, done: make(chan outcome, 1)}
			jobs <- queued
			pending = append(pending, queued)
		}
		first := <-pending[0].done
		if first.err != nil {
			return first.err
		}
		if err := combine(first.result); errors.Is(err, ErrEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}
