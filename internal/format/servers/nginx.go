package servers

import (
	"regexp"
	"slices"
	"strings"

	"example.com/dsx/internal/input"
)

var (
	nginxStart = regexp.MustCompile(`(?i)(^|[{;]\s*)(upstream\s+[^\s{]+\s*(\{|$)|(http|stream|events|server|(map|geo)\s.*)\s*\{|` +
		`server\s+[^\s;,]+(\s[^;]*)?;\s*($|\}|#|server\s)|server\s+\S+\s+weight=)`)
	// harmlessParameter matches the parameters of a server that leave the ring as it is.
	harmlessParameter = regexp.MustCompile(`^((max_conns|max_fails|fail_timeout|slow_start|route|sid)=.+|resolve)$`)
	// harmlessDirective matches the directives of an upstream that leave it as it is, including those of common modules.
	harmlessDirective = regexp.MustCompile(`(?i)^(zone|keepalive(_\w+)?|resolver(_timeout)?|ntlm|queue|(health_?)?check(_\w+)?|dynamic_resolve)$`)
	// balancingMethods replace each other: the last in a block counts.
	balancingMethods = []string{"hash", "ip_hash", "least_conn", "least_time", "random"}
)

// readNginx reads one upstream block of a configuration, or lines cut from one.
func (r *reader) readNginx() error {
	r.Scheme = "nginx"
	all, err := r.directives()
	if err != nil {
		return err
	}
	names, starts, err := r.upstreams(all)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		if slices.ContainsFunc(all, func(d directive) bool { return d.end == '{' }) {
			return r.source.Errorf(0, "there is no upstream block (if it is in an included file, give that file or the output of nginx -T)")
		}
		return r.readUpstream(all)
	}
	at, err := r.pick("upstream", names)
	if err != nil {
		return err
	}
	opening, block := all[starts[at]], all[starts[at]+1:]
	end := slices.IndexFunc(block, func(d directive) bool { return d.end == '}' })
	if end < 0 {
		return r.source.Errorf(opening.number, "the upstream block has no closing }, so the file may be cut short")
	}
	if err := r.readUpstream(block[:end+1]); err != nil || r.Certain {
		return err
	}
	return r.source.Errorf(opening.number, "upstream %s goes round robin, so a key has no fixed server (to see it on a ring, add \"hash KEY consistent;\" to it)",
		input.Quote(r.Pool))
}

// upstreams returns the name of each upstream block, and the index of the directive that opens it.
// If there are any, it refuses a server line outside them.
func (r *reader) upstreams(all []directive) (names []string, starts []int, err error) {
	var stray *directive
	open := []string{""} // the blocks around a directive
	for at, d := range all {
		// A pasted command or title has no ; and so runs into the directive below it.
		last, context := len(d.words)-1, open[len(open)-1]
		opensUpstream := d.end == '{' && last > 0 && strings.EqualFold(d.words[last-1], "upstream")
		outside := context == "" || context == "http" || context == "stream"
		if stray == nil && outside && d.is("server") && last > 0 && (d.end == ';' || isNetworkAddress(d.words[1])) {
			stray = &all[at]
		}
		switch {
		case opensUpstream:
			names, starts = append(names, d.words[last]), append(starts, at)
			open = append(open, "upstream")
		case d.end == '{' && last >= 0:
			open = append(open, strings.ToLower(d.words[last]))
		case d.end == '}' && len(open) > 1:
			open = open[:len(open)-1]
		}
	}
	if stray != nil && len(names) > 0 {
		return nil, nil, r.source.Errorf(stray.number, "server %s is outside any upstream block (move it into one, or delete it)", input.Quote(stray.words[1]))
	}
	return names, starts, nil
}

func (r *reader) readUpstream(block []directive) error {
	var method directive
	for _, d := range block {
		var err error
		switch {
		case len(d.words) == 0:
		case d.is("server"):
			err = r.nginxServer(d, method)
		case d.end != '{' && (d.end != ';' || slices.ContainsFunc(d.words[1:], isServerWord)):
			err = r.source.Errorf(d.number, "%s does not end with ; as nginx's directives do", input.Quote(d.words[0]))
		case slices.ContainsFunc(balancingMethods, d.is):
			method = d
		case d.is("include"), d.is("state"):
			err = r.source.Errorf(d.number, "%s takes servers from another file (put their lines in its place)", input.Quote(d.words[0]))
		case !harmlessDirective.MatchString(d.words[0]) || d.end == '{':
			err = r.source.Errorf(d.number, "%s is a directive that dsx does not know, and could change where keys go (if it does not, delete it)", input.Quote(d.words[0]))
		}
		if err != nil {
			return err
		}
	}
	switch {
	case method.is("hash") && len(method.words) == 3 && strings.EqualFold(method.words[2], "consistent"):
		r.Certain, r.HashKey = true, method.words[1]
	case method.words != nil:
		return r.source.Errorf(method.number, "%s does not place keys on a ring (dsx knows \"hash KEY consistent\")", input.Quote(strings.Join(method.words, " ")))
	}
	if len(r.Servers) > 0 && !slices.ContainsFunc(r.Servers, Server.Serves) {
		return r.source.Errorf(0, "every server is marked down or backup, so the ring gives no key an owner")
	}
	r.remarkOnLines()
	return nil
}

func isServerWord(word string) bool { return strings.EqualFold(word, "server") }

// nginxServer reads a server line. method is the balancing method above it, if any.
func (r *reader) nginxServer(d, method directive) error {
	if d.end != ';' || len(d.words) < 2 || slices.ContainsFunc(d.words[2:], isServerWord) {
		return r.source.Errorf(d.number, "expected \"server ADDRESS [weight=N];\" with its semicolon")
	}
	server := Server{Name: d.words[1], Weight: 1}
	for _, word := range d.words[2:] {
		var err error
		parameter := strings.ToLower(word)
		switch weight, isWeight := strings.CutPrefix(parameter, "weight="); {
		case isWeight:
			server.Weight, err = r.weight(d.number, weight)
		case parameter == "down":
			server.Down = true
		case parameter == "backup" && method.is("hash"):
			err = r.source.Errorf(d.number, "%s is a backup server, which nginx rejects after hash (move the hash line below it)", input.Quote(server.Name))
		case parameter == "backup":
			server.Backup = true
		case !harmlessParameter.MatchString(parameter):
			err = r.source.Errorf(d.number, "%s is not a parameter that dsx knows (weight, down, backup, max_conns, max_fails, fail_timeout, slow_start, route, sid, resolve)",
				input.Quote(word))
		}
		if err != nil {
			return err
		}
	}
	return r.addLine(d.number, server)
}

// remarkOnLines adds remarks on the addresses that take no keys, and on those that have points from several lines.
func (r *reader) remarkOnLines() {
	lines, serves := map[string]int{}, map[string]bool{}
	for _, server := range r.Servers {
		serves[server.Name] = serves[server.Name] || server.Serves()
	}
	for _, server := range r.Servers {
		if !server.Backup {
			lines[server.Name]++
		}
		switch {
		case server.Backup && !serves[server.Name]:
			r.remark("%s is a backup server, so it has no points and gets no keys while the others answer", server.Name)
		case server.Backup:
		case lines[server.Name] == 1 && !serves[server.Name]:
			r.remark("%s is marked down, so it gets no keys: they go to the servers that follow it on the ring", server.Name)
		case lines[server.Name] == 2:
			r.remark("%s is on several lines, which make the same points: its largest weight counts, not their sum", server.Name)
		}
	}
}
