package keylist_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/internal/format/keylist"
	"example.com/dsx/internal/input"
)

func read(t *testing.T, text string, column keylist.Column) (keys []string, counts keylist.Counts, err error) {
	t.Helper()
	for key, err := range keylist.Keys(t.Context(), input.String("keys.txt", text), column, &counts) {
		if err != nil {
			return nil, counts, err
		}
		keys = append(keys, string(key))
	}
	return keys, counts, nil
}

func TestBatchesKeepEveryKeyInOrderUpToAnError(t *testing.T) {
	for _, count := range []int{1, keylist.BatchSize, 20*keylist.BatchSize + 1} {
		var text strings.Builder
		for i := range count {
			text.WriteString(strconv.Itoa(i) + "\n")
		}
		keys := keylist.Keys(t.Context(), input.String("keys.txt", text.String()+"\x00"), keylist.Column{}, new(keylist.Counts))
		var joined strings.Builder
		var last error
		for batch, err := range keylist.InBatches(keys, func(b *keylist.Batch[[]byte]) { b.Result = bytes.Join(b.Keys, []byte("\n")) }) {
			if last = err; err == nil {
				joined.WriteString(string(batch.Result) + "\n")
			}
		}
		if joined.String() != text.String() || last == nil {
			t.Errorf("%d keys: got %d bytes of %d, then the error %v", count, joined.Len(), text.Len(), last)
		}
	}
}

func TestKeysAreTheExactBytesOfTheirLines(t *testing.T) {
	keys, counts, err := read(t, "\ufeff# a\r\n\r\n b\n\"c,d\"\n\xff,\n\n# a", keylist.Column{})
	if want := []string{"# a", " b", `"c,d"`, "\xff,", "# a"}; err != nil || !slices.Equal(keys, want) {
		t.Errorf("keys = %q, %v; want %q", keys, err, want)
	}
	if want := (keylist.Counts{Keys: 5, EmptyLines: 2, Padded: 1}); counts != want {
		t.Errorf("counts = %+v, want %+v", counts, want)
	}
}

func TestEmptyAndBinaryFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{"": "keys.txt: no keys", "\n\n": "keys.txt: no keys", "a\nb\x00\n": "keys.txt:2:"} {
		if _, _, err := read(t, text, keylist.Column{}); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: error = %v, want %q", text, err, want)
		}
	}
}

func TestWhatLooksLikeATableNeedsAColumn(t *testing.T) {
	many := strings.Repeat("user:1\n", 20_000)
	for _, text := range []string{
		"key,count\na,1", "a;1\nb;2", "a\t1\nb\t2", "Top keys\n\nsku,hits\na,1\nb,2", "key,note\na\nb\nc,x",
		"key\na\nb", "User ID\na", "userId\na", "\"cache_key\"\na\nb", "Export of 2026\nkey\na1", "customer\n17\n18", "tenant\n" + many,
		"    900 a\n      5 b c", "900 a\n5 b", "key count\na 1", " key | count\n a | 1",
		"\"a\"\n\"b\"", "a\n\"b,c\"\nd", many + "\"b,c\"", "1) \"a\"\n2) \"b\"",
		"+---+\n| k |\n+---+\n| a |", `{"key":"a","count":1}`, `["a","b"]`, "{a},1,{x}\n{b},2,{y}", "https://a/x,1\nhttps://a/y,2",
	} {
		if _, _, err := read(t, text, keylist.Column{}); err == nil || !strings.Contains(err.Error(), "--column whole-line") {
			t.Errorf("%.40q: error = %v", text, err)
		}
		want := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
		if keys, _, err := read(t, text, keylist.Column{Name: keylist.WholeLine}); err != nil || !slices.Equal(keys, want) {
			t.Errorf("%.40q as whole lines: %d keys, %v", text, len(keys), err)
		}
	}
}

func TestOrdinaryListsNeedNoColumn(t *testing.T) {
	numbered := strings.Repeat("\nuser1", 30)
	for _, text := range []string{
		"index.html" + numbered, "ann@example.com" + numbered, "config:global" + numbered, "key lime\napple", "12 Main Street\n7 High Street",
		`{"a":1,"b":[2,3]}` + "\n" + `{"a":2,"b":[]}`, "(1, 2)\n(3, 4)", `up{a="1",b="2"}` + "\n" + `up{a="2",b="2"}`,
		"key", "key1\nkey2", "alice\nbob", "a,b\nc\nd", "user 1\nuser 2", "a|1\nb|2", "\"a\"\nb\nc", "1\n2", "5\" disk\nb",
	} {
		if keys, _, err := read(t, text, keylist.Column{}); err != nil || strings.Join(keys, "\n") != text {
			t.Errorf("%q: got %q, %v", text, keys, err)
		}
	}
}

