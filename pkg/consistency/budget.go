package consistency

import (
	"cmp"
	"context"
)

// Budget is how many steps a search may take. A step is about one operation
// tried in one state, so a verdict does not depend on the machine.
// Zero or less means [DefaultBudget].
type Budget int64

// DefaultBudget is some seconds of searching.
const DefaultBudget Budget = 200_000_000

// maxSearchBytes bounds what one search remembers of the states that it has tried.
const maxSearchBytes = 256 << 20

// meter counts a search's steps against its budget, and watches for cancellation.
type meter struct {
	ctx         context.Context
	used, limit int64
	nextPoll    int64
	memory      int // if set, stands in for maxSearchBytes
}

func newMeter(ctx context.Context, budget Budget) *meter {
	if budget <= 0 {
		budget = DefaultBudget
	}
	return &meter{ctx: ctx, limit: int64(budget)}
}

// spend takes steps from the budget and reports whether the search may go on.
func (m *meter) spend(steps int) bool {
	m.used += int64(steps)
	return m.used < m.nextPoll || m.poll()
}

func (m *meter) poll() bool {
	const stepsBetweenPolls = 1 << 16
	if m.used > m.limit || m.ctx.Err() != nil {
		m.used = min(m.used, m.limit)
		m.nextPoll = 0
		return false
	}
	m.nextPoll = min(m.used+stepsBetweenPolls, m.limit)
	return true
}

func (m *meter) maxBytes() int { return cmp.Or(m.memory, maxSearchBytes) }

// fresh returns an unused meter with the same budget, for explaining a verdict.
func (m *meter) fresh() *meter { return &meter{ctx: m.ctx, limit: m.limit} }
