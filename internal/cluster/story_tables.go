package cluster

import (
	"cmp"
	"slices"
	"strings"

	"example.com/dsx/internal/format/scenario"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
)

// bugMark stands before the number of the step at which the bug acts.
const bugMark = "*"

// fitsTerminal says that each step is one event, so that the diagram's text form follows the table.
func (s *Story) fitsTerminal() bool {
	return !s.Abridged && len(s.Diagram.Events) <= diagram.MaxColumns
}

func (s *Story) stepsTable(title string) *report.Table {
	var columns report.Columns[StepResult]
	columns.Add("step", "step", func(result StepResult) report.Cell {
		switch {
		case !result.Step.Verb.Acts():
			return report.Null().ShownAs(" ")
		case s.Bug != nil && s.Bug.Step == result.Number:
			return report.Int(result.Number).ShownAs(bugMark + report.Count(result.Number))
		}
		return report.Int(result.Number)
	})
	columns.Add("line", "", func(result StepResult) report.Cell { return report.Int(result.Step.Line) }).
		NullUnless(func(result StepResult) bool { return result.Step.Line > 0 })
	columns.Add("action", "action", func(result StepResult) report.Cell {
		if result.Step.Verb == scenario.Note {
			return report.Text(string(scenario.Note))
		}
		return report.Text(result.Step.String())
	})
	columns.Add("applied", "", func(result StepResult) report.Cell { return report.Bool(!result.Skipped) })
	columns.Add("outcome", "what happens", func(result StepResult) report.Cell { return report.Text(result.Text) })
	if s.Bug != nil {
		title += "; " + bugMark + " marks the step at which the bug first acts"
	}
	table := &report.Table{Name: "steps", Title: title, Data: columns.Rows(s.Results), Total: int64(len(s.Results))}
	if s.Violation != nil { // the failing step is the last
		table.ShowLast()
	}
	return table
}

func (s *Story) nodesTable(boxNotation string) *report.Table {
	var columns report.Columns[int]
	columns.Add("node", "node", func(node int) report.Cell { return report.Text(s.Names[node]) })
	columns.Add("role", "role", func(node int) report.Cell {
		state := s.Final[node]
		role := state.Role
		if !s.Running[node] {
			role = Down
		}
		if !slices.ContainsFunc(state.Fields, func(f diagram.Field) bool { return f.Name+" "+f.Value == state.Epoch }) {
			role = strings.Trim(role+", "+state.Epoch, ", ")
		}
		return report.Text(role)
	})
	var fields []string
	boxed := false
	for _, state := range s.Final {
		for _, field := range state.Fields {
			if boxed = boxed || len(field.Boxes) > 0; !slices.Contains(fields, field.Name) {
				fields = append(fields, field.Name)
			}
		}
	}
	for _, name := range fields {
		columns.Add(snakeCase(name), name, func(node int) report.Cell {
			for _, field := range s.Final[node].Fields {
				if field.Name == name {
					return fieldCell(field)
				}
			}
			return report.Null()
		})
	}
	title := "Each node at the end"
	if boxed {
		title += "; " + boxNotation
	}
	return &report.Table{Name: "nodes", Title: title, Data: columns.Rows(report.Indices(len(s.Final)))}
}

// fieldCell spells a field, of which a terminal shows only the last boxes.
func fieldCell(field diagram.Field) report.Cell {
	const shownBytes = 56
	var boxes []string
	for _, box := range field.Boxes {
		if box.Solid {
			boxes = append(boxes, "["+box.Text+"]")
		} else {
			boxes = append(boxes, "("+box.Text+")")
		}
	}
	spell := func(boxes ...string) string { return strings.TrimSpace(field.Value + " " + strings.Join(boxes, " ")) }
	cell := report.Text(spell(boxes...))
	for first, width := len(boxes), 0; first > 0; first-- {
		if width += len(boxes[first-1]) + 1; width > shownBytes {
			return cell.InBrief(spell("…", strings.Join(boxes[first:], " ")))
		}
	}
	return cell.ShownAs(cmp.Or(spell(boxes...), "-"))
}

// expectationsTable is for programs. People read the same in the steps and the checks.
func (s *Story) expectationsTable() *report.Table {
	checked := func(e Expectation) bool { return e.Verdict != report.Unknown }
	var columns report.Columns[Expectation]
	columns.Add("line", "", func(e Expectation) report.Cell { return report.Int(e.Line) })
	columns.Add("after_step", "", func(e Expectation) report.Cell { return report.Int(e.AfterStep) })
	columns.Add("subject", "", func(e Expectation) report.Cell { return report.Text(e.Subject) })
	columns.Add("expected", "", func(e Expectation) report.Cell { return report.Text(e.Expected) })
	columns.Add("actual", "", func(e Expectation) report.Cell { return report.Text(e.Actual) }).NullUnless(checked)
	columns.Add("met", "", func(e Expectation) report.Cell { return report.Bool(e.Verdict == report.Holds) }).NullUnless(checked)
	return &report.Table{Name: "expectations", For: report.Programs, Data: columns.Rows(s.Expectations)}
}
