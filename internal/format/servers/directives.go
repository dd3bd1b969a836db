package servers

import (
	"regexp"
	"strings"
)

// This file splits nginx's configuration into directives, by the rules of its ngx_conf_read_token.

// directive is the words up to a ; or a brace, which is its end. The last of a file has no end.
type directive struct {
	number int
	words  []string
	end    byte
}

func (d directive) is(name string) bool {
	return len(d.words) > 0 && strings.EqualFold(d.words[0], name)
}

// luaToken matches a brace, and the comments and strings in which a brace does not count.
var luaToken = regexp.MustCompile(`(--)?\[=*\[(?s:.*?)(\]=*\]|\z)|--.*|"(\\.|[^"\\\n])*"?|'(\\.|[^'\\\n])*'?|[{}]`)

func (r *reader) directives() ([]directive, error) {
	var all []directive
	var next directive
	for text, number := joinLines(r.lines), 1; text != ""; {
		length := 1
		switch text[0] {
		case ' ', '\t', '\n':
		case '#':
			length = strings.IndexByte(text, '\n')
		case ';', '{', '}':
			if next.end = text[0]; next.end == '{' && len(next.words) > 0 && strings.HasSuffix(next.words[0], "_by_lua_block") {
				length += luaLength(text[1:])
			}
			if all, next = append(all, next), (directive{}); len(all) > maxLines {
				return nil, r.source.Errorf(number, "more directives than the limit of %d", maxLines)
			}
		default:
			if next.words == nil {
				next.number = number
			}
			var word string
			if word, length = firstWord(text); length == 0 {
				return nil, r.source.Errorf(number, "a quote opens here and is never closed")
			}
			next.words = append(next.words, word)
		}
		number, text = number+strings.Count(text[:length], "\n"), text[length:]
	}
	return append(all, next), nil
}

// firstWord returns the word that text starts with, and its length there, which is 0 if a quote is left open.
func firstWord(text string) (word string, length int) {
	quoted := text[0] == '"' || text[0] == '\''
	for at := 0; at < len(text); at++ {
		switch b := text[at]; {
		case b == '\\' && at+1 < len(text) && text[at+1] != '\n':
			at++
		case at == 0, b == '{' && text[at-1] == '$': // ${name}
		case quoted && b == text[0]:
			return text[1:at], at + 1
		case !quoted && (b == ' ' || b == '\t' || b == '\n' || b == ';' || b == '{'):
			return text[:at], at
		}
	}
	return "", 0
}

// luaLength returns the length of the Lua code that text starts with, up to the brace that ends its block.
func luaLength(text string) int {
	for at, depth := 0, 0; ; {
		token := luaToken.FindStringIndex(text[at:])
		if token == nil {
			return len(text)
		}
		switch text[at+token[0]] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return at + token[0]
			}
		}
		at += token[1]
	}
}
