package llm_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

const (
	key     = "sk-canary-771"
	azure   = "openai-compat:https://shop.openai.azure.com/openai/v1|"
	agent   = `(agent.core/run-value "Go." {"max_turns" 4})`
	request = `(llm/request {:messages [{:role :user :content "Hi"}]})`

	manifest = `{"version":1,"input":{"value":{}},"missions":{"default":{}},"providers":{"workflow":[{"name":"m"}]},
		"workflow":{"entry":"app/run","components":[{"id":"app","path":"app.clj","dependencies":["agent.core","llm"]},{"library":"agent.core"}]}}`
)

// An app is a folder whose model is on loopback, under whatever name its selector has.
type app struct {
	testing.TB
	dir   string
	env   []string
	model *modeltest.Server
}

func newApp(t testing.TB, selector, params, body string, script modeltest.Script) *app {
	a := &app{TB: t, dir: t.TempDir(), model: modeltest.Start(t, script)}
	a.env = modeltest.Proxy(t, a.model.Config.Handler, "api.openai.com", "api.anthropic.com", "openrouter.ai", "shop.openai.azure.com")
	a.write("app.clj", "(ns app) (defn run [input] "+body+")")
	a.write("ptc.json", manifest)
	a.write("host.json", fmt.Sprintf(`{"credentials":{"key":{"literal":%q}},"install":{
		"m":{"source":"llm","installation_revision":"r1","model":%q,"credential":"key","cache":true,"params":{%s}}}}`,
		key, strings.Replace(selector, "LOOPBACK", a.model.URL, 1), params))
	return a
}

func (a *app) write(name, text string) {
	if err := os.WriteFile(filepath.Join(a.dir, name), []byte(text), 0o600); err != nil {
		a.Fatal(err)
	}
}

// ptc runs a command, in which APP stands for the two documents.
func (a *app) ptc(status int, line string, want ...string) {
	a.Helper()
	cmd := exec.CommandContext(a.Context(), testbin.Path(a), strings.Fields(strings.Replace(line, "APP", "ptc.json --host-config host.json", 1))...)
	cmd.Dir, cmd.Env = a.dir, append(os.Environ(), a.env...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		a.Fatalf("ptc %s: %v, want status %d\n%s", line, err, status, out)
	}
	a.has(string(out), want)
}

// file checks the files that match a pattern.
func (a *app) file(pattern string, want ...string) {
	a.Helper()
	var all []byte
	names, _ := filepath.Glob(filepath.Join(a.dir, pattern))
	for _, name := range names {
		text, _ := os.ReadFile(name)
		all = append(all, text...)
	}
	a.has(string(all), want)
}

func (a *app) has(text string, want []string) {
	a.Helper()
	for _, part := range want {
		if !strings.Contains(text, part) {
			a.Errorf("%s is not in:\n%.3000s", part, text)
		}
	}
	if strings.Contains(text, key) {
		a.Errorf("the credential is in:\n%s", text)
	}
}

func (a *app) sent(want int) {
	a.Helper()
	if got := len(a.model.Requests()); got != want {
		a.Errorf("%d requests, want %d", got, want)
	}
}

func (a *app) replays(result string) {
	a.Helper()
	before := len(a.model.Requests())
	a.ptc(0, "replay check last")
	a.ptc(0, "replay export last --out-dir offline")
	a.ptc(0, "run ptc.json --host-config offline/ptc-host.json", result)
	a.sent(before)
}

// turns has a reply with no call in the middle, which the agent leaves out of its transcript.
var turns = []modeltest.Turn{{Text: "First “n”.", Program: `(def n 41)`}, {Text: "Hm."}, {Program: `(inc n)`}, {Program: `(return (str "got " *1))`}}

