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
	slotCount  = ring.RedisSlots
	epochField = 6
	// firstSlotField follows the id, address, flags, master, ping, pong, epoch and link state.
	firstSlotField = 8
)

var (
	redisStart = regexp.MustCompile(`^[0-9a-fA-F]{40}\s+\S*:\d+\S*\s+[a-zA-Z]`)
	redisID    = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)
	// redisFragment matches what is left of a damaged line: much of an id, an address with its bus port, or the last fields.
	redisFragment = regexp.MustCompile(`(?i)[0-9a-f]{20}|:\d+@\d|\d\s+(dis)?connected\b|\b(master|slave)\S*\s+-\s+\d`)
)

// SlotRange is the Redis hash slots from First to Last, both included.
type SlotRange struct {
	First, Last int
}

// Standby is a Redis node without slots.
type Standby struct {
	// Master is the id of the node that it replicates, and is empty for a master.
	Master string
	Failed bool
}

// readRedis reads the output of CLUSTER NODES, or nodes.conf. The servers are the masters that hold slots.
func (r *reader) readRedis() error {
	r.Scheme, r.Certain = "redis", true
	r.Standbys = map[string]Standby{}
	claims := make([]int, slotCount) // the line that claims each slot
	listed := map[string]int{}       // the line of each id
	for _, l := range r.lines {
		fields := strings.Fields(l.text)
		switch {
		case len(fields) == 0, len(fields) > 1 && fields[0] == "vars" && strings.EqualFold(fields[1], "currentEpoch"):
		case redisID.MatchString(fields[0]):
			id := strings.ToLower(fields[0])
			if listed[id] != 0 {
				return r.source.Errorf(l.number, "node %s is on line %d too (give the output of one call of CLUSTER NODES)", id, listed[id])
			}
			listed[id] = l.number
			if err := r.redisNode(l, fields, claims); err != nil {
				return err
			}
		case (len(listed) == 0 || prompt.MatchString(l.text)) && !redisFragment.MatchString(l.text):
			r.passOver("lines of other text")
		default:
			return r.source.Errorf(l.number, "%s is not a line of CLUSTER NODES, which starts with a node's 40-digit id (mend it, or start it with #)", input.Quote(l.text))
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
	epoch, err := strconv.ParseUint(fields[epochField], 10, 64)
	if err != nil {
		return r.source.Errorf(l.number, "%s is not a configuration epoch (a whole number)", input.Quote(fields[epochField]))
	}
	server := Server{Name: r.redisName(fields[0], fields[1]), Weight: 1, ID: strings.ToLower(fields[0]), Epoch: epoch}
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
	master := strings.ToLower(strings.TrimPrefix(fields[3], "-"))
	replica, failed := slices.Contains(flags, "slave") || master != "", slices.Contains(flags, "fail") || slices.Contains(flags, "fail?")
	if len(server.Slots) == 0 {
		r.Standbys[server.ID] = Standby{Master: master, Failed: failed}
	}
	switch {
	case master != "" && !redisID.MatchString(master):
		return r.source.Errorf(l.number, "%s is not a master's 40-digit id, or - for none", input.Quote(fields[3]))
	case replica && len(server.Slots) > 0:
		return r.source.Errorf(l.number, "%s is a replica, yet holds slots", input.Quote(server.Name))
	case replica:
		r.passOver("replicas")
		return nil
	case len(server.Slots) == 0:
		r.Slotless = append(r.Slotless, server.Name)
		return nil
	case failed:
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
