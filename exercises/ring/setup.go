package ring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/dsx/internal/format/servers"
	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/ring"
)

// Setup describes a user's own system, and at most one change to it. Given
// together, Config's Remove and Add are one change: a replacement.
type Setup struct {
	Config
	// Schemes may be empty if ServersFile implies one.
	Schemes     []ring.Scheme
	ServersFile input.Source
	// Pool picks one upstream or pool of ServersFile, and of ToFile.
	Pool    string
	HashTag string
	// ToNodes and ToFile give the servers after the change.
	ToNodes *int
	ToFile  input.Source
	// VirtualNodesGiven makes it an error that no scheme uses Config's VirtualNodes.
	VirtualNodesGiven bool
}

// ParseSchemes reads schemes that are separated by commas.
func ParseSchemes(text string) ([]ring.Scheme, error) {
	var schemes []ring.Scheme
	for name := range strings.SplitSeq(text, ",") {
		scheme, err := ring.ParseScheme(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if slices.Contains(schemes, scheme) {
			return nil, fmt.Errorf("lists %s twice", scheme)
		}
		schemes = append(schemes, scheme)
	}
	return schemes, nil
}

// ParseHashTag reads the two characters that enclose the part of a key to hash.
func ParseHashTag(text string) (string, error) {
	if len(text) != 2 || len([]rune(text)) != 2 {
		return "", fmt.Errorf("%s is not two ASCII characters, such as {}", input.Quote(text))
	}
	return text, nil
}

// Extended reports whether s asks for more than Run's comparison of a ring with modulo.
func (s Setup) Extended() bool {
	return len(s.Schemes) > 0 || s.ServersFile.Given() || s.Pool != "" || s.HashTag != "" || s.ToNodes != nil || s.ToFile.Given()
}

func (s Setup) changes() bool {
	return s.Remove != "" || s.Add.Name != "" || s.ToNodes != nil || s.ToFile.Given()
}

// counted reports whether the servers are only a number, for dsx to name.
func (s Setup) counted() bool { return len(s.Servers) == 0 && !s.ServersFile.Given() }

// system is a Setup with its files read and its schemes chosen.
type system struct {
	Setup
	from, to servers.File
}

// load reads the files. usual are the schemes to use if nothing names one.
func (s Setup) load(ctx context.Context, usual ...ring.Scheme) (system, error) {
	sys := system{Setup: s}
	err := s.check()
	if err == nil && s.ServersFile.Given() {
		sys.from, err = servers.Read(ctx, s.ServersFile, s.Pool)
	}
	if err == nil && s.ToFile.Given() {
		sys.to, err = servers.Read(ctx, s.ToFile, s.Pool)
	}
	if err != nil {
		return system{}, err
	}
	if err := sys.checkFiles(); err != nil {
		return system{}, err
	}
	if len(s.Schemes) == 0 {
		sys.Schemes = usual
		if suggested := cmp.Or(sys.from.Scheme, sys.to.Scheme); suggested != "" {
			sys.Schemes = []ring.Scheme{ring.Scheme(suggested)}
		}
	}
	if s.VirtualNodesGiven && !slices.ContainsFunc(sys.Schemes, ring.Scheme.Virtual) {
		return system{}, fmt.Errorf("--vnodes is for md5 and xxhash; %s has its own rule", sys.Schemes[0])
	}
	return sys, cmp.Or(sys.agreesWith(sys.from, s.ServersFile), sys.agreesWith(sys.to, s.ToFile))
}

func (s Setup) check() error {
	if err := s.checkSizes(); err != nil {
		return err
	}
	if s.ToNodes != nil {
		if !s.counted() {
			return errors.New("--to-nodes goes with --nodes; change named servers with --add, --remove or --to-file")
		}
		return input.Within("--to-nodes", *s.ToNodes, 1, maxNodes)
	}
	for _, node := range append(slices.Clip(s.Servers), s.Add) {
		if servers.IsTwemproxyLine(node.Name) {
			return fmt.Errorf("%s would be hashed whole, as a name; write a weight as HOST:PORT=WEIGHT", input.Quote(node.Name))
		}
	}
	return nil
}

// checkFiles refuses two files that differ in more than their servers, and a --pool that picked nothing.
func (s system) checkFiles() error {
	switch {
	case s.Pool != "" && s.from.Pool == "" && s.to.Pool == "":
		return fmt.Errorf("--pool %s needs a --servers-file that names its upstreams or pools", input.Quote(s.Pool))
	case s.from.Certain && s.to.Certain && s.from.Scheme != s.to.Scheme:
		return s.ToFile.Errorf(0, "this system places keys by the scheme %s, and %s by %s; dsx measures a change of servers, not of scheme",
			s.to.Scheme, s.ServersFile.Name, s.from.Scheme)
	case s.from.HashKey != "" && s.to.HashKey != "" && s.from.HashKey != s.to.HashKey:
		return s.ToFile.Errorf(0, "this upstream hashes %s, and that of %s %s; dsx measures a change of servers, so give both the same KEY",
			input.Quote(s.to.HashKey), s.ServersFile.Name, input.Quote(s.from.HashKey))
	}
	return nil
}

// agreesWith returns an error if the flags contradict the system that a file describes.
func (s system) agreesWith(file servers.File, source input.Source) error {
	switch {
	case file.Certain && !slices.Contains(s.Schemes, ring.Scheme(file.Scheme)):
		return source.Errorf(0, "this system places keys by the scheme %s, not %s (to compare them, give --scheme %[1]s,%[2]s)", file.Scheme, s.Schemes[0])
	case file.HashTag != "" && s.HashTag != "" && file.HashTag != s.HashTag:
		return source.Errorf(0, "the pool's hash_tag is %s, but --hash-tag is %s", input.Quote(file.HashTag), input.Quote(s.HashTag))
	}
	return nil
}

// before returns the servers as they are, under the names that scheme gives them.
func (s system) before(scheme ring.Scheme) []servers.Server {
	switch {
	case s.ServersFile.Given():
		return s.from.Servers
	case len(s.Servers) > 0:
		return plainServers(s.Servers...)
	}
	return countedServers(scheme, s.Nodes)
}

func countedServers(scheme ring.Scheme, count int) []servers.Server {
	if scheme.Numbered() {
		return plainServers(ring.Numbered(count)...)
	}
	return plainServers(numberedNodes(count)...)
}

func plainServers(nodes ...ring.Node) []servers.Server {
	list := make([]servers.Server, len(nodes))
	for i, node := range nodes {
		list[i] = servers.Server{Name: node.Name, Weight: node.Weight}
	}
	return list
}

// after returns the servers once the change is made. One that joins goes last,
// or in the place of the one that leaves.
func (s system) after(scheme ring.Scheme, before []servers.Server) ([]servers.Server, error) {
	switch {
	case s.ToFile.Given():
		return s.to.Servers, nil
	case s.ToNodes != nil:
		return countedServers(scheme, *s.ToNodes), nil
	}
	after, at := slices.Clone(before), len(before)
	if s.Remove != "" {
		if at = findServer(before, s.Remove); at < 0 && s.counted() && len(s.Schemes) > 1 {
			// Schemes that are compared may spell the same node differently.
			at = max(indexOf(numberedNodes(s.Nodes), s.Remove), indexOf(ring.Numbered(s.Nodes), s.Remove))
		}
		if at < 0 {
			return nil, fmt.Errorf("--remove %s is not one of the servers (%s)", input.Quote(s.Remove), someNames(nodesOf(before)))
		}
		// An address may be on several lines, and leaves them all.
		after = slices.DeleteFunc(after, func(server servers.Server) bool { return server.Name == before[at].Name || server.Address == s.Remove })
		at = min(at, len(after))
	}
	if s.Add.Name != "" {
		if findServer(after, s.Add.Name) >= 0 {
			return nil, fmt.Errorf("--add %s is already one of the servers", input.Quote(s.Add.Name))
		}
		after = slices.Insert(after, at, plainServers(s.Add)...)
	}
	if !slices.ContainsFunc(after, servers.Server.Serves) {
		return nil, fmt.Errorf("--remove %s would leave no server for the keys", input.Quote(s.Remove))
	}
	return after, nil
}

func findServer(list []servers.Server, name string) int {
	if at := indexOf(nodesOf(list), name); at >= 0 {
		return at
	}
	return slices.IndexFunc(list, func(server servers.Server) bool { return server.Address == name })
}

func nodesOf(list []servers.Server) []ring.Node {
	nodes := make([]ring.Node, len(list))
	for i, server := range list {
		nodes[i] = ring.Node{Name: server.Name, Weight: server.Weight}
	}
	return nodes
}