func TestAnAgentOnEachService(t *testing.T) {
	const limit = `"max_tokens":9000,"seed":1`
	for _, row := range []struct {
		selector, params string
		vendor           modeltest.Vendor
		model            string
		lessons          int // refusals that a run may meet
	}{
		{"openai:gpt-5.6", limit, modeltest.OpenAI, "", 0},
		{"openai:gpt-4o", limit, modeltest.OpenAI, "", 0},
		{"openai:o4-mini", limit, modeltest.OpenAI, "", 0},
		{azure + "prod", limit, modeltest.Azure, "gpt-5", 0},
		{azure + "prod", limit, modeltest.Azure, "gpt-5.6", 1},
		{azure + "prod", limit, modeltest.Azure, "o3", 1},
		{azure + "prod", limit, modeltest.Mistral, "", 1},
		{"openai-compat:https://shop.openai.azure.com/openai/deployments/prod?api-version=2024-10-21", "", modeltest.Azure, "gpt-5.6", 1},
		{"openai-compat:http://gateway.invalid/v1|prod", limit, modeltest.Azure, "gpt-5.6", 2},
		{"anthropic:claude-opus-5", "", modeltest.Anthropic, "", 0},
		{"anthropic:claude-opus-5", `"max_tokens":64000`, modeltest.Anthropic, "", 0},
		{"openrouter:anthropic/claude-opus-5", limit, modeltest.OpenRouter, "", 0},
		{"openai-compat:LOOPBACK/v1|qwen3", limit, modeltest.Ollama, "", 0},
	} {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprint(row.selector, " ", row.model, " ", stream), func(t *testing.T) {
				t.Parallel()
				a := newApp(t, row.selector, row.params, agent, modeltest.Service{Vendor: row.vendor, Model: row.model, Stream: stream, Turns: turns}.Serve)
				a.ptc(0, "run APP --debug", "got 42")
				a.sent(len(turns) + row.lessons)
				a.replays("got 42")
				a.ptc(0, "doctor APP --connect", "ready")
				a.sent(len(turns) + 2*row.lessons + 1)
				a.has(a.model.Requests()[len(turns)+row.lessons].Body, []string{`"tools"`})
			})
		}
	}
}

// Each phase has its own system text, under which the thoughts of the last would be refused.
func TestPhasesOnClaude(t *testing.T) {
	t.Parallel()
	const phased = `(agent.core/run-phased-result-value "Go." {"phases" [{"mission" "default" "max_turns" 1} {"mission" "other" "max_turns" 2}]})`
	service := modeltest.Service{Vendor: modeltest.Anthropic, Turns: []modeltest.Turn{{Program: "1"}, {}, {Program: "2"}, {Program: "(return 42)"}}}
	a := newApp(t, "anthropic:claude-opus-5", "", phased, service.Serve)
	a.write("shop.clj", `(ns shop {:visibility :prompt}) (defn total "The cost." [n] n)`)
	a.write("ptc.json", strings.Replace(manifest, `"default":{}`, `"default":{},"other":{"components":[{"id":"shop","path":"shop.clj"}]}`, 1))
	a.ptc(0, "run APP", "42")
	a.has(a.model.Requests()[2].Body, []string{"shop/total", `"signature"`})
}

func TestOllama(t *testing.T) {
	a := newApp(t, "ollama:qwen3", "", agent, modeltest.Service{Vendor: modeltest.Ollama, Turns: turns}.Serve)
	listener, err := net.Listen("tcp", "127.0.0.1:11434")
	if err != nil {
		t.Skip("Ollama's port is taken")
	}
	server := &http.Server{Handler: a.model.Config.Handler}
	defer server.Close()
	go func() { _ = server.Serve(listener) }() // it ends with the test
	a.ptc(0, "run APP", "got 42")
}

func TestEarlyEndings(t *testing.T) {
	for selector, vendor := range map[string]modeltest.Vendor{"openai:gpt-4o": modeltest.OpenAI, "openai:gpt-5.6": modeltest.OpenAI, "anthropic:m": modeltest.Anthropic} {
		for i, ending := range []string{"length", "refusal", "content_filter", "length", "refusal"} {
			if vendor == modeltest.Anthropic && ending == "content_filter" {
				continue
			}
			t.Run(selector+" "+ending, func(t *testing.T) {
				t.Parallel()
				service := modeltest.Service{Vendor: vendor, Stream: i > 2, Turns: []modeltest.Turn{{Text: "So far", Program: "(return 1)", Ending: ending}}}
				a := newApp(t, selector, "", `[`+request+` (agent.core/run-outcome "Go." {"max_turns" 2})]`, service.Serve)
				a.ptc(0, "run APP", `"content":"So far","finish_reason":"`+ending+`"`, `"input":10,"output":5`, `"reason":"`+ending+`"`)
				a.has(a.model.Requests()[2].Body, []string{"Nothing ran (" + ending + "). The reply"})
			})
		}
	}
}

