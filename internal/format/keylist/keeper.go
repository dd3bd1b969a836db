package keylist

import "strings"

// Keeper turns keys into strings that outlast their line, many to one allocation. The zero Keeper is ready to use.
type Keeper struct{ block strings.Builder }

// Keep returns a copy of key.
func (k *Keeper) Keep(key []byte) string {
	const blockBytes = 64 << 10
	if len(key) > blockBytes/16 { // it could leave much of a block unused
		return string(key)
	}
	if k.block.Cap()-k.block.Len() < len(key) {
		k.block.Reset()
		k.block.Grow(blockBytes)
	}
	start := k.block.Len()
	k.block.Write(key)
	return k.block.String()[start:]
}
