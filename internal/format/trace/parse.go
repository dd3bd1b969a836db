package trace

import (
	"bytes"
	"context"

	"example.com/dsx/internal/input"
)

const example = `"A: local send(m1) recv(m2)"`

var keywords = []struct {
	word []byte
	kind Kind
}{{[]byte("local"), Local}, {[]byte("send"), Send}, {[]byte("recv"), Receive}, {[]byte("receive"), Receive}}

// Read reads a trace from a window on source. A process that is named again continues.
func Read(ctx context.Context, source input.Source, window *input.Reader) (*Trace, error) {
	b := NewBuilder(source)
	var title error // what is wrong with the first title, should no process follow
	for next, err := range window.Lines(maxLineMiB) {
		if err != nil {
			return nil, err
		}
		number, line := next.Number, bytes.TrimFunc(input.Statement(next.Bytes), input.IsSeparator)
		if len(line) == 0 {
			continue
		}
		name, events := cutName(line)
		if len(name) == 0 {
			err := source.Errorf(number, "%s is not a process and its events, such as %s", input.Quote(line), example)
			if b.processes.Len() > 0 || mentionsEvent(line) {
				return nil, err
			}
			if b.trace.Titles++; title == nil {
				title = err
			} else if b.trace.Titles > input.MaxTitles {
				return nil, title
			}
			continue
		}
		if len(events) > 0 {
			window.Found()
		}
		if err := b.addLine(ctx, b.Process(name), events, number); err != nil {
			return nil, err
		}
	}
	switch {
	case b.events > 0:
		return b.Build(ctx)
	case title != nil:
		return nil, title
	}
	return nil, source.Errorf(0, "no events (give a trace, with lines such as %s, or a ShiViz log)", example)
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

func (b *Builder) addLine(ctx context.Context, process int, events []byte, line int) error {
	for count := 0; ; count++ {
		if count%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if events = bytes.TrimLeftFunc(events, input.IsSeparator); len(events) == 0 {
			return b.checkSize(line)
		}
		kind, name, rest, ok := cutEvent(events)
		if !ok {
			return b.source.Errorf(line, "%s is not an event (local, send(NAME) or recv(NAME))", input.Quote(events[:len(events)-len(rest)]))
		}
		label := int32(NoLabel)
		if len(name) > 0 {
			label = b.labels.Number(name)
		}
		if err := b.Add(process, kind, label, line); err != nil {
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

// mentionsEvent tells a process whose colon was forgotten from a title.
func mentionsEvent(line []byte) bool {
	for field := range bytes.FieldsFuncSeq(line, input.IsSeparator) {
		word, rest := cutWord(field)
		if kind, ok := keyword(word); ok && (kind == Local || len(rest) > 0) {
			return true
		}
	}
	return false
}
