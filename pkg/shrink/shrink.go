// Package shrink cuts a failing list, such as the steps of a run, down to the
// few items that the failure needs.
//
// It deletes runs of items, from half of the list down, then single items, then
// pairs, and starts again until nothing more can be deleted. The result is a local
// minimum: another failing list may shrink further, so shrink several and keep
// the shortest. The same list and test always give the same result.
package shrink

import (
	"context"
	"errors"
)

// maxPaired is the longest list whose pairs are tried, at a cost quadratic in its length.
const maxPaired = 100

// Test reports whether a candidate still fails, in the way that the whole list
// did. With a failure it may return needed, a shorter list that fails too, such
// as the candidate less the steps that were skipped or came after the failure;
// nil means the candidate itself. A test must not keep the candidate, and must
// not change it unless to build needed. An error ends the shrinking.
type Test[T any] func(candidate []T) (needed []T, fails bool, err error)

// While is the Test that keeps every candidate for which fails is true.
func While[T any](fails func(candidate []T) bool) Test[T] {
	return func(candidate []T) ([]T, bool, error) { return nil, fails(candidate), nil }
}

// Result is the shortest failing list that was found.
type Result[T any] struct {
	Items []T
	Tests int // how many candidates were tested
	// Minimal says that the budget sufficed, so the failure survives the removal
	// of no single item, nor of any two in a list of up to 100.
	Minimal bool
}

// ErrPasses is the error for a list that does not fail to begin with.
var ErrPasses = errors.New("the list to shrink does not fail")

// errBudgetExhausted stops the shrinking when no tests are left.
var errBudgetExhausted = errors.New("out of tests")

// List shrinks items, which it leaves unchanged, in at most budget tests. With
// an error from the test or from ctx it still returns the best list so far.
func List[T any](ctx context.Context, items []T, budget int, test Test[T]) (Result[T], error) {
	s := shrinker[T]{ctx: ctx, test: test, budget: budget, Result: Result[T]{Items: append([]T{}, items...)}}
	err := s.toFixedPoint()
	s.Minimal = err == nil
	if errors.Is(err, errBudgetExhausted) {
		err = nil
	}
	return s.Result, err
}

type shrinker[T any] struct {
	Result[T]
	ctx       context.Context
	test      Test[T]
	budget    int
	candidate []T
}

func (s *shrinker[T]) toFixedPoint() error {
	switch fails, err := s.try(s.Items); {
	case err != nil:
		return err
	case !fails:
		return ErrPasses
	}
	for {
		before := len(s.Items)
		if err := s.deleteRuns(); err != nil {
			return err
		}
		if len(s.Items) < before {
			continue // pairs cost the most, so they wait until nothing else works
		}
		if err := s.deletePairs(); err != nil || len(s.Items) == before {
			return err
		}
	}
}

// deleteRuns works from the end, since an item depends on earlier ones only.
func (s *shrinker[T]) deleteRuns() error {
	for size := (len(s.Items) + 1) / 2; size > 0; size = min(size*2/3, len(s.Items)) {
		for end := len(s.Items); end > 0; end = min(end-size, len(s.Items)) {
			if _, err := s.try(s.Items[:max(end-size, 0)], s.Items[end:]); err != nil {
				return err
			}
		}
	}
	return nil
}

// deletePairs finds items that can only be deleted together, such as a crash and its restart.
func (s *shrinker[T]) deletePairs() error {
	if len(s.Items) > maxPaired {
		return nil
	}
	for second := len(s.Items) - 1; second > 0; second = min(second, len(s.Items)) - 1 {
		for first := second - 1; first >= 0; first-- {
			fails, err := s.try(s.Items[:first], s.Items[first+1:second], s.Items[second+1:])
			if err != nil {
				return err
			}
			if fails {
				break
			}
		}
	}
	return nil
}

// try tests the concatenation of parts, and adopts it if it fails.
func (s *shrinker[T]) try(parts ...[]T) (bool, error) {
	if err := s.ctx.Err(); err != nil {
		return false, err
	}
	if s.Tests >= s.budget {
		return false, errBudgetExhausted
	}
	s.Tests++
	s.candidate = s.candidate[:0]
	for _, part := range parts {
		s.candidate = append(s.candidate, part...)
	}
	needed, fails, err := s.test(s.candidate)
	if err != nil || !fails {
		return false, err
	}
	if needed == nil || len(needed) > len(s.candidate) {
		needed = s.candidate
	}
	s.Items = append(s.Items[:0], needed...)
	return true, nil
}
