package servers

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/dsx/internal/input"
)

// maxYAMLMarks bounds the lines and separators of YAML, each of which can cost a node of its tree.
const maxYAMLMarks = 1_000_000

var (
	twemproxyLine  = regexp.MustCompile(`^(-\s+)?["']?([^\s:,;]+:\d+|/[^\s:]+):\d+(\s+\S+)?["']?$`)
	twemproxyStart = regexp.MustCompile(`(?i)(^|\{\s*)["']?(listen["']?\s*:(\s|$)|servers["']?\s*:\s*\[)|` + twemproxyLine.String())
	// twemproxyServer captures the address, weight and name of host:port:weight [name] or /socket:weight [name].
	twemproxyServer = regexp.MustCompile(`^(/\S*|\S+:\d+):([^\s:]+)(?:\s+(\S+))?$`)
	yamlKey         = regexp.MustCompile(`:(\s|$)`)
	// harmlessSettings are twemproxy's settings that leave the ring as it is.
	harmlessSettings = []string{
		"timeout", "backlog", "client_connections", "redis", "tcpkeepalive", "reuseport", "redis_auth", "redis_db",
		"preconnect", "server_connections", "server_retry_timeout", "server_failure_limit",
	}
)

// IsTwemproxyLine reports whether text has the form host:port:weight.
func IsTwemproxyLine(text string) bool { return twemproxyLine.MatchString(text) }

// readTwemproxy reads one pool of nutcracker.yml, or server lines cut from one.
func (r *reader) readTwemproxy() error {
	r.Scheme = "twemproxy"
	var lines []line
	for _, l := range r.lines {
		switch {
		case l.text == "", l.text == "---", l.text == "...":
		case isOtherText(l.text, len(lines) == 0):
			r.passOver("lines of other text")
		default:
			lines = append(lines, l)
		}
	}
	if len(lines) > 0 && strings.EqualFold(lines[0].text, "servers:") && !slices.ContainsFunc(lines[1:], hasYAMLKey) {
		lines = lines[1:]
	}
	if slices.ContainsFunc(lines, hasYAMLKey) {
		return r.readPools(lines)
	}
	return r.readServerLines(lines)
}

func hasYAMLKey(l line) bool { return yamlKey.MatchString(l.text) }

// isOtherText reports whether text is a shell's prompt or, above the data, a title. Neither holds a setting or a server.
func isOtherText(text string, above bool) bool {
	if !above && !strings.ContainsAny(text, "$#>%") { // most lines
		return false
	}
	words := strings.Fields(text)
	if prompt.MatchString(text) {
		return len(words) == 1 || !slices.ContainsFunc(words[1:], IsTwemproxyLine) && !yamlKey.MatchString(text[len(words[0]):])
	}
	damagedServer := words[0] == "-" || strings.Contains(text, ":") && !capitalWord.MatchString(words[0])
	return above && isProse(text) && !yamlKey.MatchString(text) && !damagedServer
}

func (r *reader) readServerLines(lines []line) error {
	for _, l := range lines {
		text := input.Unquote(strings.TrimSpace(strings.TrimPrefix(l.text, "- ")))
		if strings.HasPrefix(l.text, "/") && strings.HasSuffix(l.text, ":11211") {
			return r.source.Errorf(l.number, "%s is ambiguous: write a socket with no port, and a weight as PATH=WEIGHT", input.Quote(l.text))
		}
		if err := r.poolServer(l.number, text); err != nil {
			return err
		}
	}
	return nil
}

