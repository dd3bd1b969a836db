package servers

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"example.com/dsx/internal/input"
)

var (
	datacenterLine = regexp.MustCompile(`(?i)^datacenter:\s*(.*)$`)
	// ringRow captures the address, rack, status and state. A long rack runs into the status.
	ringRow = regexp.MustCompile(`(?i)^(\S+)\s+(.*?)\s*(up|down|\?)\s+(normal|joining|leaving|moving)\s`)
	// ringFragment matches what is left of a damaged row: its address, its status and state, its load, or its token.
	ringFragment = regexp.MustCompile(`(?i)^\d+(\.\d+){3}(:\d+)?(\s|$)|(up|down|\?)\s+(normal|joining|leaving|moving)\b|\d [KMGT]i?B\s+[\d?]|\s-?\d{15,}$|%\s+-?\d+$`)
	ringHeader   = regexp.MustCompile(`(?i)^address\s.*\stoken$`)
	ringFooter   = regexp.MustCompile(`(?i)^(warning:|to view|note:)`)
	statusTable  = regexp.MustCompile(`(?i)^status=up/down`)
	wholeNumber  = regexp.MustCompile(`^[-+]?\d+$`)
	// floatNumber matches a long number that a spreadsheet has rounded: -9.06342E+18.
	floatNumber = regexp.MustCompile(`(?i)^-?\d([.,]\d+)?e\+?\d+$`)
)

// readNodetool reads the output of nodetool ring.
func (r *reader) readNodetool() error {
	var datacenter string
	var lastToken line // stands alone above the rows, to show where the ring wraps
	headed, ended := false, false
	for _, l := range r.lines {
		var err error
		if row := ringRow.FindStringSubmatch(l.text); row != nil {
			err = r.ringRow(l, row)
		} else if name := datacenterLine.FindStringSubmatch(l.text); name != nil {
			err = r.oneDatacenter(l.number, &datacenter, name[1])
		} else {
			ended = ended || len(r.Servers) > 0 && ringFooter.MatchString(l.text)
			switch above := len(r.Servers) == 0 && lastToken.text == ""; {
			case l.text == "", strings.Trim(l.text, "=") == "":
			case ringHeader.MatchString(l.text):
				headed = true
			case statusTable.MatchString(l.text):
				err = r.source.Errorf(l.number, "this is the output of nodetool status, which lists no tokens (give that of nodetool ring)")
			case above && wholeNumber.MatchString(l.text):
				lastToken = l
			case (ended || above && !headed || prompt.MatchString(l.text)) && !ringFragment.MatchString(l.text):
				r.passOver("lines of other text")
			default:
				err = r.notARow(l)
			}
		}
		if err != nil {
			return err
		}
	}
	if token, err := strconv.ParseInt(lastToken.text, 10, 64); err == nil && r.tokens[token] == 0 {
		return r.source.Errorf(lastToken.number, "no row has the ring's last token, %d, so the output is cut short", token)
	}
	return nil
}

func (r *reader) notARow(l line) error {
	return r.source.Errorf(l.number, "%s is not a row of nodetool ring (address, rack, status, state, load, owns, token)", input.Quote(l.text))
}

func (r *reader) ringRow(l line, row []string) error {
	address, rack, status, state := row[1], row[2], row[3], row[4]
	// The load and the share are two words each at most. More, or an address in the rack's place, means that fields have shifted.
	const mostAfterState = 5
	firstOfRack, _, _ := strings.Cut(rack, " ")
	if rack == "" || isNetworkAddress(firstOfRack) || len(strings.Fields(l.text[len(row[0]):])) > mostAfterState {
		return r.notARow(l)
	}
	if err := r.checkNotMoving(l.number, address, state); err != nil {
		return err
	}
	if _, listed := r.indexes[address]; !listed && strings.EqualFold(status, "down") {
		r.remark("%s is down, and keeps its tokens", address)
	}
	return r.addToken(l.number, address, rack, l.text[strings.LastIndexAny(l.text, " \t")+1:])
}

// checkNotMoving refuses a node whose ranges are changing hands.
func (r *reader) checkNotMoving(number int, node, state string) error {
	if state == "" || strings.EqualFold(state, "normal") {
		return nil
	}
	return r.source.Errorf(number, "%s is in state %s, so its ranges are changing hands (list the ring when every node is Normal)",
		input.Quote(node), input.Quote(state))
}

// oneDatacenter notes the first data centre's name in first, and refuses any other.
func (r *reader) oneDatacenter(number int, first *string, name string) error {
	if *first == "" {
		*first = name
	}
	if name == *first {
		return nil
	}
	return r.source.Errorf(number, "%s is a second data centre, after %s: such a cluster places keys by NetworkTopologyStrategy, and dsx knows only SimpleStrategy",
		input.Quote(name), input.Quote(*first))
}

func (r *reader) addToken(number int, node, rack, text string) error {
	r.Scheme, r.Certain = "cassandra", true
	token, err := strconv.ParseInt(text, 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return r.source.Errorf(number, "token %s does not fit 64 bits: dsx knows Murmur3Partitioner, not RandomPartitioner", input.Quote(text))
	case floatNumber.MatchString(text):
		return r.source.Errorf(number, "token %s has lost digits, as in a spreadsheet (keep the column as text)", input.Quote(text))
	case err != nil:
		return r.source.Errorf(number, "%s is not a token of Murmur3Partitioner (a whole number from -2^63 to 2^63-1)", input.Quote(text))
	case r.tokens[token] != 0:
		return r.source.Errorf(number, "token %d is on line %d too", token, r.tokens[token])
	}
	r.tokens[token] = number
	if _, listed := r.indexes[node]; !listed {
		if err := r.add(number, Server{Name: node, Weight: 1, Rack: rack}); err != nil {
			return err
		}
	}
	server := &r.Servers[r.indexes[node]]
	server.Tokens = append(server.Tokens, token)
	return nil
}
