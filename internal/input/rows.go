package input

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// This file splits a table into rows and cells.

// tableText is the rest of a Stream, as an io.Reader, with its comment lines blank and its accents composed:
// an accent is one character with its letter on most systems, and a second one on macOS.
type tableText struct {
	stream   *Reader
	unread   []byte
	comments int
}

func (t *tableText) next() ([]byte, error) {
	var lines []byte
	for line, err := range t.stream.Lines(MaxLineMiB) {
		if err != nil {
			return nil, err
		}
		if len(lines) > chunkBytes {
			break
		}
		t.stream.Found()
		lines = append(append(lines, line.Bytes...), '\n')
	}
	if lines == nil {
		return nil, io.EOF
	}
	lines = norm.NFC.Bytes(lines)
	t.comments += blankComments(lines)
	return lines, nil
}

// top returns enough of the first lines to work out the layout. Read returns them again.
func (t *tableText) top() ([]byte, error) {
	const (
		enoughLines = 4 * sampleRows // a quoted cell may span several
		mostBytes   = 16 << 20
	)
	for filled := 0; filled < enoughLines && len(t.unread) < mostBytes; {
		lines, err := t.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(lines) {
			filled += min(len(bytes.Trim(line, " \t\n,;")), 1)
		}
		t.unread = append(t.unread, lines...)
	}
	return t.unread, nil
}

func (t *tableText) Read(p []byte) (n int, err error) {
	if len(t.unread) == 0 {
		t.unread, err = t.next()
	}
	n = copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, err
}

// hashCell matches a cell that only looks like a comment: the heading #, or a spreadsheet's error.
var hashCell = regexp.MustCompile(`^#([,;\t]|N/A|(DIV/0|VALUE|REF|NUM|NULL)!|NAME\?)`)

// blankComments overwrites comment lines with spaces, which keeps the line
// numbers, and counts them. A code fence copied along with a table is one too.
func blankComments(text []byte) (count int) {
	for line := range bytes.Lines(text) {
		content := bytes.TrimSpace(line)
		if isComment := OpensComment(content) && !hashCell.Match(content) || bytes.HasPrefix(content, []byte("```")); !isComment {
			continue
		}
		count++
		for i := range content {
			content[i] = ' '
		}
	}
	return count
}

type row struct {
	line  int
	cells []string // reused for the next row
	text  string   // the whole line, if spaces separate the cells
}

// rows yields the rows that are not blank, with their cells trimmed.
func (s Source) rows(text io.Reader, separator rune, query ColumnQuery) iter.Seq2[row, error] {
	if separator == spaceSeparator {
		return query.spacedRows(text)
	}
	return func(yield func(row, error) bool) {
		// Quoting is strict: a lazy reader lets an unclosed quote swallow the rows after it.
		bounded := &rowBound{text: text}
		reader := csv.NewReader(bounded)
		reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
		reader.TrimLeadingSpace = separator != '\t'
		for {
			bounded.read = 0
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if parse, ok := errors.AsType[*csv.ParseError](err); ok {
				yield(row{}, s.Errorf(parse.StartLine, `a quote is unclosed or misplaced; quotes go around a whole cell, and "" stands for one inside it`))
				return
			}
			if err != nil {
				yield(row{}, err)
				return
			}
			line, _ := reader.FieldPos(0)
			if bounded.read > maxRowBytes {
				yield(row{}, s.Errorf(line, "quotes join the lines from here into a row longer than the limit of %d MiB", maxRowBytes>>20))
				return
			}
			for i, cell := range cells {
				cells[i] = withoutComment(strings.TrimSpace(cell))
			}
			if filled(cells) > 0 && !yield(row{line: line, cells: cells}, nil) {
				return
			}
		}
	}
}

// maxRowBytes is above any one line, even with its accents composed. Only quotes make a row longer.
const maxRowBytes = 4 * MaxLineMiB << 20

// rowBound ends the text within a row that is too long, since a csv.Reader would hold all of it, and tens of bytes for each cell.
type rowBound struct {
	text io.Reader
	read int // for this row, less the line ends, which may be those of empty lines before it
}

func (b *rowBound) Read(p []byte) (int, error) {
	if b.read > maxRowBytes {
		return 0, io.EOF
	}
	n, err := b.text.Read(p)
	b.read += n - bytes.Count(p[:n], []byte{'\n'})
	return n, err
}

// withoutComment drops a remark that follows a value.
func withoutComment(cell string) string {
	if (strings.Contains(cell, "#") || strings.Contains(cell, "//")) && startsLikeNumber(cell) {
		return string(Statement([]byte(cell)))
	}
	return cell
}

// filled counts the cells up to the last that is not empty.
func filled(cells []string) int {
	count := len(cells)
	for count > 0 && cells[count-1] == "" {
		count--
	}
	return count
}
