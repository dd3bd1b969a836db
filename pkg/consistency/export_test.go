package consistency

import "example.com/dsx/pkg/random"

// LaggingHistory is what 50 clients see of lagging replicas. If sticky, it is sequential.
func LaggingHistory(ops, keys int, sticky bool) *History {
	return laggingStore{ops: ops, clients: 50, keys: keys, lag: 100, sticky: sticky, crashes: 0.01, renumber: true}.history(random.New(6))
}
