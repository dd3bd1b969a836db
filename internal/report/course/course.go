// Package course holds the wording and layout that the reports of the exercises and labs share.
package course

import "example.com/dsx/internal/report"

// Margins explains how a sampled figure is written: "5.2% ± 0.44", or "0 (< 0.03%)" if it was never seen.
const Margins = "± and brackets give 95% confidence intervals"

// ShownLanes is the most nodes whose space-time diagram fits the answer.
const ShownLanes = 9

// DetailUnless leaves a block to the details unless it fits the answer, which has 60 lines of a terminal.
func DetailUnless(fits bool, block report.Block) report.Block {
	if fits {
		return block
	}
	return &report.Details{Blocks: []report.Block{block}}
}

// SuggestSolving ends an exercise's report with the way from reading its answer to writing one's own.
func SuggestSolving(out *report.Report) {
	out.Suggest("dsx practice "+out.Command, "answer questions on this topic")
	// Unlike the shell's >, the flag never replaces a file, which may hold the learner's earlier work.
	out.Suggest("dsx grade starter python -o solution.py", "get one file to fill in for all six exercises")
	out.Suggest("dsx grade "+out.Command+" -- python3 solution.py", "test your own solution")
}
