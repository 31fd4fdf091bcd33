package jsondoc

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ptc/ptc/internal/outcome/diag"
)

func testRules() Rules {
	return Rules{
		Syntax: diag.InvalidJSON, Duplicate: diag.DuplicateProperty, Limit: diag.DocumentLimitExceeded,
		Missing: diag.RequiredPropertyMissing, Invalid: diag.SchemaViolation,
	}
}

func TestSlipsAreNamed(t *testing.T) {
	for _, c := range []struct{ text, place, says string }{
		{"{\"a\": 1,\n}", "1:8", "no comma before"},
		{`[1, 2, ]`, "1:6", "no comma before"},
		{"{\r\n  // note\r\n}", "2:3", "no comments"},
		{`{'a': 1}`, "1:2", "double quotes"},
		{`{"a": “b”}`, "1:7", "double quotes"},
		{`{a: 1}`, "1:2", "double quotes"},
		{`{"a": True}`, "1:7", "bare words"},
		{`{"a": tea}`, "1:8", "bare words"},
		{`{"a": 1 "b": 2}`, "1:9", "comma or colon"},
		{`{"a": [1}`, "1:9", "does not match"},
		{"{\"a\": [1]\n\n", "1:10", "ends before"},
		{"{\"a\": \"b\n}", "1:9", "closing quote"},
		{`{"a": "src\main.clj"}`, "1:11", "backslash"},
		{"{\"a\": \"caf\xe9\"}", "1:11", "UTF-8"},
		{BOM + `{"é": 1} x`, "1:10", "text follows"},
		{`[1e999]`, "1:2", "too large"},
		{"\xff\xfe{\x00}\x00", "0:0", "UTF-16"},
		{" \n", "0:0", "empty"},
	} {
		_, err := Parse("", []byte(c.text), testRules())
		if err == nil {
			t.Errorf("%q parsed", c.text)
			continue
		}
		if d := diag.From(err); d.Code != diag.InvalidJSON || d.Why.Place.String() != c.place || !strings.Contains(d.Why.Message, c.says) {
			t.Errorf("%q: got %v, %s; want %s and %q", c.text, d, d.Explain(false), c.place, c.says)
		}
	}
}

func TestBounds(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	values := func(n int) string { return "[" + strings.Repeat("0,", n-2) + "0]" }
	for i, c := range []struct {
		text string
		fits bool
	}{{nested(MaxDepth), true}, {nested(MaxDepth + 1), false}, {values(MaxNodes), true}, {values(MaxNodes + 1), false}} {
		_, err := Parse("", []byte(c.text), testRules())
		if (err == nil) != c.fits || err != nil && diag.From(err).Code != diag.DocumentLimitExceeded {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestDamagedTextAgreesWithTheStandardLibrary(t *testing.T) {
	const sample = `{"a": [1, -2.5, true, null, {"b": "c\n\\"}], "d": {}}`
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := []byte(sample)
		for range 1 + random.IntN(2) {
			text[random.IntN(len(text))] = sample[random.IntN(len(sample))]
		}
		text = text[:len(text)-random.IntN(2)*random.IntN(len(text))]
		_, err := Parse("", text, testRules())
		if (err == nil) != json.Valid(text) || err != nil && diag.From(err).Explain(false) == "" {
			t.Fatalf("%s: %v", text, err)
		}
	}
}

func TestPathsHoldOnlyKnownNames(t *testing.T) {
	for _, c := range []struct {
		text       string
		code       diag.Code
		path, says string
	}{
		{`{}`, diag.RequiredPropertyMissing, "/items", "items is required"},
		{`{"itmes": []}`, diag.SchemaViolation, "", `did you mean "items"?`},
		{`{"items": null}`, diag.SchemaViolation, "/items", "leave the key out"},
		{`{"items": [{}, {"n": 1.0}]}`, diag.SchemaViolation, "/items/1/n", "items[1].n must be an integer from 1 to 9"},
		{`{"items": [{"n": 1, "n": 1}]}`, diag.DuplicateProperty, "/items/0", `repeats the key "n"`},
		{`{"items": [], "named": {"mine": {"n": 0}}}`, diag.SchemaViolation, "/named", "named.mine.n must"},
		{`{"items": [], "data": {"mine": {"k": 1, "\u006b": 2}}}`, diag.DuplicateProperty, "/data", "1:41"},
	} {
		doc, err := Parse("", []byte(c.text), testRules())
		if err != nil {
			t.Fatal(err)
		}
		root := doc.Root().Object("items", "named", "data")
		for _, item := range root.Need("items").Items(2) {
			item.Object("n").Get("n").Int(1, 9)
		}
		for _, member := range root.Get("named").Members(2) {
			member.Object("n").Get("n").Int(1, 9)
		}
		root.Get("data").RawObject()
		if d := diag.From(doc.Err()); d.Code != c.code || *d.Path != c.path || !strings.Contains(d.Explain(false), c.says) {
			t.Errorf("%s: got %s\n%s", c.text, d.JSON(), d.Explain(false))
		}
	}
}

func TestSecretDocumentShowsNoLine(t *testing.T) {
	rules := testRules()
	rules.Secret = true
	_, err := Parse("host.json", []byte(`{"key": "hunter2",}`), rules)
	if got := diag.From(err).Explain(true); strings.Contains(got, "hunter2") || !strings.HasPrefix(got, "host.json:1:18: ") {
		t.Errorf("got %q", got)
	}
}

func TestFolderConfinesReads(t *testing.T) {
	top := t.TempDir()
	in := func(name string) string { return filepath.Join(top, "in", name) }
	if err := errors.Join(
		os.MkdirAll(in("sub"), 0o700), os.WriteFile(in("É é.txt"), []byte("yes"), 0o600), os.WriteFile(in("big"), []byte("four"), 0o600),
		os.WriteFile(in("../out"), []byte("no"), 0o600), syscall.Mkfifo(in("fifo"), 0o600),
		os.Symlink("../É é.txt", in("sub/relative")), os.Symlink(in("É é.txt"), in("absolute")),
		os.Symlink("../out", in("escape")), os.Symlink("..", in("up")), os.Symlink(in("big"), in("../link")),
	); err != nil {
		t.Fatal(err)
	}
	folder, err := FolderOf(in("../link"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"./É é.txt": "yes", "sub/relative": "yes", "absolute": "yes",
		"escape": "outside", "up/out": "outside", "sub": "a folder", "fifo": "not a regular file", "big": "too large", "none": "no such file",
	} {
		data, err := folder.Read(name, 3)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && string(data) != want {
			t.Errorf("%s: got %q, %v; want %q", name, data, err, want)
		}
	}
	if _, err := folder.Read("none", 3); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
