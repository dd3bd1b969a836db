package history

import (
	"bytes"
	"regexp"
	"sync"

	"example.com/dsx/internal/input"
)

var (
	// opensEntry matches the start of EDN or JSON, up to the character that tells them apart.
	opensEntry = regexp.MustCompile(`^(?:[\[(](?:\s|(?:;|//|# ).*\n)*)?(?:#_\s*)?(?:#[\pL][\w./$-]*\s*)?\{(?:[\s,]|;.*\n)*(.?)`)
	// logLine matches a line of Jepsen's log, whether or not it holds an operation.
	logLine = regexp.MustCompile(`\b(INFO|WARN|ERROR|DEBUG)\b.*\bjepsen\.\w|^(\d+|:nemesis)\s+:\w`)
	// typedLine matches what is meant as operations, however badly, and so is no title.
	typedLine = regexp.MustCompile(`(?i)^(\pL{1,2}\d*|\d)\s*:|(^|:)\s*\pL+\(|(^|:)\s*(r|w|read|write|cas|get|put|append|lock|acquire)\s*[(\[]|:\s*[rw]\s`)
	// typedRow matches a process and an operation in the cells of a spreadsheet.
	typedRow = regexp.MustCompile(`^[,"]*[\pL\pN_. -]+:?"?[,;\t]+"?\pL+\(`)
	// textEntry matches a line of history.txt, whatever has become of its process and its separators.
	textEntry = regexp.MustCompile(`(^|[\s,;"]):(invoke|ok|fail|info)\W+:\w`)
	// brokenEntry matches what is left of an entry that has lost its opening brace.
	brokenEntry = regexp.MustCompile(`(:process\s)|"process"\s*:`)
)

// detect finds the first line that belongs to one of the formats. It returns
// where that line starts, and how many lines above it are neither blank nor comments.
func detect(head []byte) (format Format, start, titles int) {
	const examined = 4096 // bytes of a line
	// What a console prints before Jepsen starts can look like anything.
	holdsLog := sync.OnceValue(func() bool { return bytes.Contains(head, []byte("\t:invoke\t")) })
	for line := range bytes.Lines(head) {
		content := bytes.TrimSpace(line[:min(len(line), examined)])
		if len(content) > 0 && !isComment(content) {
			format = formatOf(content, bytes.TrimSpace(head[start:min(len(head), start+examined)]))
			if format != "" && (format != Typed || !holdsLog()) {
				return format, start, titles
			}
			if titles++; titles > input.MaxTitles && !holdsLog() {
				break
			}
		}
		start += len(line)
	}
	return Typed, 0, 0 // whose reader says what is wrong with the first line
}

// formatOf gives the format that a line opens, if any. ahead is the line and what follows it.
func formatOf(line, ahead []byte) Format {
	if match := opensEntry.FindSubmatch(ahead); match != nil {
		switch {
		case isJSONLogLine(line):
			return Log
		case string(match[1]) == `"`, string(match[1]) == "'":
			return JSON
		}
		return EDN
	}
	if bare := string(bytes.Join(bytes.Fields(line), nil)); bare == "[" || bare == "(" || bare == "[]" || bare == "()" {
		return EDN
	}
	switch match := brokenEntry.FindSubmatch(line); {
	case logLine.Match(line):
		return Log
	case match != nil && match[1] != nil:
		return EDN
	case match != nil:
		return JSON
	case textEntry.Match(line):
		return Log
	case typedLine.Match(input.Statement(line)), typedRow.Match(line):
		return Typed
	}
	return ""
}

var taggedMap = regexp.MustCompile(`^#(_|[\pL][\w./$-]*\s*\{)`)

// isComment reports whether text, which is not empty, opens with a comment or a code fence.
func isComment(text []byte) bool {
	switch text[0] {
	case ';':
		return true
	case '#':
		return !bytes.HasPrefix(text, []byte("#jepsen.")) && !taggedMap.Match(text)
	}
	return bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("```"))
}
