package input

// The built-in append grows a long slice by a quarter, and so copies each item about five times. With it,
// a large history or log takes 1.5 times as long to read, and more memory (BenchmarkGrowth).

// Append is the built-in append, except that it doubles the capacity of a full slice.
func Append[T any](items []T, item T) []T {
	if len(items) == cap(items) {
		items = WithCapacity(items, max(16, 2*len(items)))
	}
	return append(items, item)
}

// WithCapacity copies items into a slice of exactly that capacity. Unlike slices.Grow it does not
// write to the spare capacity, so the operating system need not supply pages that are never used.
func WithCapacity[T any](items []T, capacity int) []T {
	return append(make([]T, 0, capacity), items...)
}

// EstimateTotal extrapolates how many records the file holds, if count of them have been consumed. It errs
// on the high side and is always well above count, so a slice with that capacity is seldom copied again.
func (r *Reader) EstimateTotal(count int) int {
	const maxFactor = 16
	if r.passed == 0 || r.passed >= r.size {
		return 2*count + 16
	}
	factor := min(float64(r.size)/float64(r.passed), maxFactor)
	return int(factor*float64(count)) + count/4 + 16
}
