package servers

import (
	"regexp"
	"strings"

	"example.com/dsx/internal/input"
)

var (
	twemproxyStart = regexp.MustCompile(`(?i)^(listen:\s|(-\s+)?["']?([^\s:,;]+:\d+|/[^\s:]+):\d+(\s+\S+)?["']?$)`)
	// twemproxyServer captures the address, weight and name of host:port:weight [name] or /socket:weight [name].
	twemproxyServer = regexp.MustCompile(`^(/\S*|\S+:\d+):([^\s:]+)(?:\s+(\S+))?$`)
	yamlSetting     = regexp.MustCompile(`^([\w.-]+):(?:\s+(.*))?$`)
)

// IsTwemproxyLine reports whether text has the form host:port:weight.
func IsTwemproxyLine(text string) bool { return twemproxyStart.MatchString(text) }

// readTwemproxy reads one pool of nutcracker.yml, or server lines cut from one.
func (r *reader) readTwemproxy() error {
	r.Scheme = "twemproxy"
	seen := map[string]bool{}
	for _, l := range r.lines {
		var err error
		switch setting := yamlSetting.FindStringSubmatch(l.text); {
		case l.text == "", l.text == "---", l.text == "...":
		case setting != nil:
			key := strings.ToLower(setting[1])
			if seen[key] {
				return r.source.Errorf(l.number, "a second pool, with its own %s (give a file with only the one to measure)", input.Quote(key))
			}
			seen[key] = true
			err = r.poolSetting(l.number, key, input.Unquote(setting[2]))
		case prompt.MatchString(l.text):
			r.passOver("lines of other text")
		default:
			err = r.poolServer(l.number, strings.TrimPrefix(l.text, "- "))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) poolSetting(number int, key, value string) error {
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
		return r.source.Errorf(number, "hash_tag %s is not two characters, such as \"{}\"", input.Quote(value))
	case key == "hash_tag":
		r.HashTag = value
	case key == "auto_eject_hosts" && lower == "true":
		r.remark("auto_eject_hosts is on, so this is the ring only while no server is ejected")
	case key == "servers" && value != "":
		for item := range strings.SplitSeq(strings.Trim(value, "[]"), ",") {
			if err := r.poolServer(number, item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) poolServer(number int, text string) error {
	parts := twemproxyServer.FindStringSubmatch(input.Unquote(strings.TrimSpace(text)))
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
	case address[0] == '/':
		// twemproxy hashes the path, a colon and the port, which is empty.
		address += ":"
	}
	return r.add(number, Server{Name: address, Weight: weight})
}
