package trials_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"example.com/dsx/internal/trials"
	"example.com/dsx/pkg/parallel"
)

func identity(batch trials.Batch) (trials.Batch, error) { return batch, nil }

func TestEveryTrialIsCombinedOnceAndInOrder(t *testing.T) {
	for _, count := range []int{0, 1, 7, 1000} {
		next := 0
		err := trials.Run(t.Context(), count, 7, identity, func(batch trials.Batch) error {
			if batch.From != next {
				return fmt.Errorf("got %+v after %d trials", batch, next)
			}
			next = batch.To
			return nil
		})
		if err != nil || next != count {
			t.Errorf("%d of %d trials: %v", next, count, err)
		}
	}
}

func TestTheEarliestErrorWins(t *testing.T) {
	err := trials.Run(t.Context(), 1000, 1, func(batch trials.Batch) (int, error) {
		if batch.From >= 40 {
			return 0, fmt.Errorf("trial %d", batch.From)
		}
		return 0, nil
	}, func(int) error { return nil })
	if err == nil || err.Error() != "trial 40" {
		t.Fatalf("got %v", err)
	}
}

func TestAnEndlessRunCanBeStoppedOrCancelled(t *testing.T) {
	if err := trials.Run(t.Context(), math.MaxInt32, 1, identity, func(trials.Batch) error { return parallel.ErrEnough }); err != nil {
		t.Errorf("stopped: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	err := trials.Run(ctx, math.MaxInt32, 1, identity, func(trials.Batch) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestLargeBatchesRunFewerAtOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for batchBytes, want := range map[int64]int32{0: 8, 1 << 20: 8, 256 << 20: 3, 4 << 30: 1} {
		synctest.Test(t, func(t *testing.T) {
			var running atomic.Int32
			most := int32(0)
			err := trials.RunLarge(t.Context(), 20, 1, batchBytes, func(trials.Batch) (int32, error) {
				defer running.Add(-1)
				defer time.Sleep(time.Second) //nolint:forbidigo // synctest simulates it: it passes once every worker waits
				return running.Add(1), nil
			}, func(atOnce int32) error {
				most = max(most, atOnce)
				return nil
			})
			if err != nil || most != want {
				t.Errorf("batches of %d bytes: %d at once, want %d (%v)", batchBytes, most, want, err)
			}
		})
	}
}
