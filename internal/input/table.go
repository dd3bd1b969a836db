package input

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"iter"
	"regexp"
	"slices"
	"strings"
)

const (
	// A table's head is its first headRows rows, or fewer if they take headMiB.
	headRows, headMiB = 200, 4
	// maxRowMiB is above any one line. Only quotes make a row longer.
	maxRowMiB = 4
)

// TableFormat says how to read a table. The zero value suits one that people typed or exported.
type TableFormat struct {
	// Separator is the value of --separator. Without it, a first line such as "sep=;" gives it. Failing that it
	// is the first of tab, semicolon, bar and comma that most rows hold outside quotes, or else Spaces.
	Separator Separator
	// Exact keeps each cell as RFC 4180 defines it, with its outer spaces, and knows no comments.
	Exact bool
}

// Row is one record of a table. It has at least one cell that is not empty.
type Row struct {
	Line int    // on which it starts
	Text string // as the file has it
	// Cells have no quotes. Unless the format is Exact, they have no outer space, and a number has no remark after it.
	Cells []string
}

// Cell is the cell at index, or empty if the row is too short.
func (r Row) Cell(index int) string {
	if index >= len(r.Cells) {
		return ""
	}
	return r.Cells[index]
}

func (r Row) lastLine() int { return r.Line + strings.Count(r.Text, "\n") }

// Filled counts the cells up to the last that is not empty.
func (r Row) Filled() int {
	count := len(r.Cells)
	for count > 0 && r.Cells[count-1] == "" {
		count--
	}
	return count
}

// Table splits a file into rows and cells. It passes over blank rows, comment lines, and the code
// fences and horizontal rules of Markdown. Titles and the header are rows like any other.
type Table struct {
	TableFormat
	// Head holds the first rows, from which to tell the titles and the header. Rows yields them again.
	Head []Row
	// Comments counts the comment lines so far, and HeadComments holds the first of them.
	Comments     int
	HeadComments []string

	file    *Reader
	records []Row    // of the head, not yet split
	aligned bool     // by runs of tabs
	cells   []string // of the latest row
	record  strings.Reader
	csv     *csv.Reader // of record
}

// Table reads the rest of the file as a table, of which it reads the head now.
func (r *Reader) Table(format TableFormat) (*Table, error) {
	t := &Table{TableFormat: format, file: r}
	size := 0
	for record, err := range t.unsplit() {
		if err != nil {
			return nil, err
		}
		if named, ok := separatorLine(record.Text); ok && len(t.records) == 0 {
			t.Separator = cmp.Or(t.Separator, named)
			continue
		}
		t.records, size = append(t.records, record), size+len(record.Text)
		if len(t.records) == headRows || size > headMiB<<20 {
			break
		}
	}
	return t, t.SplitAt(cmp.Or(t.Separator, separatorOf(t.records)))
}

// separatorLine reads the line with which a file tells Excel its separator.
func separatorLine(text string) (Separator, bool) {
	name, found := strings.CutPrefix(strings.ToLower(Unquote(text)), "sep=")
	separator, err := ParseSeparator(name)
	return separator, found && err == nil
}

// SplitAt changes the separator, and splits the head again. It is called before Rows.
func (t *Table) SplitAt(separator Separator) error {
	t.Separator, t.Head, t.aligned = separator, nil, false
	t.csv = csv.NewReader(&t.record) // one that has failed may still hold a part of its row
	t.csv.FieldsPerRecord, t.csv.ReuseRecord = -1, true
	for _, row := range t.records {
		if err := t.split(&row); err != nil {
			return err
		}
		if row.Cells = slices.Clone(row.Cells); row.Filled() > 0 {
			t.Head = append(t.Head, row)
		}
	}
	t.aligned = separator == Tab && !t.Exact && alignedByTabs(t.Head)
	for i := 0; t.aligned && i < len(t.Head); i++ {
		t.Head[i].Cells = withoutEmpty(t.Head[i].Cells)
	}
	return nil
}

// Rows yields every row from the first, once. A row's slice of cells is valid until the next. An error ends the sequence.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for _, row := range t.Head {
			if row.Cells = slices.Clone(row.Cells); !yield(row, nil) {
				return
			}
		}
		for row, err := range t.unsplit() {
			if err == nil {
				err = t.split(&row)
			}
			if (err != nil || row.Filled() > 0) && !yield(row, err) || err != nil {
				return
			}
		}
	}
}

const misplacedQuote = `a quote is unclosed or misplaced; quotes go around a whole cell, and "" stands for one inside it`

