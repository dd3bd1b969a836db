package grade

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/text"
)

// shownSteps is the most steps of a case that a terminal shows without --details.
const shownSteps = 60

const diagramTitle = "The case as a diagram"

// explained returns the marks that have something to show, with those that met the same problem together.
func explained(marks []Mark) [][]Mark {
	var groups [][]Mark
	for _, mark := range marks {
		hasStory := len(mark.Case) > 0 || len(mark.Nodes) > 0 || mark.Diagram != nil
		if mark.Outcome == Passed && !hasStory || mark.Outcome == NotAttempted {
			continue
		}
		at := slices.IndexFunc(groups, func(group []Mark) bool { return mark.Problem != "" && group[0].Problem == mark.Problem })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], mark)
	}
	return groups
}

// headline is such as "ring: one node (wrong)".
func (m Mark) headline() string { return fmt.Sprintf("%s: %s (%s)", m.Exercise, m.Check, m.Outcome) }

// explain tells the mark's story and then its failure, if it has one, which so many other checks share.
func (m Mark) explain(figureName string, others int) (blocks []report.Block) {
	if len(m.Case) > 0 {
		blocks = append(blocks, caseListing(m.Case))
	}
	if len(m.Nodes) > 0 {
		var lines []string
		for _, node := range m.Nodes {
			lines = append(lines, hanging("", node)...)
		}
		blocks = append(blocks, &report.Listing{Title: "Each node at the end", Lines: lines})
	}
	if m.Diagram != nil {
		blocks = append(blocks, &report.Figure{
			Name: figureName, Title: diagramTitle, Picture: m.Diagram, InTerminal: true,
			Caption: "Each lane is a node and each arrow a message.",
		})
	}
	if m.Outcome == Passed {
		return blocks
	}
	blocks = append(blocks, m.whatWentWrong(others))
	if m.Log != "" {
		blocks = append(blocks, &report.Listing{Title: "The end of its standard error", Lines: strings.Split(m.Log, "\n")})
	}
	if m.Replay != "" {
		blocks = append(blocks, &report.Listing{Title: "To replay this check", Lines: []string{m.Replay}})
	}
	return blocks
}

func (m Mark) whatWentWrong(others int) *report.Listing {
	listing := &report.Listing{Title: "What went wrong"}
	if others > 0 {
		listing.Title += ", here and in " + report.Plural(others, "other check")
	}
	fields := [][2]string{{"problem", m.Problem}, {"expected", m.Expected}, {"received", m.Received}, {"hint", m.Hint}}
	if m.Safety {
		fields = append(fields, [2]string{"safety", "This must never happen, so it halves the score of " + m.Exercise + "."})
	}
	for _, field := range fields {
		if field[1] != "" {
			listing.Lines = append(listing.Lines, hanging(text.Pad(field[0], len("expected  ")), field[1])...)
		}
	}
	return listing
}

// caseListing numbers a case's steps. Its brief form leaves out the middle of a long one.
func caseListing(steps []string) *report.Listing {
	const half = shownSteps / 2
	width := len(fmt.Sprint(len(steps)))
	listing, starts := &report.Listing{Title: "The case"}, make([]int, len(steps)) // each step's first line
	for i, step := range steps {
		starts[i] = len(listing.Lines)
		listing.Lines = append(listing.Lines, hanging(fmt.Sprintf("%*d  ", width, i+1), step)...)
	}
	if len(steps) > shownSteps {
		listing.Middle = &report.Middle{From: starts[half], To: starts[len(steps)-half], Title: report.Plural(len(steps)-shownSteps, "more step")}
	}
	return listing
}

// hanging wraps a sentence to the page, to the right of its label.
func hanging(label, sentence string) []string {
	const longest, margin = 1000, 2
	lines := text.Wrap(text.Printable(text.Shorten(sentence, longest)), report.PageWidth-margin-len(label), text.Columns)
	for i := range lines {
		lines[i], label = label+lines[i], strings.Repeat(" ", len(label))
	}
	return lines
}

var notInKey = regexp.MustCompile(`[^a-z0-9]+`)

// snakeCase makes a name fit for a column's key or part of a file's name.
func snakeCase(name string) string {
	const longest = 60
	key := notInKey.ReplaceAllString(strings.ToLower(name), "_")
	return strings.Trim(key[:min(len(key), longest)], "_")
}
