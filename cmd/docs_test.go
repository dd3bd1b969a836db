package cmd_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"

	"example.com/dsx/cmd"
	"example.com/dsx/internal/sandbox"
	"example.com/dsx/internal/testkit"
)

// gap is the line that stands for any lines.
const gap = "...\n"

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")

// TestDocsShowWhatDsxPrints runs each "$ dsx" line in a console block of the
// README and the manual. In the output below it, a line "..." stands for any
// lines. With -update it rewrites the examples that are out of date.
// The examples find only the files that the binary itself writes.
func TestDocsShowWhatDsxPrints(t *testing.T) {
	pages := manualPages(t)
	enterSamples(t)
	for _, page := range pages {
		t.Run(filepath.Base(page), func(t *testing.T) {
			if slices.Contains([]string{"election.md", "test-tutorial.md"}, filepath.Base(page)) && !*update {
				testkit.Slow(t)
			}
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			current := consoleBlock.ReplaceAllStringFunc(string(text), func(block string) string {
				return "```console\n" + checkExamples(t, consoleBlock.FindStringSubmatch(block)[1]) + "```"
			})
			if current != string(text) {
				if err := os.WriteFile(page, []byte(current), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func manualPages(t *testing.T) []string {
	t.Helper()
	root, err := filepath.Abs("..")
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatal("no pages", err)
	}
	return append(pages, filepath.Join(root, "README.md"))
}

// enterSamples moves to a folder that holds only what dsx samples writes.
func enterSamples(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	var printed strings.Builder
	if cmd.Execute(t.Context(), []string{"samples"}, cmd.Streams{Out: &printed, Err: &printed}) != 0 {
		t.Fatal(&printed)
	}
}

func TestEverySampleThatTheManualOrAHelpNamesIsInTheBinary(t *testing.T) {
	commands, _ := filepath.Glob("*.go")
	commands = slices.DeleteFunc(commands, func(file string) bool { return strings.HasSuffix(file, "_test.go") })
	var named []string
	for _, file := range append(manualPages(t), commands...) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		named = append(named, regexp.MustCompile(`testdata/[\w/.-]*\w`).FindAllString(string(text), -1)...)
	}
	enterSamples(t)
	for _, path := range named {
		if _, err := os.Stat(path); err != nil {
			t.Error(err)
		}
	}
	if len(named) == 0 {
		t.Error("no sample is named")
	}
}

// checkExamples returns the block as it should read.
func checkExamples(t *testing.T, block string) string {
	t.Helper()
	var current strings.Builder
	for _, example := range regexp.MustCompile(`(?m)^\$ `).Split(block, -1)[1:] {
		command, shown, _ := strings.Cut(example, "\n")
		words, err := shlex.Split(command)
		if err != nil || len(words) == 0 || words[0] != "dsx" {
			t.Fatalf("%q is not a dsx command", command)
		}
		if slices.Contains(words, "--each") && sandbox.Available() != nil { // here dsx would refuse
			current.WriteString("$ " + example)
			continue
		}
		if slices.Contains(words, "python3") {
			testkit.NeedProgram(t, "python3")
		}
		var printed strings.Builder
		cmd.Execute(t.Context(), words[1:], cmd.Streams{In: strings.NewReader(""), Out: &printed, Err: &printed})
		if *update && !shows(shown, printed.String()) {
			shown = refreshed(shown, printed.String())
		}
		if !shows(shown, printed.String()) {
			t.Errorf("$ %s\nthe page shows:\n%s\nbut dsx prints:\n%s", command, shown, &printed)
		}
		current.WriteString("$ " + command + "\n" + shown)
	}
	return current.String()
}

func shows(shown, printed string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if line == gap {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line))
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(printed)
}

func TestAnOutdatedExampleIsNoticed(t *testing.T) {
	const printed = "a\nb\nc\n"
	for shown, want := range map[string]bool{
		printed: true, "a\n...\n": true, "...\nb\n...\n": true,
		"a\nb\n": false, "a\nB\nc\n": false, "...\nc\n...\na\n": false,
	} {
		if got := shows(shown, printed); got != want {
			t.Errorf("shows(%q) = %v, want %v", shown, got, want)
		}
	}
}