// unsplit yields the rows that have not been read yet, without their cells. A row goes on while a quote is open.
func (t *Table) unsplit() iter.Seq2[Row, error] {
	done := 0
	if len(t.records) > 0 { // stopping at the end of the head left its last line unconsumed
		done = t.records[len(t.records)-1].lastLine()
	}
	return func(yield func(Row, error) bool) {
		var text []byte
		start, quotes := 0, 0
		for line, err := range t.file.Lines(MaxLineMiB) {
			switch {
			case err != nil:
				yield(Row{}, err)
				return
			case quotes%2 == 1:
				text = append(append(text, '\n'), line.Bytes...)
			case line.Number <= done || t.skips(line.Bytes):
				continue
			default:
				text, start = append(text[:0], line.Bytes...), line.Number
			}
			if len(text) > maxRowMiB<<20 {
				yield(Row{}, t.file.Errorf(start, "a quote is unclosed, or joins the lines from here into a row longer than the limit of %d MiB", maxRowMiB))
				return
			}
			t.file.Found()
			count := bytes.Count(line.Bytes, []byte{'"'})
			if count%2 == 0 || quotes%2 == 1 || openingQuote.Match(line.Bytes) {
				quotes += count
			}
			if quotes%2 == 0 && !yield(Row{Line: start, Text: string(text)}, nil) {
				return
			}
		}
		if quotes%2 == 1 {
			yield(Row{}, t.file.Errorf(start, misplacedQuote))
		}
	}
}

var (
	// openingQuote matches a quote where a cell could start, which the one in 27" screen is not.
	openingQuote = regexp.MustCompile(`(^|[\s,;|])"`)
	// hashCell matches a cell that only looks like a comment: the heading #, or a spreadsheet's error.
	hashCell = regexp.MustCompile(`^#([,;\t]|N/A|(DIV/0|VALUE|REF|NUM|NULL)!|NAME\?)`)
	// horizontalRule matches the line under a header in Markdown, or in the output of a database's client.
	horizontalRule = regexp.MustCompile(`^[+|:\s]*(---|===)[-=+|:\s]*$`)
)

// skips reports whether a line is no row, and counts it if it is a comment.
func (t *Table) skips(line []byte) bool {
	if t.Exact {
		return len(line) == 0
	}
	switch line = bytes.TrimSpace(line); {
	case len(line) > 0 && IsDigit(line[0]):
		return false
	case len(bytes.Trim(line, ",; \t")) == 0:
		return true
	case OpensComment(line) && !hashCell.Match(line), bytes.HasPrefix(line, []byte("```")):
		if t.Comments++; t.Comments <= headRows {
			t.HeadComments = append(t.HeadComments, string(line[:min(len(line), 1<<10)]))
		}
		return true
	}
	return strings.IndexByte("-=+|:", line[0]) >= 0 && !IsDigit(line[len(line)-1]) && horizontalRule.Match(line)
}

// split fills in a row's cells.
func (t *Table) split(row *Row) (err error) {
	text, remarks := row.Text, !t.Exact && mayHoldRemark(row.Text)
	switch {
	case t.Exact:
	case t.Separator == Spaces, t.Separator == NoSeparator:
		if remarks {
			text = withoutRemark(text)
		}
		text = strings.ReplaceAll(text, "\t", " ")
	case t.Separator == Bar:
		text = strings.TrimPrefix(strings.TrimSpace(text), "|")
	}
	if row.Cells, err = t.cellsOf(text); err != nil {
		return t.file.Errorf(row.Line, misplacedQuote)
	}
	for i := 0; !t.Exact && i < len(row.Cells); i++ {
		if row.Cells[i] = strings.TrimSpace(row.Cells[i]); remarks && startsLikeNumber(row.Cells[i]) {
			row.Cells[i] = withoutRemark(row.Cells[i])
		}
	}
	if t.aligned || t.Separator == Spaces {
		row.Cells = withoutEmpty(row.Cells)
	}
	return nil
}

// cellsOf leaves only quotes to package csv, which copies each row twice.
func (t *Table) cellsOf(text string) ([]string, error) {
	if strings.IndexByte(text, '"') < 0 {
		t.cells = slices.AppendSeq(t.cells[:0], strings.SplitSeq(text, string(t.Separator)))
		return t.cells, nil
	}
	t.record.Reset(text)
	t.csv.Comma, t.csv.TrimLeadingSpace = rune(t.Separator), !t.Exact && t.Separator != Tab
	// A title may quote a word. Over several lines, lazy quotes would let two stray ones merge the rows between them into one cell.
	t.csv.LazyQuotes = !t.Exact && !strings.Contains(text, "\n")
	return t.csv.Read()
}

func mayHoldRemark(text string) bool {
	return strings.IndexByte(text, '#') >= 0 || strings.Contains(text, "//")
}

// withoutRemark drops a comment that follows some text.
func withoutRemark(text string) string {
	return cmp.Or(string(Statement([]byte(text))), text)
}
