// Package trials runs independent trials on every core, and combines them in an
// order that does not depend on how many cores there are.
package trials

import (
	"context"
	"runtime"

	"example.com/dsx/internal/progress"
	"example.com/dsx/pkg/parallel"
)

// Batch is the trials numbered From to To-1. Each trial should draw from a
// stream of its own, such as random.New(seed, uint64(trial)).
type Batch struct {
	From, To int
}

// Run splits count trials into batches of batchSize, calls run on several at
// once, and passes their results to combine one at a time, in order. Only a few
// results exist at any moment, so memory does not grow with count.
//
// A batch should take about 1 to 50 ms: long enough to pay for setting up, and
// short enough to notice cancellation. The first error, in trial order, ends the run,
// and so does parallel.ErrEnough from combine.
func Run[R any](ctx context.Context, count, batchSize int, run func(Batch) (R, error), combine func(R) error) error {
	return RunLarge(ctx, count, batchSize, 0, run, combine)
}

// workingBytes is what the batches that run at once may hold between them. The
// garbage collector lets the heap grow to twice that, which still fits in 2 GB.
const workingBytes = 768 << 20

// RunLarge is Run for batches that each hold about batchBytes while they run.
// It leaves cores idle rather than let memory grow with their number.
func RunLarge[R any](ctx context.Context, count, batchSize int, batchBytes int64, run func(Batch) (R, error), combine func(R) error) error {
	workers := min(runtime.GOMAXPROCS(0), max(1, int(workingBytes/max(1, batchBytes))))
	task := progress.Start(ctx, "running", int64(count))
	defer task.End()
	done := 0
	return parallel.InOrder(ctx, (count+batchSize-1)/batchSize, workers, func(number int) (R, error) {
		return run(Batch{From: number * batchSize, To: min((number+1)*batchSize, count)})
	}, func(result R) error {
		size := min(batchSize, count-done)
		done += size
		task.Add(int64(size))
		return combine(result)
	})
}
