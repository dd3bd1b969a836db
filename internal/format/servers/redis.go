package servers

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/ring"
)

const (
	slotCount = ring.RedisSlots
	// firstSlotField follows the id, address, flags, master, ping, pong, epoch and link state.
	firstSlotField = 8
)

var (
	redisStart = regexp.MustCompile(`^[0-9a-fA-F]{40}\s+\S*:\d+\S*\s+[a-zA-Z]`)
	redisID    = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)
	// prompt matches what a copy from a terminal has around the output.
	prompt = regexp.MustCompile(`^(\S*[$#>%]|\[.*\][$#])(\s|$)`)
)

// SlotRange is the Redis hash slots from First to Last, both included.
type SlotRange struct {
	First, Last int
}

// readRedis reads the output of CLUSTER NODES, or nodes.conf. The servers are the masters that hold slots.
func (r *reader) readRedis() error {
	r.Scheme, r.Certain = "redis", true
	claims := make([]int, slotCount) // the line that claims each slot
	begun := false
	for _, l := range r.lines {
		fields := strings.Fields(l.text)
		switch {
		case len(fields) == 0, fields[0] == "vars":
		case redisID.MatchString(fields[0]):
			begun = true
			if err := r.redisNode(l, fields, claims); err != nil {
				return err
			}
		case !begun, prompt.MatchString(l.text):
			r.passOver("lines of other text")
		default:
			return r.source.Errorf(l.number, "%s is not a line of CLUSTER NODES, which starts with a node's 40-digit id", input.Quote(l.text))
		}
	}
	if first := slices.Index(claims, 0); first >= 0 {
		last := first
		for last+1 < slotCount && claims[last+1] == 0 {
			last++
		}
		return r.source.Errorf(0, "no master holds slots %d-%d, so their keys have no owner (give the whole output of CLUSTER NODES, with all %d slots assigned)",
			first, last, slotCount)
	}
	// The order of the lines differs from one call to the next.
	slices.SortFunc(r.Servers, func(a, b Server) int { return a.Slots[0].First - b.Slots[0].First })
	return nil
}

func (r *reader) redisNode(l line, fields []string, claims []int) error {
	if len(fields) < firstSlotField || !strings.HasSuffix(strings.ToLower(fields[firstSlotField-1]), "connected") {
		return r.source.Errorf(l.number, "%s lacks fields (expected id, address, flags, master, ping, pong, epoch, link state, then slots)", input.Quote(l.text))
	}
	server := Server{Name: r.redisName(fields[0], fields[1]), Weight: 1, ID: strings.ToLower(fields[0])}
	for _, field := range fields[firstSlotField:] {
		if strings.HasPrefix(field, "[") && strings.HasSuffix(field, "]") {
			r.passOver("marks of slots in migration, which count for their present owner")
			continue
		}
		slots, ok := parseSlots(field)
		if !ok {
			return r.source.Errorf(l.number, "%s is not a slot or a range of slots (0 to %d)", input.Quote(field), slotCount-1)
		}
		for slot := slots.First; slot <= slots.Last; slot++ {
			if claims[slot] != 0 {
				return r.source.Errorf(l.number, "slots overlap: line %d claims slot %d too (run CLUSTER NODES again once the nodes agree)", claims[slot], slot)
			}
			claims[slot] = l.number
		}
		server.Slots = append(server.Slots, slots)
	}
	flags := strings.Split(strings.ToLower(fields[2]), ",")
	replica := slices.Contains(flags, "slave")
	switch {
	case replica && len(server.Slots) > 0:
		return r.source.Errorf(l.number, "%s is a replica, yet holds slots", input.Quote(server.Name))
	case replica:
		r.passOver("replicas")
		return nil
	case len(server.Slots) == 0:
		r.passOver("nodes without slots")
		return nil
	case slices.Contains(flags, "fail"), slices.Contains(flags, "fail?"):
		r.remark("%s is marked as failing, and keeps its slots until a replica takes over", server.Name)
	}
	return r.add(l.number, server)
}

// redisName is ip:port, or the id if the address does not tell the node from the others.
func (r *reader) redisName(id, address string) string {
	if end := strings.IndexAny(address, "@,"); end >= 0 {
		address = address[:end]
	}
	if _, taken := r.indexes[address]; taken || strings.LastIndexByte(address, ':') < 1 {
		return id
	}
	return address
}

func parseSlots(text string) (slots SlotRange, ok bool) {
	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(to)
	return SlotRange{First: first, Last: last}, errFirst == nil && errLast == nil && 0 <= first && first <= last && last < slotCount
}
