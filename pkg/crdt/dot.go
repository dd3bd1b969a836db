package crdt

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Dot names one add to an [ORSet]: the Count-th that Replica made, from 1.
type Dot struct {
	Replica string
	Count   uint64
}

// String formats the dot as A:1.
func (d Dot) String() string { return d.Replica + ":" + strconv.FormatUint(d.Count, 10) }

// MarshalText encodes the dot as String formats it.
func (d Dot) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText decodes what MarshalText encoded.
func (d *Dot) UnmarshalText(text []byte) error {
	colon := strings.LastIndexByte(string(text), ':')
	count, err := strconv.ParseUint(string(text[colon+1:]), 10, 64)
	if colon < 0 || err != nil || count == 0 {
		return fmt.Errorf("%q is not a dot (a replica and a count from 1, such as A:1)", text)
	}
	*d = Dot{string(text[:colon]), count}
	return nil
}

func (d Dot) compare(other Dot) int {
	if d.Replica != other.Replica {
		return strings.Compare(d.Replica, other.Replica)
	}
	return cmp.Compare(d.Count, other.Count)
}

// Tagged is an element with the dot of one add that keeps it in a set.
type Tagged struct {
	Element string
	Dot     Dot
}

// Compare orders by element, then by replica and count.
func (t Tagged) Compare(other Tagged) int {
	return cmp.Or(strings.Compare(t.Element, other.Element), t.Dot.compare(other.Dot))
}
