package report

import (
	"bufio"
	"errors"
	"strings"
)

// Tests are a report as graded tests, which is all that JUnit and Gradescope hold.
type Tests struct {
	Overview []Block
	Suites   []Suite
}

// A Suite is a group of tests. Its name is unique in the report, and each test's name in the suite.
type Suite struct {
	Name  string
	Score float64 // from 0 to 1
	Tests []Test
}

// A Test is one graded claim.
type Test struct {
	Name string
	// Failure is the kind of failure, such as "wrong", and Message says it in one line. A pass has neither.
	Failure, Message string
	// Aborted says that the test failed before there was an answer to judge.
	Aborted bool
	// Worth is the test's share of a full score, and Earned the share that it gained.
	Worth, Earned float64
	Blocks        []Block
}

// The formats for a report that has Tests.
var (
	JUnit      = Format{Name: "junit", OnlyTests: true, extensions: []string{".xml"}, write: writeJUnit}
	Gradescope = Format{Name: "gradescope", OnlyTests: true, write: writeGradescope}
)

// asText lays out blocks as a terminal without colour shows them, so no control character is left but newlines.
func (r *Report) asText(blocks []Block) (string, error) {
	var out strings.Builder
	page := &terminal{w: bufio.NewWriterSize(&out, 256)}
	var err error
	for _, block := range blocks {
		err = errors.Join(err, r.layOutBlock(page, "", block))
	}
	err = errors.Join(err, page.w.Flush())
	return strings.TrimRight(out.String(), "\n"), err
}
