package keylist

import (
	"iter"
	"runtime"
	"sync"
)

const (
	// BatchSize is the most keys in a Batch: enough to pay for handing them to another core.
	BatchSize = 4096
	// batchBytes ends a batch of long keys early.
	batchBytes = 256 << 10
	// maxBatches keeps more cores busy than one reader can feed.
	maxBatches = 16
)

// Batch is a run of keys, and what was worked out from them.
type Batch[R any] struct {
	Keys   [][]byte
	Result R

	text    []byte
	working sync.WaitGroup
}

// InBatches groups keys, calls work on several groups at once, and yields them in order. A batch is valid until the next.
// Its memory is then used again, so work finds in Result whatever an earlier call left there.
func InBatches[R any](keys iter.Seq2[[]byte, error], work func(*Batch[R])) iter.Seq2[*Batch[R], error] {
	return func(yield func(*Batch[R], error) bool) {
		// The batches take turns: one is being filled, and the one after it has been at work the longest.
		batches, filling := make([]Batch[R], min(2*runtime.GOMAXPROCS(0), maxBatches)), 0
		defer func() {
			for i := range batches {
				batches[i].working.Wait()
			}
		}()
		turn := func() bool {
			if full := &batches[filling]; len(full.Keys) > 0 {
				full.working.Go(func() { work(full) })
			}
			filling = (filling + 1) % len(batches)
			oldest := &batches[filling]
			oldest.working.Wait()
			more := len(oldest.Keys) == 0 || yield(oldest, nil)
			oldest.Keys, oldest.text = oldest.Keys[:0], oldest.text[:0]
			return more
		}
		var failure error
		for key, err := range keys {
			if failure = err; err != nil {
				break
			}
			if full := batches[filling].add(key); full && !turn() {
				return
			}
		}
		for range batches {
			if !turn() {
				return
			}
		}
		if failure != nil {
			yield(nil, failure)
		}
	}
}

func (b *Batch[R]) add(key []byte) (full bool) {
	b.text = append(b.text, key...)
	b.Keys = append(b.Keys, b.text[len(b.text)-len(key):])
	return len(b.Keys) == BatchSize || len(b.text) >= batchBytes
}
