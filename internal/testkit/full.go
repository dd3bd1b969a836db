package testkit

import "flag"

var full = flag.Bool("full", false, "run the long sweeps: more seeds, trials and cases than a quick test has time for")

// Full reports whether the tests were run with -full.
func Full() bool { return *full }
