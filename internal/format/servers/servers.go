// Package servers reads servers as people type them (a,b,c=2), and as their systems
// list them: twemproxy, nginx, Redis Cluster and Cassandra.
package servers

import (
	"errors"
	"fmt"
	"strings"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/ring"
)

const (
	maxNameBytes = 512
	maxWeight    = ring.MaxWeight
)

// ParseList reads servers that are separated by commas.
func ParseList(text string) ([]ring.Node, error) {
	var nodes []ring.Node
	for item := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(item) == "" {
			return nil, fmt.Errorf("%s has an empty name (expected a list such as a,b,c=2)", input.Quote(text))
		}
		node, err := Parse(item)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
	}
	return nodes, nil
}

// Parse reads NAME or NAME=WEIGHT. The last = starts the weight, so a name may
// hold one if the weight is spelled out.
func Parse(text string) (ring.Node, error) {
	name, weight := text, 1
	if at := strings.LastIndexByte(text, '='); at >= 0 {
		var ok bool
		name = text[:at]
		if weight, ok = parseWeight(text[at+1:]); !ok {
			return ring.Node{}, fmt.Errorf("%s has no valid weight after = (a whole number from 1 to %d)", input.Quote(text), maxWeight)
		}
	}
	name, err := ParseName(name)
	return ring.Node{Name: name, Weight: weight}, err
}

func parseWeight(text string) (weight int, ok bool) {
	weight, err := input.ParseCount(strings.TrimSpace(text))
	return weight, err == nil && weight >= 1 && weight <= maxWeight
}

// ParseName reads one name, which is exactly the text without the spaces around it.
func ParseName(text string) (string, error) {
	name := strings.TrimSpace(text)
	switch {
	case name == "":
		return "", errors.New("needs a server's name")
	case len(name) > maxNameBytes:
		return "", fmt.Errorf("%s is too long for a name (at most %d bytes)", input.Quote(name), maxNameBytes)
	case strings.ContainsAny(name, ",; \t\r\n"):
		// Taken as one name, a list with other separators would give a plausible wrong ring.
		return "", fmt.Errorf("%s is not one name (a name has no comma, semicolon or space)", input.Quote(name))
	}
	return name, nil
}
