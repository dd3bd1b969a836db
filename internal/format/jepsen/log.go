package history

import (
	"bytes"
	"encoding/json"

	"example.com/dsx/internal/input"
)

// This file reads Jepsen's text: PROCESS TYPE F VALUE and perhaps an error, alone on a line or as a log's message.

const logShape = `PROCESS TYPE F VALUE, such as "0 :invoke :write 1"`

// logReader remembers what decides whether a line that is no operation is a fault.
type logReader struct {
	*recorder
	isLog   bool // lines have a logger's prefix, so anything may stand between operations
	mayWrap bool // the last entry ended in free text, which may run over several lines
}

func (r *recorder) readLog() error {
	log := logReader{recorder: r}
	for line, err := range r.window.Lines(maxEntryMiB) {
		if content := bytes.TrimSpace(line.Bytes); len(content) > 0 && !isComment(content) {
			err = log.read(content, line.Number)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *logReader) read(text []byte, line int) error {
	if isEntry(text, !l.isLog) {
		return l.readEntry(text, line)
	}
	message, fromJepsen := loggedMessage(text)
	if isJSONLogLine(text) {
		var event struct{ Message string }
		if err := json.Unmarshal(text, &event); err != nil {
			return l.source.Errorf(line, "the line is not JSON: %w", err)
		}
		message, l.isLog = []byte(event.Message), true
	}
	l.isLog = l.isLog || fromJepsen || logLine.Match(text)
	switch {
	case fromJepsen && isEntry(message, true):
		return l.readEntry(message, line)
	case !l.isLog && !l.mayWrap:
		return l.source.Errorf(line, "%s is not %s", input.Quote(text), logShape)
	case len(l.file.Lines) > 0 && bytes.Contains(text, []byte("jepsen.core")) && bytes.Contains(text, []byte("Running test")):
		return l.source.Errorf(line, "a second test starts here, on a fresh system; give each test a file of its own")
	}
	l.file.Counts.OtherLines++
	return nil
}

// isJSONLogLine recognises the log that Jepsen writes under --logging-json.
func isJSONLogLine(line []byte) bool {
	return line[0] == '{' && bytes.Contains(line, []byte(`"logger_name"`))
}

// loggedMessage returns what follows the name of a logger that reports operations.
func loggedMessage(line []byte) (message []byte, found bool) {
	for _, logger := range []string{"jepsen.util", "jepsen.print"} {
		if _, after, found := bytes.Cut(line, []byte(logger)); found {
			return bytes.TrimLeft(bytes.TrimPrefix(after, []byte{':'}), " \t-"), true
		}
	}
	return nil, false
}

// cutWord splits off the first word, and says whether a tab followed it.
func cutWord(text []byte) (word, rest []byte, tab bool) {
	end := 0
	for end < len(text) && classes[text[end]]&space == 0 {
		end++
	}
	next := end
	for ; next < len(text) && classes[text[next]]&space != 0; next++ {
		tab = tab || text[next] == '\t'
	}
	return text[:end], text[next:], tab
}

// isEntry reports whether text is meant as an entry. Where one is likely, half of the signs are enough.
func isEntry(text []byte, likely bool) bool {
	process, rest, tab := cutWord(text)
	numbered := len(process) > 0 && input.AllDigits(process) || string(process) == ":nemesis"
	if !numbered && !tab {
		return false
	}
	kind, _, _ := cutWord(rest)
	if _, _, known := typeNamed(bareName(kind)); known {
		return true
	}
	return likely && numbered && (tab || len(kind) == 0 || kind[0] == ':')
}

func (l *logReader) readEntry(text []byte, line int) error {
	var e entry
	rest, tab := text, false
	for _, f := range []field{processField, typeField, fField} {
		e[f], rest, tab = cutWord(rest)
	}
	if l.mayWrap = true; isNemesis(e[processField]) {
		return l.record(&e, line)
	}
	if len(rest) == 0 {
		return l.source.Errorf(line, "%s is not %s", input.Quote(text), logShape)
	}
	s := scanner{text: rest}
	if s.skip(0); s.err != nil {
		return l.syntaxError(&s, line)
	}
	e[valueField] = rest[:s.at]
	after := bytes.TrimLeft(rest[s.at:], " ")
	if tab && len(after) > 0 && after[0] != '\t' && !isComment(after) {
		return l.source.Errorf(line, "%s is not one value; a tab goes between the value and an error", input.Quote(rest))
	}
	l.mayWrap = len(after) > 0
	return l.record(&e, line)
}
