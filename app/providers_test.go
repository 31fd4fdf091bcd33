package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ptc/ptc/app"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/testkit/mcptest"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	os.Exit(m.Run())
}

func loadWithHost(t *testing.T, path, install string) *app.App {
	t.Helper()
	a, err := app.Load(t.Context(), path, app.Config{Host: write(t, filepath.Dir(path), "host.json", `{"install":{"p":{"installation_revision":"r1",`+install+`}}}`)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func TestADeadProviderIsStartedAgain(t *testing.T) {
	command, args := mcptest.Command(mcptest.Modern)
	a := loadWithHost(t,
		manifest(t, `(:status (:value (kernel/eval-source "default" (str "(return (tool/" (:tool input) " {}))"))))`,
			`,"providers":{"mission":[{"name":"p"}]},"missions":{"default":{"providers":["p"]}}`),
		fmt.Sprintf(`"source":"mcp","transport":{"type":"stdio","command":%q,"args":[%q,%q],"start_timeout_ms":60000},
			"tools":{"exit":{"as":"exit","effect":"read"},"env":{"as":"env","effect":"read"}}`, command, args[0], args[1]))
	for i, step := range [][2]string{{"env", `"ok"`}, {"exit", `"error"`}, {"env", `"ok"`}} {
		if o, err := a.Run(t.Context(), object{"tool": step[0]}); string(o.Result) != step[1] {
			t.Errorf("run %d gave %s and %v, want %s", i+1, o.Result, err, step[1])
		}
	}
}

func TestEachRunGetsTheFixturesAnew(t *testing.T) {
	const request = `{"messages":[{"content":"Hi","role":"user"}]}`
	path := manifest(t, `(:content (:value (tool/llm-request {:messages [{:role "user" :content "Hi"}]})))`, `,"providers":{"workflow":[{"name":"p"}]}`)
	write(t, filepath.Dir(path), "replies.jsonl", `{"schema_version":1,"request_hash":"sha256:`+canon.Sum([]byte(request))+`","response":{"content":"Hello"}}`)
	a := loadWithHost(t, path, `"source":"llm_replay","fixtures":"replies.jsonl"`)
	for range 3 {
		if o, err := a.Run(t.Context(), nil); string(o.Result) != `"Hello"` {
			t.Errorf("got %s and %v", o.Result, err)
		}
	}
}