func TestRetriesAreShownAndReplayed(t *testing.T) {
	t.Parallel()
	service := modeltest.Service{Turns: turns}
	a := newApp(t, "openai:gpt-5.6", "", `[`+agent+` (keys (:value (tool/runtime-usage {})))]`, modeltest.InTurn(
		modeltest.Busy(429, "Retry-After-Ms", "30"), modeltest.Raw(503, "no, "+key), service.Serve))
	a.ptc(0, "run APP --debug --trace-dir traces --envelope envelope.json", "got 42")
	a.file("envelope.json", `"model_retries":2`, `"workflow/llm-request":4`)
	a.file("traces/*", `"model_retries":2`, `"retries":2`)
	a.file(".ptc/*", `"attempts":[{"http_status":429,"wait_ms":`, `{"http_status":503,"wait_ms":`, `{"http_status":200,"wait_ms":0}]`)
	a.ptc(0, "report last --out -", "429, waited")
	a.ptc(0, "inspect last journal", "429, waited")
	a.replays("got 42")
}

func TestWhatFailsAtOnce(t *testing.T) {
	t.Parallel()
	a := newApp(t, "openai:m", "", request, modeltest.InTurn(
		modeltest.Raw(429, `{"error":{"type":"insufficient_quota"}}`), modeltest.Busy(429, "Retry-After", "90"), modeltest.Busy(429, "Retry-After", "0")))
	a.ptc(0, "run APP", `"retryable?":false`, "no credit")
	a.ptc(0, "run APP", `"retryable?":true`, "a wait of 90 s would pass the time limit")
	a.ptc(4, "doctor APP --connect", "connectivity_rate_limited")
	a.ptc(4, "doctor --cache m --host-config host.json", "HTTP 429")
	a.sent(4)
}

func batchOf(t testing.TB, runs int, limit func(int, modeltest.Script) modeltest.Script) *app {
	service := modeltest.Service{Vendor: modeltest.OpenRouter, Turns: []modeltest.Turn{{Program: "(return 1)"}}}
	a := newApp(t, "openrouter:m", "", agent, limit(50, service.Serve))
	a.write("in.jsonl", strings.Repeat("{}\n", runs))
	return a
}

func TestABatchAgainstARateLimit(t *testing.T) {
	t.Parallel()
	a := batchOf(t, 200, func(n int, s modeltest.Script) modeltest.Script { // a slow machine might never reach the limit
		return modeltest.InTurn(modeltest.Busy(429, "Retry-After", "0"), modeltest.PerSecond(n, s))
	})
	a.ptc(0, "batch APP --inputs in.jsonl --out out --max-in-flight 64", "200 of 200 runs passed")
	a.file("out/report.md", "| Turns | 200 |", fmt.Sprintf("| Retries | %d |", len(a.model.Requests())-200), "| Cost | 1050 |")
}

// BenchmarkRateLimit compares a batch of 200 with the three seconds that 50 a second must take.
func BenchmarkRateLimit(b *testing.B) {
	testbin.Path(b)
	for name, limit := range map[string]func(int, modeltest.Script) modeltest.Script{"window": modeltest.PerSecond, "bucket": modeltest.Bucket} {
		for _, inFlight := range []int{8, 64, 200} {
			b.Run(fmt.Sprint(name, "/", inFlight), func(b *testing.B) {
				for b.Loop() {
					a := batchOf(b, 200, limit)
					began := time.Now()
					a.ptc(0, fmt.Sprint("batch APP --inputs in.jsonl --out out --max-in-flight ", inFlight), "200 of 200 runs passed")
					b.ReportMetric(time.Since(began).Seconds()/3, "x-least")
					b.ReportMetric(float64(len(a.model.Requests())-200), "retries")
				}
			})
		}
	}
}
