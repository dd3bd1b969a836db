package shard

import (
	"context"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/report"
)

// read makes the workload a file of requests, one key to a line or row.
func (w *workload) read(ctx context.Context, source input.Source, column keylist.Column) (counts keylist.Counts, err error) {
	var keys input.Names
	var requests []int32
	for batch, err := range keylist.InBatches(keylist.Keys(ctx, source, column, &counts), func(*keylist.Batch[struct{}]) {}) {
		if err != nil {
			return counts, err
		}
		requests = keys.AppendNumbers(requests, batch.Keys)
		if len(requests) > maxRequests || keys.Len() > maxKeys || keys.Bytes() > maxKeyBytes {
			return counts, source.Errorf(0, "is over the limit of %s keys, of which %s distinct ones in %d MiB",
				report.Count(maxRequests), report.Count(maxKeys), maxKeyBytes>>20)
		}
	}
	if len(requests) < 2 {
		return counts, source.Errorf(0, "has %s; at least 2 are needed, one to a line", report.Plural(len(requests), "key"))
	}
	sorted, rank := sortKeys(keys.All())
	w.reset("file", sorted)
	w.countRequests(len(requests), func(request int) int { return int(rank[requests[request]]) })
	return counts, nil
}
