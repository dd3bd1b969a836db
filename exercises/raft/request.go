package raft

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"example.com/dsx/internal/cluster/rafttext"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/raft"
)

const maxValue = 99_999

func put(key raft.Key, value int32) raft.Message {
	return raft.ClientRequest{Command: raft.Command{Op: raft.Put, Key: key, Value: value}}
}

func get(key raft.Key) raft.Message {
	return raft.ClientRequest{Command: raft.Command{Op: raft.Get, Key: key}}
}

// retry is the request that repeats the latest put of a value. It is told from
// a new one by having a sequence number, which clients.admit makes the right one.
func retry(key raft.Key, value int32) raft.Message {
	return raft.ClientRequest{Command: raft.Command{Op: raft.Put, Key: key, Value: value, Seq: 1}}
}

// commandOf returns the command of a request that put, get or retry made.
func commandOf(m raft.Message) raft.Command {
	request, _ := m.(raft.ClientRequest)
	return request.Command
}

func isRetry(request raft.Command) bool { return request.Seq != 0 }

// renumber makes the values that are put 1, 2, 3 and so on, in place of what is left of a long run's.
func renumber(requests []*raft.Message) {
	values := map[int32]int32{}
	for _, request := range requests {
		if c := commandOf(*request); c.Op == raft.Put {
			if values[c.Value] == 0 {
				values[c.Value] = int32(len(values) + 1)
			}
			c.Value = values[c.Value]
			*request = raft.ClientRequest{Command: c}
		}
	}
}

func (protocol) FormatRequest(m raft.Message) string {
	command := commandOf(m)
	if isRetry(command) {
		return "retry " + rafttext.Command(command)
	}
	return rafttext.Command(command)
}

var (
	getPattern = regexp.MustCompile(`^(?:get|read)\s+([a-z])$`)
	putPattern = regexp.MustCompile(`^(retry\s+)?(?:(?:put|set|write)\s+)?([a-z])(?:\s*=\s*|\s+)(\d+)$`)
)

func (protocol) ParseRequest(text string) (raft.Message, error) {
	words := strings.ToLower(strings.TrimSpace(text))
	keyOf := func(name string) raft.Key { return raft.Key(strings.Index(rafttext.KeyNames, name)) }
	if match := getPattern.FindStringSubmatch(words); match != nil {
		return get(keyOf(match[1])), nil
	}
	if match := putPattern.FindStringSubmatch(words); match != nil {
		switch value, err := strconv.ParseInt(match[3], 10, 32); {
		case err != nil || value > maxValue:
		case match[1] != "":
			return retry(keyOf(match[2]), int32(value)), nil
		default:
			return put(keyOf(match[2]), int32(value)), nil
		}
	}
	return nil, fmt.Errorf("%s is not a command (put x 1, get x or retry put x 1; a key is a letter, and a value is from 0 to %d)",
		input.Quote(text), maxValue)
}
