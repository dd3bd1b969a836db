package input

import (
	"hash/maphash"
	"runtime"
	"slices"
)

// prefetchCount is few enough texts for their slots and bytes to stay in the CPU cache.
const prefetchCount = 512

// AppendNumbers appends the [Names.Number] of each text. Among a million names a lookup waits for three
// cache misses, and this method overlaps those of many lookups. Without it, shard takes 1.6 times as
// long on a large file of requests (BenchmarkNames).
func (n *Names) AppendNumbers(numbers []int32, texts [][]byte) []int32 {
	for chunk := range slices.Chunk(texts, prefetchCount) {
		n.prefetch(chunk)
		for _, text := range chunk {
			numbers = Append(numbers, n.Number(text))
		}
	}
	return numbers
}

// prefetch reads the slot of each text, and the stored text that the slot names. Each loop is
// short and its iterations are independent, so that the CPU has many loads in flight.
func (n *Names) prefetch(texts [][]byte) {
	if n.slots == nil {
		return
	}
	hashes, stored := make([]uint32, len(texts), prefetchCount), make([]string, 0, prefetchCount)
	for i, text := range texts {
		hashes[i] = uint32(maphash.Bytes(nameSeed, text))
	}
	mask, loaded := uint32(len(n.slots)-1), uint32(0)
	for _, hash := range hashes {
		loaded |= n.slots[hash&mask].hash
	}
	numbers := make([]int32, 0, prefetchCount)
	for _, hash := range hashes {
		for at := hash; n.slots[at&mask].number != 0; at++ {
			if slot := n.slots[at&mask]; slot.hash == hash {
				numbers = append(numbers, slot.number-1)
				break
			}
		}
	}
	for _, number := range numbers {
		stored = append(stored, n.At(number))
	}
	for _, text := range stored {
		if text != "" {
			loaded |= uint32(text[0] | text[len(text)-1])
		}
	}
	runtime.KeepAlive(loaded) // or the compiler would remove the loads
}
