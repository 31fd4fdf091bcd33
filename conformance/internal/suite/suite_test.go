package suite

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/testbin"
)

const faultyFlag = "-be-faulty"

// TestMain doubles as a faulty implementation, which answers 3 unless the source says otherwise.
func TestMain(m *testing.M) {
	if !slices.Contains(os.Args, faultyFlag) {
		os.Exit(m.Run())
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var r request
		if decode(lines.Bytes(), &r) != nil || r.Source == "crash" {
			os.Exit(1)
		}
		switch r.Source {
		case "babble":
			fmt.Println("hello")
		case "fail, then crash":
			fmt.Printf(`{"id":%q,"status":"error","error":{"reason":"timeout"}}`+"\n", r.ID)
			os.Exit(1)
		default:
			fmt.Printf(`{"id":%q,"status":"ok","printed":"3"}`+"\n", r.ID)
		}
	}
}

func loadText(t *testing.T, name, text string) ([]Topic, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(file)
}

func failedIDs(t *testing.T, command []string, topics []Topic) (ids []string, passed int) {
	t.Helper()
	result, err := Run(t.Context(), command, topics[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, failure := range result.Failures {
		ids = append(ids, failure.ID)
	}
	return ids, result.Passed
}

func TestFaultyProgramLosesOnlyItsCase(t *testing.T) {
	topics, err := loadText(t, "a.jsonl", `
{"id":"crash","source":"crash","expect":{"printed":"3"}}
{"id":"good-1","source":"","expect":{"printed":"3"}}
{"id":"babble","source":["ba",["b",2],"le"],"expect":{"printed":"3"}}
{"id":"late-crash","source":"fail, then crash","expect":{"reasons":["timeout"]}}
{"id":"wrong","source":"","expect":{"printed":"4"}}
{"id":"no-error","source":"","expect":{"reasons":["timeout"]}}
{"id":"second-turn","turns":[{"source":"","expect":{"printed":"3"}},{"source":"","expect":{"status":"failed"}}]}
{"id":"good-2","source":"","expect":{"printed":"3"}}`)
	if err != nil {
		t.Fatal(err)
	}
	ids, passed := failedIDs(t, []string{os.Args[0], faultyFlag}, topics)
	if want := []string{"crash", "babble", "late-crash", "wrong", "no-error", "second-turn"}; passed != 2 || !slices.Equal(ids, want) {
		t.Errorf("%d passed and %v failed, want 2 and %v", passed, ids, want)
	}
}

func TestLoad(t *testing.T) {
	const good = `{"id":"a","source":"1","expect":{"printed":"1"}}`
	for text, want := range map[string]string{
		"\ufeff" + good + "\r\n\r\n":                 "",
		good + "\n" + good:                           `:2: the id "a" is taken`,
		good + good:                                  "more after",
		`{"source":"1","expect":{"printed":"1"}}`:    "no id",
		`{"id":"a","source":"1"}`:                    "expects nothing",
		`{"id":"a","source":"1","expected":{}}`:      `"expected"`,
		`{"id":"a","source":[["x",-1]],"expect":{}}`: "a source is",
	} {
		_, err := loadText(t, "A.JSONL", text)
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		want, got string
		matches   bool
	}{
		{`{"a":1}`, `{"a":1,"b":2}`, true},
		{`{"a":null}`, `{}`, false},
		{`{"$exact":{"a":1}}`, `{"a":1,"b":2}`, false},
		{`{"$exact":{"a":[1]}}`, `{"a":[1]}`, true},
		{`[1,{"$any":true}]`, `[1,[]]`, true},
		{`[1]`, `[1,2]`, false},
		{`1`, `1.0`, false},
		{`1`, `[1]`, false},
		{`1000.0`, `1.0e3`, true},
		{`9007199254740993`, `9007199254740992`, false},
		{`{"$has":"b"}`, `"abc"`, true},
		{`{"$has":"1"}`, `1`, false},
		{`{"a":{"$absent":true}}`, `{}`, true},
		{`{"a":{"$absent":true}}`, `{"a":null}`, false},
	} {
		var want, got any
		if decode([]byte(c.want), &want) != nil || decode([]byte(c.got), &got) != nil {
			t.Fatalf("bad JSON in %v", c)
		}
		if problem := Mismatch(want, got, "$"); (problem == "") != c.matches {
			t.Errorf("%s against %s: %q", c.want, c.got, problem)
		}
	}
}

func TestOracle(t *testing.T) {
	oracle, err := FindOracle()
	if err != nil {
		t.Skip(err)
	}
	topics, err := loadText(t, "fresh.clj", `(assoc {:b (seq "é\"")} :a (/ 1 4))
(nth [] 0)
(inc nil)
inc
(do (println "noise") (str/upper-case "a"))
[(frequencies ["} b" "{a"]) #{(assoc {} :z (/ 2 3) :a 1)}]
(vec (frequencies [:b :a]))`)
	if err != nil {
		t.Fatal(err)
	}
	command := []string{testbin.Path(t), "eval", "--jsonl"}
	if topics, err = oracle.Answer(t.Context(), command, topics); err != nil {
		t.Fatal(err)
	}
	// nth and the order of frequencies differ on purpose, and a function cannot be compared.
	if ids, passed := failedIDs(t, command, topics); passed != 4 || !slices.Equal(ids, []string{"fresh:2", "fresh:7"}) {
		t.Errorf("%d passed and %v failed, want 4, and fresh:2 and fresh:7", passed, ids)
	}
}
