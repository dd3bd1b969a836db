package trace

import (
	"bytes"
	"cmp"
	"context"

	"example.com/dsx/internal/input"
)

const example = `"A: local send(m1) recv(m2)"`

var keywords = []struct {
	word []byte
	kind Kind
}{{[]byte("local"), Local}, {[]byte("send"), Send}, {[]byte("recv"), Receive}, {[]byte("receive"), Receive}}

// Read reads a trace. A process that is named again continues.
func Read(ctx context.Context, file *input.Reader) (*Trace, error) {
	r := reader{Builder: NewBuilder(file.Source)}
	for line, err := range file.Lines(maxLineMiB) {
		if err != nil {
			return nil, err
		}
		text := bytes.TrimPrefix(line.Bytes, []byte("\ufeff")) // cat keeps each file's byte-order mark
		if text = bytes.TrimFunc(input.Statement(text), input.IsSeparator); len(text) == 0 {
			continue
		}
		name, events := cutName(text)
		if len(name) == 0 {
			err = r.addTitle(text, line.Number)
		} else {
			err = r.addLine(ctx, name, events, line.Number)
		}
		if err != nil {
			return nil, err
		}
		if len(events) > 0 {
			file.Found()
		}
	}
	if r.events == 0 {
		return nil, cmp.Or(r.firstTitle, file.Errorf(0, "no events (give a trace, with lines such as %s, or a ShiViz log)", example))
	}
	if err := r.checkIdleProcesses(); err != nil {
		return nil, err
	}
	return r.Build(ctx)
}

type reader struct {
	*Builder
	firstTitle  error // what is wrong with it, should no process follow
	firstLines  []int // by process
	firstActive int   // the process of the first event
}

// cutName splits a line after its process, whose name may hold colons, as in "db:5432: local".
func cutName(line []byte) (name, events []byte) {
	colon := bytes.IndexByte(line, ':')
	if colon < 0 {
		return nil, nil
	}
	word, _ := cutWord(line[colon:])
	colon += bytes.LastIndexByte(word, ':')
	return bytes.TrimFunc(line[:colon], input.IsSeparator), line[colon+1:]
}

func (r *reader) addLine(ctx context.Context, name, events []byte, line int) error {
	process := r.Process(name)
	if process == len(r.firstLines) {
		if r.firstLines = append(r.firstLines, line); eventInName.Match(name) {
			return r.source.Errorf(line, "the name %s holds an event: give each process a line of its own, such as %s", input.Quote(name), example)
		}
	}
	if r.events == 0 {
		r.firstActive = process
	}
	for count := 0; ; count++ {
		if count%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if events = bytes.TrimLeftFunc(events, input.IsSeparator); len(events) == 0 {
			return r.checkSize(line)
		}
		kind, name, rest, ok := cutEvent(events)
		if !ok {
			err := r.source.Errorf(line, "%s is not an event (local, send(NAME) or recv(NAME))", input.Quote(events[:len(events)-len(rest)]))
			return r.mayBeTitle(err)
		}
		label := int32(NoLabel)
		if len(name) > 0 {
			label = r.labels.Number(name)
		}
		if err := r.Add(process, kind, label, line); err != nil {
			return err
		}
		events = rest
	}
}

// cutEvent reads the event that starts text. Even if it is not ok, rest is what follows it.
func cutEvent(text []byte) (kind Kind, name, rest []byte, ok bool) {
	word, rest := cutWord(text)
	kind, ok = keyword(word)
	if inside, opens := bytes.CutPrefix(bytes.TrimLeft(rest, " \t"), []byte("(")); opens {
		end := bytes.IndexAny(inside, "()")
		if end < 0 || inside[end] == '(' {
			_, rest = cutWord(inside)
			return kind, nil, rest, false
		}
		name, rest = bytes.TrimSpace(inside[:end]), inside[end+1:]
	}
	// A comma suggests a list of messages or an addressee, and neither is meant to be a name.
	return kind, name, rest, ok && (kind == Local || len(name) > 0 && bytes.IndexByte(name, ',') < 0)
}

func cutWord(text []byte) (word, rest []byte) {
	end := bytes.IndexFunc(text, func(r rune) bool { return r == '(' || input.IsSeparator(r) })
	if end < 0 {
		end = len(text)
	}
	return text[:end], text[end:]
}

func keyword(word []byte) (Kind, bool) {
	for _, k := range keywords {
		if len(word) == len(k.word) && bytes.EqualFold(word, k.word) {
			return k.kind, true
		}
	}
	return 0, false
}
