package servers

import (
	"regexp"
	"slices"
	"strings"

	"example.com/dsx/internal/input"
)

var (
	nginxStart = regexp.MustCompile(`(?i)(^|[{;]\s*)(upstream\s+[^\s{]+\s*(\{|$)|server\s+[^\s;,]+(\s[^;]*)?;\s*($|\}|#|server\s)|server\s+\S+\s+weight=)`)
	// nginxWord matches a quoted string, a comment, a mark, or a word, which may hold ${name}.
	nginxWord = regexp.MustCompile(`"[^"]*"|'[^']*'|#.*|[;{}]|(\$\{\w+\}|[^\s;{}])+`)
	// idleParameter matches the parameters of a server that leave the ring as it is.
	idleParameter = regexp.MustCompile(`^((max_conns|max_fails|fail_timeout|slow_start|route)=.+|resolve)$`)
)

// directive is the words up to a ; or a brace, which is its end.
type directive struct {
	number int
	words  []string
	end    string
}

func (d directive) is(name string) bool {
	return len(d.words) > 0 && strings.EqualFold(d.words[0], name)
}

func (r *reader) directives() ([]directive, error) {
	var all []directive
	var next directive
	for _, l := range r.lines {
		for _, word := range nginxWord.FindAllString(l.raw, -1) {
			switch word[0] {
			case '#':
			case ';', '{', '}':
				next.end = word
				all, next = append(all, next), directive{}
			default:
				if next.words == nil {
					next.number = l.number
				}
				next.words = append(next.words, input.Unquote(word))
			}
		}
		if len(all) > maxLines {
			return nil, r.source.Errorf(l.number, "more directives than the limit of %d", maxLines)
		}
	}
	return append(all, next), nil
}

// readNginx reads the one upstream block of a configuration, or lines cut from one.
func (r *reader) readNginx() error {
	r.Scheme = "nginx"
	all, err := r.directives()
	if err != nil {
		return err
	}
	block, whole, err := r.upstream(all)
	if err != nil {
		return err
	}
	for _, d := range block {
		switch {
		case len(d.words) == 0:
		case d.is("server"):
			err = r.nginxServer(d)
		case d.end != ";", slices.Contains(d.words[1:], "server"):
			err = r.source.Errorf(d.number, "%s does not end with ; as nginx's directives do", input.Quote(d.words[0]))
		case d.is("hash") && len(d.words) == 3 && strings.EqualFold(d.words[2], "consistent"):
			r.Certain = true
		case slices.ContainsFunc([]string{"hash", "ip_hash", "least_conn", "least_time", "random", "sticky"}, d.is):
			err = r.source.Errorf(d.number, "%s does not place keys on a ring (dsx knows \"hash KEY consistent\")", input.Quote(strings.Join(d.words, " ")))
		case d.is("include"), d.is("state"):
			err = r.source.Errorf(d.number, "%s takes servers from another file (put their lines in its place)", input.Quote(d.words[0]))
		}
		if err != nil {
			return err
		}
	}
	if whole && !r.Certain {
		r.remark("the upstream block lacks \"hash KEY consistent\", without which nginx uses no ring")
	}
	if len(r.Servers) > 0 && !slices.ContainsFunc(r.Servers, func(s Server) bool { return !s.Down }) {
		return r.source.Errorf(0, "every server is marked down")
	}
	return nil
}

// upstream returns the directives of the only upstream block or, if there is none, all of them.
func (r *reader) upstream(all []directive) (block []directive, whole bool, err error) {
	// A pasted command or title has no ; and so runs into the directive below it.
	opens := func(d directive) bool {
		return d.end == "{" && len(d.words) > 1 && strings.EqualFold(d.words[len(d.words)-2], "upstream")
	}
	start := slices.IndexFunc(all, opens)
	if start < 0 {
		return all, false, nil
	}
	block = all[start+1:]
	if second := slices.IndexFunc(block, opens); second >= 0 {
		return nil, false, r.source.Errorf(block[second].number, "a second upstream block (give a file with only the one to measure)")
	}
	end := slices.IndexFunc(block, func(d directive) bool { return d.end == "}" })
	if end < 0 {
		return nil, false, r.source.Errorf(all[start].number, "the upstream block has no closing }, so the file may be cut short")
	}
	return block[:end+1], true, nil
}

func (r *reader) nginxServer(d directive) error {
	if d.end != ";" || len(d.words) < 2 || slices.Contains(d.words[2:], "server") {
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
			r.remark("%s is marked down, so its keys go to the servers that follow it on the ring", server.Name)
		case parameter == "backup":
			err = r.source.Errorf(d.number, "%s is a backup server, which nginx does not support with hash", input.Quote(server.Name))
		case !idleParameter.MatchString(parameter):
			err = r.source.Errorf(d.number, "%s is not a parameter that dsx knows (weight, down, max_conns, max_fails, fail_timeout, slow_start, route, resolve)", input.Quote(word))
		}
		if err != nil {
			return err
		}
	}
	return r.add(d.number, server)
}
