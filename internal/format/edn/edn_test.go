package edn

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// equalValues groups the spellings that are one value. For EDN that is what = says in Clojure 1.11.
var equalValues = map[Syntax][][]string{
	EDN: {
		{"1", "+1", "1N", "2/2", "0x1", "0X1N"}, {"0", "-0"}, {"1.0", "1.00", "1e0", "1."}, {"0.0", "-0.0"}, {"1M", "1.0M"}, {"1/2", "2/4"}, {"0.5"},
		{"9007199254740992"}, {"9007199254740993"}, {"##Inf"},
		{`"1"`, `"\u0031"`, `"\61"`}, {`"a"`, `"\141"`}, {`":a"`}, {`"nil"`}, {`""`}, {":a"}, {":A"}, {"a", "^:m a", "^{:x [1]} ^T a"}, {"nil"},
		{`\a`, `\u0061`, `\o141`}, {`\newline`, `\u000a`, `\u000A`}, {`\space`, `\u0020`}, {`\tab`, `\o11`}, {`\n`}, {`\u`}, {`\o`}, {`\é`, `\u00e9`},
		{`[\( \, \"]`, `[\u0028 \u002c \u0022]`},
		{"[1 2]", "(1, 2)", "[1 #_3 2]", "^{:a 1} [1 2]", "#^:old [1 2]"}, {"[2 1]"}, {"[[1]]", "[^:x [1]]"}, {"#{1 2}", "#{2 1}", "^:s #{1 2}"},
		{"{1 2}", "#:a{1 2}"}, {"{:a 1 :b [2]}", "{:b (2), :a 1}"}, {"{:b 1}", "#:a{:_/b 1}"}, {"{:a/b 1}", "#:a{:b 1}", "#:a {:b 1}", "#:c{:a/b 1}"},
		{"{a/b :c, nil 1, \"s\" 2}", "#:a{b :c, nil 1, \"s\" 2}"}, {"{:a/b {:c 1}}", "#:a{:b {:c 1}}"}, {"{:_/b 1}"},
		{`#inst "2020-01-01T01:00:00+01:00"`, `#inst"2020-01-01T00:00:00.000Z"`, `#inst "2020"`, `#inst "2020-01-01"`, `#inst "2020-01-01T00:00:00.0004"`},
		{`#inst "2020-01-01T00:00:00.001Z"`},
		{`#uuid "ABCDEF00-0000-0000-0000-000000000000"`, `#uuid "abcdef00-0000-0000-0000-000000000000"`},
	},
	JSON: {
		{"1", "1.0", "10e-1"}, {`"1"`}, {"null"}, {`"null"`}, {"true"}, {`"é😀/"`, `"\u00e9\ud83d\ude00\/"`}, {`"\ud800"`}, {`"\ud801"`},
		{`{"a":1,"b":[2,3]}`, `{ "b": [2, 3], "a": 1 }`}, {"[1,[2,3]]", "[1, [2.0, 3]]"}, {"9007199254740992.0"}, {"9007199254740993.0"},
	},
}

func TestValuesAreEqualExactlyWhenTheLanguageSaysSo(t *testing.T) {
	for syntax, groups := range equalValues {
		groupOf := map[string]int{}
		for g, group := range groups {
			for i, text := range group {
				spelt, err := syntax.AppendCanonical(nil, []byte(text))
				if other, seen := groupOf[string(spelt)]; err != nil || seen != (i > 0) || seen && other != g {
					t.Errorf("%s is spelt %s, in the group of %s: %v", text, spelt, group[0], err)
				}
				groupOf[string(spelt)] = g
			}
		}
	}
}

func TestWhatIsNotOneValueIsAnError(t *testing.T) {
	for syntax, texts := range map[Syntax][]string{
		EDN:  {"", "1 2", "1x", "010", "[1", "{1}", "{:a 1 :a 2}", "#{1 1N}", "#:a{:b 1 :a/b 2}", "#::{:b 1}", "#:a[1]", `\ab`, `\u00611`, `"\400"`, "^:m"},
		JSON: {"abc", "[1 2]", `{"a":1,"a":2}`, `"\141"`, "(1)", "^1 2"},
	} {
		for _, text := range texts {
			if spelt, err := syntax.AppendCanonical(nil, []byte(text)); err == nil {
				t.Errorf("%s was read as %s", text, spelt)
			}
		}
	}
}

func TestFieldsHaveTheirNamespacesAndValues(t *testing.T) {
	const text = `#:a{:b 1, :c/d ^:m [2 "}"], :_/e #object[X 0x1] "f" nil}`
	fields, length, err := EDN.AppendFields(nil, []byte(text+" {}"))
	var got []string
	for _, f := range fields {
		got = append(got, string(f.Name)+"|"+string(f.Value))
	}
	if want := []string{"a/b|1", `c/d|[2 "}"]`, "e|#object[X 0x1]", "f|nil"}; err != nil || length != len(text) || !slices.Equal(got, want) {
		t.Errorf("got %q of length %d, %v", got, length, err)
	}
}

// FuzzValue checks that a canonical spelling is its own, and that what encoding/json reads is measured.
func FuzzValue(f *testing.F) {
	for syntax, groups := range equalValues {
		for _, text := range slices.Concat(groups...) {
			f.Add(text, syntax == JSON)
		}
	}
	f.Fuzz(func(t *testing.T, text string, isJSON bool) {
		syntax := map[bool]Syntax{false: EDN, true: JSON}[isJSON]
		_, _, _ = syntax.AppendFields(nil, []byte(text))
		spelt, err := syntax.AppendCanonical(nil, []byte(text))
		syntax.AppendElements(nil, spelt)
		// Strings and doubles are spelt as Go does, which the scanner need not read.
		if again, errAgain := syntax.AppendCanonical(nil, spelt); err == nil && errAgain == nil && !strings.Contains(text, "#") && string(again) != string(spelt) {
			t.Fatalf("%s is spelt again as %s", spelt, again)
		}
		_, skipErr := syntax.Length([]byte(text))
		if isJSON && len(text) < maxDepth && !strings.Contains(text, "\r") && json.Valid([]byte(text)) && skipErr != nil || err == nil && skipErr != nil && !strings.Contains(text, "#<") {
			t.Fatalf("the value is not measured: %v", skipErr)
		}
	})
}
