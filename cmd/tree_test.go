package cmd_test

import (
	"context"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/spf13/pflag"

	"example.com/dsx/cmd"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/text"
)

// sharedFlag is a flag that several commands have.
type sharedFlag struct {
	kinds   string // a second kind is a wider spelling of the first, as 5-20ms is of 5ms
	meaning string // a pattern that its help must match in each command
}

var sharedFlags = map[string]sharedFlag{
	"add":          {"name", "node joining"},
	"allow":        {"stringArray", "let submissions read"},
	"availability": {"probability share", "node is up|must succeed"},
	"duplication":  {"probability", "(chance|probability) .*twice"},
	"bug":          {"name", "classic mistake"},
	"column":       {"name", "column of"},
	"decimal":      {"mark", "decimal mark"},
	"delay":        {"range", "one-way delay"},
	"duplicates":   {"bool", "arrive any number of times"},
	"each":         {"pattern", "each folder that matches"},
	"exhaustive":   {"bool", "check every run"},
	"hash-tag":     {"pair", "hash only"},
	"in-flight":    {"count", "most messages in flight"},
	"interval":     {"duration", "time between .*pings"},
	"jobs":         {"count", "submissions .* at once"},
	"keys":         {"count", "keys"},
	"keys-file":    {"file", "per line"},
	"latency":      {"file ms", "round trips|mean one-way delay"}, // test keeps the flags of Maelstrom
	"list-bugs":    {"bool", "list the mistakes"},
	"log":          {"count", "most .* in (a|the) log"},
	"loss":         {"probability", "(chance|probability) .*los"},
	"max-memory":   {"size", "more memory"},
	"max-states":   {"count", "this many states"},
	"messages":     {"count", "messages between"},
	"n":            {"count list", "replicas of each|hold each key"},
	"no-sandbox":   {"bool", "your own rights"},
	"nodes":        {"count list", "nodes"},
	"pause":        {"duration range", "how long a node (stops|freezes)"},
	"pool":         {"string", "upstream or pool"},
	"r":            {"count", "read"},
	"remove":       {"name", "node leaving"},
	"replicas":     {"count", "replicas of|copies of"},
	"restarts":     {"count", "most restarts"},
	"save":         {"file string", "write the (failing|history)"},
	"scenario":     {"file", "replay a scenario"},
	"scheme":       {"name list", "how keys are placed"},
	"seed":         {"number", "fixes the run"},
	"separator":    {"name", "between cells"},
	"servers":      {"list", "your own nodes"},
	"servers-file": {"file", "your own nodes"},
	"time-limit":   {"duration s", "how long"},
	"to-file":      {"file", "going to"},
	"to-nodes":     {"count", "going from"},
	"trials":       {"count", "runs|search|elections|rumours|judged|simulated"},
	"unit":         {"unit", "unit of"},
	"vnodes":       {"count", "virtual nodes"},
	"w":            {"count", "write"},
	"where":        {"func", "only .*rows"},
}

func TestAFlagHasOneKindAndOneMeaningInEveryCommand(t *testing.T) {
	owners := map[string]string{}
	for name, command := range cmd.Commands() {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			want, shared := sharedFlags[flag.Name]
			switch kind := flag.Value.Type(); {
			case !shared && owners[flag.Name] != "":
				t.Errorf("%s and %s both have --%s: rename one, or add their one meaning to sharedFlags", name, owners[flag.Name], flag.Name)
			case shared && (!slices.Contains(strings.Fields(want.kinds), kind) || !regexp.MustCompile(want.meaning).MatchString(flag.Usage)):
				t.Errorf("%s --%s is a %s, %q; elsewhere it is %q", name, flag.Name, kind, flag.Usage, want)
			}
			owners[flag.Name] = name
		})
	}
}

func TestEveryHelpFitsATerminal(t *testing.T) {
	for name := range cmd.Commands() {
		var help strings.Builder
		statusWritingTo(t, &help, name+" --help")
		for line := range strings.SplitSeq(help.String(), "\n") {
			if text.Columns(line) > report.PageWidth {
				t.Errorf("%s --help has a line of %d columns: %s", name, text.Columns(line), line)
			}
		}
	}
}

// An example is interrupted before it starts, so it gets as far as the check that its flags agree.
func TestEveryExampleInTheHelpIsAccepted(t *testing.T) {
	inScratchFolder(t)
	if err := os.WriteFile("run.txt", nil, 0o600); err != nil { // one example saves it for the next
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	commands := cmd.Commands()
	commands["dsx"] = commands["all"].Root()
	for name, command := range commands {
		examples := strings.NewReplacer("\\\n", "", " && ", "\n").Replace(command.Example)
		if examples == "" {
			t.Errorf("%s has no example", name)
		}
		for example := range strings.Lines(examples) {
			example, _, _ = strings.Cut(example, " > ")
			words, err := shlex.Split(example)
			if err != nil || words[0] != "dsx" {
				t.Fatalf("%q is not a dsx command", example)
			}
			var refusal strings.Builder
			if cmd.Execute(ctx, words[1:], cmd.Streams{In: strings.NewReader(""), Out: io.Discard, Err: &refusal}) == 2 {
				t.Errorf("%q: %s", words, &refusal)
			}
		}
	}
}

func TestCIChecksThatEveryCommandRepeats(t *testing.T) {
	list, err := os.ReadFile("../.ci/repeatable.txt")
	if err != nil {
		t.Fatal(err)
	}
	for name := range cmd.Commands() {
		if name != "grade starter" && !regexp.MustCompile(`(?m)^`+name+`( |$)`).Match(list) { // a starter is a fixed file
			t.Errorf(".ci/repeatable.txt lacks %s", name)
		}
	}
}

func TestCompletionWorksAfterAFlagHasBeenGiven(t *testing.T) {
	var out strings.Builder
	statusWritingTo(t, &out, "__complete raft --bug commit-old-term --format=")
	if !strings.HasPrefix(out.String(), "table\n") {
		t.Errorf("got %q", &out)
	}
}
