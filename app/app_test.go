package app_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/app"
	"github.com/ptc/ptc/internal/testkit/testbin"
	"github.com/ptc/ptc/lang"
)

type object = map[string]any

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// manifest writes an application whose entry is body. more is members of the manifest, each after a comma.
func manifest(t *testing.T, body, more string) string {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "app.clj", "(ns app)\n(defn run [input]\n"+body+")")
	return write(t, dir, "ptc.json", `{"version":1,"input":{"value":{"n":7}},"workflow":{"entry":"app/run",
		"components":[{"id":"app","path":"app.clj","dependencies":["kernel"]},{"library":"kernel"}]}`+more+`}`)
}

func load(t *testing.T, path string, tools ...ptc.Tool) *app.App {
	t.Helper()
	var c app.Config
	if tools != nil {
		c.Tools = map[string][]ptc.Tool{"go": tools}
	}
	a, err := app.Load(t.Context(), path, c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func echo(name string, effect ptc.Effect) ptc.Tool {
	return ptc.NewTool(name, effect, func(_ context.Context, in object) (object, error) { return in, nil })
}

func TestSameEnvelopeAsTheCommand(t *testing.T) {
	varying := regexp.MustCompile(`cmd-\w+|"remaining_ms":\d+`)
	for _, body := range []string{"{:twice (* 2 (:n input))}", "(+ nil 1)", "(fail 1)", "inc"} {
		path := manifest(t, body, "")
		file := filepath.Join(t.TempDir(), "envelope.json")
		_ = exec.CommandContext(t.Context(), testbin.Path(t), "run", path, "--envelope", file).Run() // the envelope has the status
		want, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		o, _ := load(t, path).Run(t.Context(), nil)
		if got := o.Envelope(); string(varying.ReplaceAll(got, nil)) != string(varying.ReplaceAll(want, nil)) {
			t.Errorf("%s:\n got %s\nwant %s", body, got, want)
		}
	}
}

type panicky struct{}

func (panicky) MarshalJSON() ([]byte, error) { panic("no") }

func TestInputs(t *testing.T) {
	a := load(t, manifest(t, "(println (:n input)) input", ""))
	cycle := object{}
	cycle["self"] = cycle
	for i, c := range []struct {
		input        any
		result, code string
	}{
		{nil, `{"n":7}`, ""},
		{object{"n": 2.0, "big": uint64(1 << 63)}, `{"big":9223372036854775808,"n":2.0}`, ""},
		{struct {
			N int `json:"n"`
		}{3}, `{"n":3}`, ""},
		{json.RawMessage("\ufeff{\"n\": 4}\r\n"), `{"n":4}`, ""},
		{json.RawMessage(`{"n":1,}`), "", "invalid_json"},
		{[]int{1}, "", "input_invalid"},
		{object{"f": func() {}}, "", "input_invalid"},
		{cycle, "", "input_invalid"},
		{panicky{}, "", "input_invalid"},
	} {
		o, err := a.Run(t.Context(), c.input)
		if string(o.Result) != c.result || o.Code != c.code || (err == nil) != (c.code == "") || (err == nil) != (len(o.Prints) == 1) {
			t.Errorf("input %d gave %s, %q, %q and %v", i, o.Result, o.Code, o.Prints, err)
		}
	}
}

type userKey struct{}

func TestRunsShareNothing(t *testing.T) {
	who := ptc.NewTool("who", ptc.Read, func(ctx context.Context, _ struct{}) (any, error) { return ctx.Value(userKey{}), nil })
	a := load(t, manifest(t, `(kernel/eval-source "default" (str "(def mine " (:n input) ")"))
		(:value (kernel/eval-source "default" "(return [mine (:value (tool/who {})) (:status (tool/who {}))])"))`,
		`,"providers":{"mission":[{"name":"go"}]},"missions":{"default":{"providers":["go"]}},"limits":{"mission_capability_calls":1}`), who)
	var wg sync.WaitGroup
	for n := range 50 {
		wg.Go(func() {
			o, err := a.Run(context.WithValue(t.Context(), userKey{}, -n), object{"n": n})
			if want := fmt.Sprintf(`[%d,%d,"error"]`, n, -n); string(o.Result) != want {
				t.Errorf("got %s and %v, want %s", o.Result, err, want)
			}
		})
	}
	wg.Wait()
}

func TestErrors(t *testing.T) {
	const body = `(if (:spin input) (loop [] (recur)) (+ 1 (:secret input)))`
	for _, private := range []bool{false, true} {
		a := load(t, manifest(t, body, map[bool]string{true: `,"events":{"policy":"private"}`}[private]))
		o, err := a.Run(t.Context(), object{"secret": "hunter2"})
		e, found := errors.AsType[*lang.Error](err)
		if o.Code != "workflow_failed" || found == private || found && e.Line != 3 ||
			strings.Contains(err.Error(), "app.clj:3") == private || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("private=%v: got %q, %v and %v", private, o.Code, e, err)
		}
		o, err = a.Run(t.Context(), object{"secret": 424241})
		if string(o.Result) != "424242" || strings.Contains(string(o.Envelope()), "424242") == private {
			t.Errorf("private=%v: got %s and %v", private, o.Envelope(), err)
		}

		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		if o, err = a.Run(ctx, object{"spin": true}); o.Code != "run_canceled" || !errors.Is(err, context.Canceled) {
			t.Errorf("private=%v: canceling gave %q and %v", private, o.Code, err)
		}
		if err := errors.Join(a.Close(), a.Close()); err != nil {
			t.Error(err)
		}
		if _, err := a.Run(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "provider_unavailable") {
			t.Errorf("a run after Close gave %v", err)
		}
	}
}

func TestInstallingTools(t *testing.T) {
	host := write(t, t.TempDir(), "host.json", `{"install":{"taken":{"source":"llm_replay","installation_revision":"r1","fixtures":"none.jsonl"}}}`)
	type aliases = map[string][]ptc.Tool
	get, put := echo("get", ptc.Read), echo("put", ptc.Write)
	for _, c := range []struct {
		config string
		app.Config
		want string // in the error
	}{
		{`{}`, app.Config{Tools: aliases{"go": {get}}}, ""},
		{`{}`, app.Config{Tools: aliases{"go": {get}}, Host: host}, ""},
		{`{"allow":["get"]}`, app.Config{Tools: aliases{"go": {put, get}}}, ""},
		{`{}`, app.Config{Tools: aliases{"go": {put, get}}}, "put can write"},
		{`{"allow":["put"]}`, app.Config{Tools: aliases{"go": {put, get}}}, "needs tool/get"},
		{`{"alow":[]}`, app.Config{Tools: aliases{"go": {get}}}, "alow"},
		{`{}`, app.Config{}, "provider_unknown"},
		{`{}`, app.Config{Tools: aliases{"og": {get}}}, "installs og"},
		{`{}`, app.Config{Tools: aliases{"taken": {get}}, Host: host}, "installs it too"},
		{`{}`, app.Config{Tools: aliases{"Go": {get}}}, `"Go" must be`},
		{`{}`, app.Config{Tools: aliases{"go": nil}}, "0 tools"},
		{`{}`, app.Config{Tools: aliases{"go": {get, put, get}}}, "two tools named get"},
		{`{}`, app.Config{Tools: aliases{"go": {{}}}}, `named ""`},
		{`{}`, app.Config{Tools: aliases{"go": {get, echo("kernel-eval", ptc.Read)}}}, "reserved"},
	} {
		path := manifest(t, "(:value (tool/get input))", `,"providers":{"workflow":[{"name":"go","config":`+c.config+`}]}`)
		a, err := app.Load(t.Context(), path, c.Config)
		if err != nil || c.want != "" {
			if err == nil || c.want == "" || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			continue
		}
		if o, err := a.Run(t.Context(), nil); string(o.Result) != `{"n":7}` || a.Close() != nil {
			t.Errorf("got %s and %v", o.Result, err)
		}
	}
}