func TestAColumnGivesTheExactTextOfItsCells(t *testing.T) {
	for _, c := range []struct{ text, column, want string }{
		{"key,count\nuser:1,900\n\"user:3\",1", "key", "user:1/user:3"},
		{"key,count\nuser:1,900\n\"user:3\",1", "1", "user:1/user:3"},
		{"n, Key\n1, a \n2,#b # c\n3,e\u0301\n4,\n5,\"x,\"\"y\"\"\nz\"", "KEY", " a /#b # c/e\u0301/x,\"y\"\nz"},
		{"Top keys;\n\nkey;share\na;1,5\nkey;share\nb;2,5", "key", "a/b"},
		{"Top keys\nsku\thits\na,b\t1\nc,d\t2", "1", "a,b/c,d"},
		{"key,p99\na,1\nb,2", "1", "a/b"},
		{"customer,hits_24h\na,1\nb,2", "1", "a/b"},
		{"a,1\nb,2", "1", "a/b"},
		{"customer,city\nann,rome", "1", "keys.txt:1: \"customer,city\" may be a header"},
		{"key,2025,2026\na,1,2", "1", "keys.txt:1: \"key,2025,2026\" may be a header"},
		{" key\n-----\n a\n(1 row)", "key", "keys.txt:2: \"-----\" looks like a drawn table"},
		{"sep=;\n1;a\n2;b", "2", "a/b"},
		{"key\na b\n\"c,d\"", "1", "a b/c,d"},
		{"key\na|1\nb|2", "key", "a|1/b|2"},
		{"    900 a,b\n      5  c,d\n12345678 e", "2", "a,b/ c,d/e"},
		{"key,count\na,b,1\nc,2\nd,3", "key", "keys.txt:2: \"a,b,1\" does not split"},
		{"1,a\n2,b\n3", "1", "keys.txt:2: it is unclear what separates"},
		{"n,key\n1,a\n2,b\n2,c\n3", "key", "keys.txt:5: \"3\" does not split"},
		{"a1,5\nkey,count\nb,1", "key", "keys.txt:1: \"a1,5\" could be data"},
		{"a1,5\nkey,count\nb,1", "1", "keys.txt:1: \"a1,5\" may be a header, a title or data"},
		{"item,colour\na1,red\nb2,blue", "1", "keys.txt:1: \"item,colour\" may be a header"},
		{"key,count\na,1", "id", "keys.txt:1: no column is headed"},
		{"```\nkey,n\na,1\n  \nb,2\nc,3\nd,4\n```", "key", "a/b/c/d"},
		{"key,n\na,1\nb,2\nTotal,3", "key", "keys.txt:4: \"Total\" in the last row"},
		{"key,n\na,1\nb,2\nc,3\n(3 rows)", "key", "keys.txt:5:"},
		{"key,key\na,b", "key", "keys.txt:1: columns 1 and 2"},
		{"a,1", "3", "keys.txt: --column 3 is out of range"},
		{"a1|b,1\nc1|d,2", "1", "keys.txt:2: it is unclear what separates"},
		{"a|b,1\nc|d,2", "1", "keys.txt:1: \"a|b,1\" may be a header"},
		{"a 1\nb 2", "1", "keys.txt:2: it is unclear what separates"},
		{"key | n\na   | 1", "key", "keys.txt:2: \"a   | 1\" is padded"},
		{"  1 a\n  2 b\nc", "2", "keys.txt:3: \"c\" does not start with a count"},
	} {
		keys, _, err := read(t, c.text, keylist.Column{Name: c.column})
		if got := strings.Join(keys, "/"); err == nil && got != c.want || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("column %s of %q: got %q, %v; want %q", c.column, c.text, got, err, c.want)
		}
	}
}

func TestAColumnGivesBackWhatACSVWriterWrote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.StringMatching(`[a1 ,;|"#\t\n]{1,5}`), 1, 300).Draw(t, "keys")
		separator := rapid.SampledFrom([]input.Separator{input.Comma, input.Semicolon, input.Tab}).Draw(t, "separator")
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma = rune(separator)
		records := [][]string{{"n", "key"}}
		for i, key := range want {
			records = append(records, []string{strconv.Itoa(i), key})
		}
		if err := writer.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		var got []string
		for key, err := range keylist.Keys(t.Context(), input.String("f", text.String()), keylist.Column{Name: "key", Separator: separator}, new(keylist.Counts)) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, string(key))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("user:1\r\n\n user:2", "")
	f.Add("Title\nkey,n\n\"a\",1\nb,2", "key")
	f.Add("  1 a\n  2 b", "2")
	f.Fuzz(func(t *testing.T, text, column string) {
		keys, counts, err := read(t, text, keylist.Column{Name: column})
		if err == nil && counts.Keys != int64(len(keys)) {
			t.Errorf("counted %d of %d keys", counts.Keys, len(keys))
		}
		for _, key := range keys {
			if key == "" || strings.ContainsAny(key, "\r\x00") || column == "" && strings.Contains(key, "\n") {
				t.Errorf("read the key %q", key)
			}
		}
	})
}
