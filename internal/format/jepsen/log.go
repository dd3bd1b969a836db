package jepsen

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"example.com/dsx/internal/input"
)

// This file reads Jepsen's text: PROCESS TYPE F VALUE and perhaps an error, alone on a line or as a log's message.

const logShape = `PROCESS TYPE F VALUE, such as "0 :invoke :write 1"`

// logReader remembers what decides whether a line that is no entry is a fault.
type logReader struct {
	*Reader
	isLog   bool // lines have a logger's prefix, so anything may stand between entries
	mayWrap bool // the last entry ended in free text, which may run over several lines
}

func (r *Reader) readLog() error {
	log := logReader{Reader: r}
	for line, err := range r.file.Lines(maxEntryMiB) {
		r.entry = Entry{Line: line.Number}
		switch text := trimLine(line.Bytes); {
		case len(text) == 0:
		case IsComment(text):
			err = log.checkComment(text)
		case line.Number < r.start.Line:
			r.Counts.OtherLines++
		default:
			err = log.readLine(text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkComment counts an entry that is commented out. A semicolon may instead be a spreadsheet's empty first cell.
func (l *logReader) checkComment(comment []byte) error {
	if !holdsTextEntry(bytes.TrimLeft(comment, ";#/")) {
		return nil
	}
	if comment[0] == ';' {
		return l.hiddenEntry(comment, l.entry.Line)
	}
	l.Counts.CommentedOut++
	return nil
}

func (l *logReader) readLine(text []byte) error {
	if isEntry(text, !l.isLog) {
		return l.readEntry(text, nil)
	}
	message, time, fromJepsen, err := l.message(text)
	l.isLog = l.isLog || fromJepsen || isJSONLogLine(text) || logLine.Match(text)
	switch {
	case err != nil:
		return err
	case fromJepsen && isEntry(message, true):
		return l.readEntry(message, time)
	case fromJepsen && (len(message) == 0 || message[0] == ':'), holdsTextEntry(message):
		return l.file.Errorf(l.entry.Line, "%s looks like a damaged entry; make it %s, after jepsen.util or jepsen.print in a log, or start the line with #",
			input.Quote(message), logShape)
	case !l.isLog && !l.mayWrap:
		return l.file.Errorf(l.entry.Line, "%s is not %s", input.Quote(text), logShape)
	case l.ops > 0 && bytes.Contains(text, []byte("jepsen.core")) && bytes.Contains(text, []byte("Running test")):
		return l.file.Errorf(l.entry.Line, "a second test starts here, on a fresh system; give each test a file of its own")
	}
	l.Counts.OtherLines++
	return nil
}

// isJSONLogLine recognises the log that Jepsen writes under --logging-json.
func isJSONLogLine(line []byte) bool {
	return line[0] == '{' && bytes.Contains(line, []byte(`"logger_name"`))
}

// entryLoggers are those through which Jepsen reports operations.
var entryLoggers = []string{"jepsen.util", "jepsen.print"}

// message takes a line of a log apart. If it is not from one of entryLoggers, the message may include the prefix.
func (l *logReader) message(line []byte) (message, time []byte, fromJepsen bool, err error) {
	if isJSONLogLine(line) {
		var event struct {
			Message string `json:"message"`
			Logger  string `json:"logger_name"`
			Time    string `json:"@timestamp"`
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, nil, false, l.file.Errorf(l.entry.Line, "the line is not JSON: %w", err)
		}
		fromJepsen = strings.HasPrefix(event.Logger, entryLoggers[0]) || strings.HasPrefix(event.Logger, entryLoggers[1])
		return []byte(event.Message), timeIn([]byte(event.Time)), fromJepsen, nil
	}
	for _, logger := range entryLoggers {
		// A message that merely names the logger does not make what precedes it a prefix.
		if prefix, after, found := bytes.Cut(line, []byte(logger)); found && !holdsTextEntry(prefix) {
			return afterLogger(after), timeIn(prefix), true, nil
		}
	}
	return line, nil, false, nil
}

// afterLogger drops the colon or the dash between a logger's name and its message.
func afterLogger(text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte{':'})
	for len(text) > 0 && (isSpace(text[0]) || text[0] == '-') {
		text = text[1:]
	}
	return text
}

var inTimestamp = func() (in [256]bool) {
	for _, b := range "0123456789-/:.,+TZ " {
		in[b] = true
	}
	return in
}()

// timeIn returns the time of day in the prefix of a log's line, with its date and zone, or nil.
func timeIn(prefix []byte) []byte {
	start := bytes.IndexByte(prefix, ':')
	if start < 1 || !input.IsDigit(prefix[start-1]) {
		return nil
	}
	end := start
	for start > 0 && inTimestamp[prefix[start-1]] {
		start--
	}
	for end < len(prefix) && inTimestamp[prefix[end]] {
		end++
	}
	for !input.IsDigit(prefix[start]) {
		start++
	}
	for !input.IsDigit(prefix[end-1]) && prefix[end-1] != 'Z' {
		end--
	}
	return prefix[start:end]
}

func isSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }

// cutWord splits off the first word, and says whether a tab followed it.
func cutWord(text []byte) (word, rest []byte, tab bool) {
	end := 0
	for end < len(text) && !isSpace(text[end]) {
		end++
	}
	next := end
	for ; next < len(text) && isSpace(text[next]); next++ {
		tab = tab || text[next] == '\t'
	}
	return text[:end], text[next:], tab
}

func isProcess(word []byte) bool {
	return len(word) > 0 && input.AllDigits(word) || string(word) == ":nemesis"
}

func isType(word []byte) bool {
	_, known := typeNamed(BareName(word))
	return known
}

// isEntry reports whether text is meant as an entry. Where one is likely, half of the signs are enough.
func isEntry(text []byte, likely bool) bool {
	process, rest, tab := cutWord(text)
	numbered := isProcess(process)
	if !numbered && !tab {
		return false
	}
	kind, _, _ := cutWord(rest)
	// A log's level may follow its date and a tab, and INFO is then no type.
	if isType(kind) && (numbered || string(kind) != "INFO") {
		return true
	}
	return likely && numbered && (tab || len(kind) == 0 || kind[0] == ':')
}

// holdsTextEntry reports whether text has what is left of an entry: a keyword for its f, after a type or
// after a leading process and one word. It stops at a map, since Jepsen prints whole operations in its analysis.
func holdsTextEntry(text []byte) bool {
	if !bytes.Contains(text, []byte(" :")) && !bytes.Contains(text, []byte("\t:")) {
		return false
	}
	var process, kind []byte
	for count := 0; len(text) > 0; count++ {
		word, rest, _ := cutWord(text)
		switch {
		case len(word) == 0:
		case word[0] == ':' && (count == 2 && isProcess(process) || endsInType(kind) && string(process) != ":type"):
			return true
		case bytes.Contains(word, []byte("{:")):
			return false
		default:
			process, kind = kind, word
		}
		text = rest
	}
	return false
}

// endsInType accepts :ok and 0:ok, but not the start of a collection such as [:ok.
func endsInType(word []byte) bool {
	colon := bytes.LastIndexByte(word, ':')
	return colon >= 0 && isType(word[colon:]) && !bytes.ContainsAny(word, "[({")
}

func (l *logReader) readEntry(text, time []byte) error {
	e := &l.entry
	process, rest, _ := cutWord(text)
	kind, rest, _ := cutWord(rest)
	f, rest, tab := cutWord(rest)
	if isNemesis(process) {
		l.Counts.Nemesis++
		return l.checkFreeText(rest, true)
	}
	if len(rest) == 0 {
		return l.file.Errorf(e.Line, "%s is not %s", input.Quote(text), logShape)
	}
	length, err := l.syntax.Length(rest)
	if err != nil {
		return l.syntaxError(err, rest, e.Line)
	}
	e.F, e.Value = f, rest[:length]
	after := bytes.TrimLeft(rest[length:], " ")
	if tab && len(after) > 0 && after[0] != '\t' && !IsComment(after) {
		return l.file.Errorf(e.Line, "%s is not one value; a tab goes between the value and an error", input.Quote(rest))
	}
	if err := l.checkFreeText(after, len(after) > 0); err != nil {
		return err
	}
	if err := l.identify(process, kind); err != nil {
		return err
	}
	return l.pair(timeField{name: "timestamp", text: time})
}

var wholeEntry = regexp.MustCompile(`(\d|:nemesis)\s+:(invoke|ok|fail|info)\s+:\w`)

// checkFreeText refuses an entry within the text that ends another, where a line end was lost.
func (l *logReader) checkFreeText(text []byte, mayWrap bool) error {
	if l.mayWrap = mayWrap; holdsTextEntry(text) && wholeEntry.Match(text) {
		return l.file.Errorf(l.entry.Line, "the line holds a second entry in %s; give each a line of its own", input.Quote(text))
	}
	return nil
}
