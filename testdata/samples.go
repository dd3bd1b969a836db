// Package testdata holds the sample files that the manual's examples read, which dsx samples writes.
package testdata

import "embed"

// Samples leaves out the transcripts and the reference solutions.
//
//go:embed *.txt *.csv *.log *.trace class histories servers nodes/tutorial/*.py
var Samples embed.FS
