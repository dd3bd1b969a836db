package trials

import "context"

// RunCases is RunLarge for count trials of each of several cases, numbered from 0, whose results
// are combined case by case. The cases share the cores, which a few large trials of one would leave idle.
func RunCases[R any](ctx context.Context, cases, count, batchSize int, batchBytes int64,
	run func(which int, batch Batch) (R, error), combine func(which int, result R),
) error {
	batches, combined := (count+batchSize-1)/batchSize, 0
	return RunLarge(ctx, cases*batches, 1, batchBytes, func(job Batch) (R, error) {
		from := job.From % batches * batchSize
		return run(job.From/batches, Batch{From: from, To: min(from+batchSize, count)})
	}, func(result R) error {
		combine(combined/batches, result)
		combined++
		return nil
	})
}
