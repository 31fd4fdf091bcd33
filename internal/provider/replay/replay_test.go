package replay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/provider"
)

const (
	request = `{"system":"Be brief.", "messages":[{"role":"user","content":"Hi"}]}`
	hash    = "sha256:6434fa22320ced61907a5bf59a0dbdbab263cb19d1643ca331c5f343c5e51bfc"
)

func entry(answer string) string {
	return `{"schema_version":1,"request_hash":"` + hash + `",` + answer + "}\n"
}

func load(t *testing.T, text string) (*Fixtures, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "f.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(Config{Path: path, MaxEntries: 1})
}

func TestEachResponseIsServedOnceARun(t *testing.T) {
	responses := `"responses":[{"content": "a", "tokens":{"input":3}},{"tokens":{"input":-1}},{"tokens":{"mine":1}},{"content":"` + strings.Repeat("x", 100) + `"}]`
	f, err := load(t, "\ufeff\r\n"+strings.Replace(entry(responses), "\n", "\r\n", 1))
	if err != nil {
		t.Fatal(err)
	}
	p := f.Open(100)
	for range 2 {
		for _, row := range [][2]string{
			{`{}`, "not_found: no fixture has request_hash sha256:44136fa3"},
			{request, `{"content":"a","tokens":{"input":3}}`},
			{request, "invalid_request: the response's tokens"},
			{request, "invalid_request: the response's tokens"},
			{request, "invalid_request: the response is over"},
			{request, "not_found: the fixture is used up for request_hash " + hash},
		} {
			got, err := p.Capabilities()[0].Call(t.Context(), []byte(row[0]))
			if err != nil {
				got = []byte(err.Error())
			}
			if !strings.HasPrefix(string(got), row[1]) {
				t.Errorf("got %s, want %s", got, row[1])
			}
		}
		p = p.(provider.PerRun).ForRun()
	}
}

func TestAnyBadLineRefusesTheFile(t *testing.T) {
	good := entry(`"response":{}`)
	for want, text := range map[string]string{
		"there is no entry":           "\n",
		"line 3: not JSON":            good + "\n{\"a",
		"line 2: an earlier line":     good + good,
		"line 2: there are more than": good + strings.Replace(good, "6434", "0000", 1),
		"schema_version must be 1":    strings.Replace(good, ":1,", ":2,", 1),
		"request_hash must be":        strings.Replace(good, "fa22", "FA22", 1),
		"either response or":          entry(`"response":{},"responses":[{}]`),
		"must hold 1 to 1024":         entry(`"responses":[]`),
		"must be an object":           entry(`"response":null`),
		"an entry is an object of":    entry(`"response":{},"note":1`),
		"duplicate":                   entry(`"response":{"a":1,"a":2}`),
		"too large":                   strings.Repeat("\n", maxFileBytes+1),
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want …%s…", err, want)
		}
	}
}