// readPools reads the wanted pool, or settings that are cut from under a pool's name.
func (r *reader) readPools(lines []line) error {
	marks := len(lines)
	for i, l := range lines {
		// YAML forbids the tabs with which people indent.
		text := strings.TrimLeft(l.raw, " \t")
		lines[i].raw = strings.ReplaceAll(l.raw[:len(l.raw)-len(text)], "\t", "        ") + text
		marks += countMarks([]byte(l.raw))
	}
	if marks > maxYAMLMarks {
		return r.source.Errorf(0, "the YAML has more than the limit of %d lines and separators", maxYAMLMarks)
	}
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(joinLines(lines)))
	if err := decoder.Decode(&document); err != nil {
		return r.source.Errorf(0, "not valid YAML: %s (indent a pool's settings alike, with spaces, and list its servers under servers:)", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	top := document.Content[0]
	if top.Kind != yaml.MappingNode || !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return r.source.Errorf(top.Line, "expected pools, each a name with its settings indented below it, and all names indented alike")
	}
	var names []string
	var pools []*yaml.Node
	var loose *yaml.Node // a key that is no pool
	for pair := range slices.Chunk(top.Content, 2) {
		if key, value := pair[0], pair[1]; value.Kind == yaml.MappingNode && len(value.Content) > 0 {
			names, pools = append(names, key.Value), append(pools, value)
		} else if loose == nil {
			loose = key
		}
	}
	switch {
	case len(pools) == 0:
		return r.readPool(top)
	case loose != nil:
		return r.source.Errorf(loose.Line, "%s is outside any pool (indent it under one, or start it with #)", input.Quote(loose.Value))
	}
	at, err := r.pick("pool", names)
	if err != nil {
		return err
	}
	return r.readPool(pools[at])
}

func (r *reader) readPool(pool *yaml.Node) error {
	seen := map[string]int{}
	for pair := range slices.Chunk(pool.Content, 2) {
		key, number, value := strings.ToLower(pair[0].Value), pair[0].Line, resolved(pair[1])
		if seen[key] != 0 {
			return r.source.Errorf(number, "%s is set on line %d too (a second pool needs its own name, with its settings indented below it)", input.Quote(key), seen[key])
		}
		seen[key] = number
		if err := r.poolSetting(number, key, value); err != nil {
			return err
		}
	}
	return nil
}

// resolved returns the node that an alias stands for, and any other node as it is.
func resolved(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

func (r *reader) poolSetting(number int, key string, node *yaml.Node) error {
	value := node.Value
	if node.Kind == yaml.MappingNode && len(node.Content) == 0 { // a hash_tag without its quotes
		value = "{}"
	}
	switch lower := strings.ToLower(value); {
	case key == "listen", key == "hash" && lower == "fnv1a_64": // a whole pool without a hash has the default one
		r.Certain = true
	case key == "hash" && lower == "md5":
		r.Scheme, r.Certain = "ketama", true
	case key == "hash":
		return r.source.Errorf(number, "hash %s is not one that dsx knows (fnv1a_64, md5)", input.Quote(value))
	case key == "distribution" && lower != "ketama":
		return r.source.Errorf(number, "distribution %s is not one that dsx knows (ketama)", input.Quote(value))
	case key == "hash_tag" && len(value) != 2:
		return r.source.Errorf(number, "hash_tag %s is not two characters in quotes, such as \"{}\"", input.Quote(value))
	case key == "hash_tag":
		r.HashTag = value
	case key == "auto_eject_hosts" && lower == "true":
		r.remark("auto_eject_hosts is on, so this is the ring only while no server is ejected")
	case key == "servers":
		return r.poolServers(node)
	case key != "distribution" && key != "auto_eject_hosts" && !slices.Contains(harmlessSettings, key):
		return r.source.Errorf(number, "%s is not a setting of twemproxy, and could change where keys go (correct it, or delete it)", input.Quote(key))
	case len(node.Content) > 0:
		return r.source.Errorf(number, "%s takes one value (check the indentation of the lines below it)", input.Quote(key))
	}
	return nil
}

func (r *reader) poolServers(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode {
		return r.source.Errorf(list.Line, "servers is not a list (give each server a line that starts with \"- \")")
	}
	for _, item := range list.Content {
		if err := r.poolServer(item.Line, strings.TrimSpace(resolved(item).Value)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) poolServer(number int, text string) error {
	parts := twemproxyServer.FindStringSubmatch(text)
	if parts == nil {
		return r.source.Errorf(number, "%s is not a twemproxy server (host:port:weight, then an optional name)", input.Quote(text))
	}
	address, name := parts[1], parts[3]
	weight, err := r.weight(number, parts[2])
	switch {
	case err != nil:
		return err
	case name != "":
		return r.add(number, Server{Name: name, Weight: weight, Address: address})
	}
	return r.add(number, Server{Name: address, Weight: weight})
}
