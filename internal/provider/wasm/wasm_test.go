package wasm_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/testkit/testbin"
	"github.com/ptc/ptc/internal/testkit/wasmtest"
	"github.com/ptc/ptc/sandbox"
)

type object = map[string]any

// A project is a folder in which the built binary runs the alias "guest".
type project struct {
	t                 *testing.T
	dir               string
	install, manifest object
}

const workflow = `(ns app)
(defn run [input]
  (return {:inventory (kernel/mission-inventory "default")
           :values (mapv (fn [source] (let [o (kernel/eval-source "default" source)] (get o :value o)))
                         (get input "sources"))}))`

func newProject(t *testing.T, module []byte, tools object) *project {
	t.Helper()
	p := &project{t: t, dir: t.TempDir()}
	p.write("app.clj", []byte(workflow))
	p.write("guest.wasm", module)
	p.install = object{
		"source": "wasm", "installation_revision": "r1", "module": "guest.wasm", "sha256": "sha256:" + canon.Sum(module),
		"tools": tools, "ceilings": object{"timeout_ms": 60_000},
	}
	p.manifest = object{
		"version": 1,
		"workflow": object{"entry": "app/run", "components": []object{
			{"library": "kernel"}, {"id": "app", "path": "app.clj", "dependencies": []string{"kernel"}},
		}},
		"input":    object{"value": object{}},
		"missions": object{"default": object{"providers": []string{"guest"}}},
		"limits":   object{"evaluation_timeout_ms": 60_000, "workflow_timeout_ms": 120_000, "run_duration_ms": 120_000},
	}
	p.configure(object{})
	return p
}

func echoProject(t *testing.T) *project {
	t.Helper()
	return newProject(t, wasmtest.Unruly().Bytes(), object{"say": object{"effect": "read"}})
}

func (p *project) configure(config object) {
	p.manifest["providers"] = object{"mission": []object{{"name": "guest", "config": config}}}
}

func (p *project) write(name string, data []byte) {
	p.t.Helper()
	if err := os.WriteFile(filepath.Join(p.dir, name), data, 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// ptc saves the documents and runs a command with them.
func (p *project) ptc(args ...string) (stdout, stderr string) {
	p.t.Helper()
	for name, doc := range map[string]object{"ptc.json": p.manifest, "host.json": {"install": object{"guest": p.install}}} {
		text, err := json.Marshal(doc)
		if err != nil {
			p.t.Fatal(err)
		}
		p.write(name, text)
	}
	return command(p.t, p.dir, append(args, "--host-config", "host.json")...)
}

func command(t *testing.T, dir string, args ...string) (stdout, stderr string) {
	t.Helper()
	var said bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testbin.Path(t), args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &said, []string{"HOME=" + dir, "TMPDIR=" + dir}
	out, _ := cmd.Output() // the tests read the failure from stderr
	return string(out), said.String()
}

// evaluate returns the mission's inventory and the value of each source, as JSON.
func (p *project) evaluate(sources ...string) (inventory string, values []string) {
	p.t.Helper()
	p.manifest["input"] = object{"value": object{"sources": sources}}
	stdout, stderr := p.ptc("run", "ptc.json", "--trace-dir", ".")
	var result struct {
		Inventory string
		Values    []json.RawMessage
	}
	if err := json.Unmarshal([]byte(stdout), &result); err != nil {
		p.t.Fatalf("%v: %s", err, stderr)
	}
	for _, v := range result.Values {
		values = append(values, string(v))
	}
	return result.Inventory, values
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %s in %s", part, text)
		}
	}
}

const said = `{"status":"ok","value":{"dry_run":1.0}}`

func TestEachViceEndsInAnEnvelope(t *testing.T) {
	reasons := map[string]string{
		"exit": "domain_error", "invalid_result": "invalid_result", "output_limit": "invalid_result",
		"trap": "exception", "memory_limit": "exception",
	}
	vices := slices.DeleteFunc(wasmtest.Vices(), func(v wasmtest.Vice) bool { return v.Reason == "timeout" })
	tools, sources := object{"say": object{"effect": "read"}}, []string{}
	for _, vice := range vices {
		tools[vice.Name] = object{"effect": "read"}
		sources = append(sources, fmt.Sprintf("[(tool/%s {}) (tool/say {:dry-run 1.0})]", vice.Name))
	}
	_, values := newProject(t, wasmtest.Unruly().Bytes(), tools).evaluate(sources...)
	for i, vice := range vices {
		wantAll(t, values[i], `"details":"wasm_`+vice.Reason+": ", `"kind":"provider_error","reason":"`+reasons[vice.Reason]+`"`, said)
		if len(values[i]) > 1024+512 { // the details, and all else
			t.Errorf("%s: the envelope has %d bytes", vice.Name, len(values[i]))
		}
	}
}

func TestATimeoutIsRetryableOnlyForReads(t *testing.T) {
	p := newProject(t, wasmtest.Unruly().Bytes(), object{"loop": object{"effect": "read"}, "recurse": object{"effect": "write"}})
	p.configure(object{"timeout_ms": 30, "allow": []string{"loop", "recurse"}})
	_, values := p.evaluate("(tool/loop {})", "(tool/recurse {})")
	wantAll(t, values[0], `wasm_timeout: the call took more than 30ms`, `"reason":"timeout","retryable?":true`)
	wantAll(t, values[1], `"mutation_state":"indeterminate"`, `"reason":"timeout","retryable?":false`)
}

func TestCallsPassTheGateAndAreRecorded(t *testing.T) {
	counted := func(kind string) object {
		return object{"type": "object", "properties": object{"dry_run": object{"type": kind}}, "required": []string{"dry_run"}}
	}
	p := newProject(t, wasmtest.Unruly().Bytes(), object{
		"say":  object{"effect": "read", "model_visible": true, "description": "Echoes.", "input_schema": counted("number"), "output_schema": counted("integer")},
		"s":    object{"effect": "read"},
		"loop": object{"effect": "read", "model_visible": true},
	})
	p.install["grants"] = object{"clock": true, "folders": object{"data": "."}}
	p.configure(object{"allow": []string{"s", "say"}, "max_result_bytes": 30, "memory_bytes": 1 << 20})
	p.manifest["limits"].(object)["mission_capability_calls_per_name"] = 2
	inventory, values := p.evaluate(
		"(tool/say {})", "(tool/say {:dry-run 1.0})", "(tool/say {:dry-run 1.5})", "(tool/say {:dry-run 1})",
		`(tool/s {:text "more than thirty bytes in all"})`, "(tool/loop {})")
	for i, want := range []string{"invalid_arguments", said, "output_schema_mismatch", "capability_quota", "wasm_output_limit", "unknown_tool"} {
		wantAll(t, values[i], want)
	}
	wantAll(t, inventory, `"capabilities":[{"name":"say","call":"(tool/say arguments)","description":"Echoes.","effect":"read","input_schema":{`)
	if strings.Count(inventory, `"name"`) != 1 {
		t.Errorf("a hidden or withheld tool is in %s", inventory)
	}

	traces, _ := filepath.Glob(filepath.Join(p.dir, "*.jsonl"))
	if len(traces) != 1 {
		t.Fatalf("the traces are %v", traces)
	}
	trace, _ := os.ReadFile(traces[0])
	wantAll(t, string(trace), `"provider":"guest"`, `"name":"say"`, "capability-stopped",
		`"clock":true,"folders":["data"],"memory_bytes":1048576,"module_sha256":"`+canon.Sum(wasmtest.Unruly().Bytes())+`","source":"wasm"`)
	if text := string(trace); strings.Contains(text, p.dir) || strings.Contains(text, "thirty") {
		t.Errorf("a path or a payload is in %s", trace)
	}
}

func TestModelsAndDoctor(t *testing.T) {
	p := echoProject(t)
	stdout, _ := p.ptc("models")
	wantAll(t, stdout, `"alias":"guest"`, `"source":"wasm"`, `"destinations":["mission"]`)

	row := func(name, status, code string) string {
		return fmt.Sprintf(`{"code":%q,"name":"provider/guest/%s","status":%q}`, code, name, status)
	}
	stdout, _ = p.ptc("doctor", "ptc.json")
	wantAll(t, stdout, row("local", "pass", "available"), row("connectivity", "skipped", "requires_connect"))
	if entries, _ := os.ReadDir(p.dir); len(entries) != 4 {
		t.Errorf("something was compiled: %v", entries)
	}
	stdout, _ = p.ptc("doctor", "ptc.json", "--connect")
	wantAll(t, stdout, row("connectivity", "pass", "available"), `"readiness":"ready"`)

	_, stderr := newProject(t, []byte("text"), p.install["tools"].(object)).ptc("doctor", "ptc.json", "--connect")
	wantAll(t, stderr, "active_preflight/connectivity_protocol_error", "not a binary WebAssembly module")
}

func TestRefusals(t *testing.T) {
	set := func(key string, value any) func(*project) { return func(p *project) { p.install[key] = value } }
	schema := func(key string, schema object) func(*project) {
		return set("tools", object{"say": object{"effect": "read", key: schema}})
	}
	module := func(wasm []byte) func(*project) {
		return func(p *project) {
			p.write("guest.wasm", wasm)
			p.install["sha256"] = "sha256:" + canon.Sum(wasm)
		}
	}
	const shape, local = "host/host_schema_invalid", "local_preflight/environment_unavailable"
	for _, c := range []struct {
		change     func(*project)
		code, says string
	}{
		{func(p *project) { delete(p.install, "sha256") }, shape, "sha256"},
		{set("sha256", strings.Repeat("0", 64)), shape, "64 lower-case hex digits"},
		{set("tools", object{}), shape, "at least one tool"},
		{set("grants", object{"network": true}), shape, "network"},
		{set("ceilings", object{"memory_bytes": 1}), shape, "memory_bytes"},
		{schema("output_schema", object{"type": "string", "pattern": "a+"}), shape, `"pattern"`},
		{schema("input_schema", object{"type": "array"}), shape, "object"},
		{schema("input_schema", object{"type": "object", "properties": object{"dry-run": object{"type": "boolean"}}}), shape, `"dry_run"`},
		{set("tools", object{"say": object{"effect": "write"}}), "provider_declaration/selection_invalid", "allow"},
		{func(p *project) { p.configure(object{"memory_bytes": 1 << 30}) }, "provider_declaration/selection_invalid", "memory_bytes"},
		{func(p *project) {
			p.manifest["providers"], p.manifest["missions"] = object{"workflow": []object{{"name": "guest"}}}, object{}
		}, "provider_declaration/placement_denied", "providers.mission"},
		{set("module", "absent.wasm"), local, "absent.wasm"},
		{set("sha256", "sha256:"+strings.Repeat("0", 64)), local, "is sha256:" + canon.Sum(wasmtest.Unruly().Bytes())},
		{set("grants", object{"folders": object{"data": "app.clj"}}), local, "is not a folder"},
		{module(make([]byte, sandbox.MaxModuleBytes+1)), local, "large"},
		{module(wasmtest.Unruly().Bytes()[:100]), "provider_acquisition/provider_protocol_error", "malformed"},
		{module(wasmtest.Guest{Pages: 2000}.Bytes()), "provider_acquisition/provider_unavailable", "over the limit"},
	} {
		p := echoProject(t)
		c.change(p)
		_, stderr := p.ptc("run", "ptc.json")
		wantAll(t, stderr, "error: "+c.code, c.says)
	}
}

func TestTheExample(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../../examples/wasm-tool")); err != nil {
		t.Fatal(err)
	}
	if said, err := exec.CommandContext(t.Context(), "sh", filepath.Join(dir, "build.sh")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	stdout, stderr := command(t, dir, "run", "ptc.json", "--host-config", "host.json")
	readme, _ := os.ReadFile(filepath.Join(dir, "README.md"))
	if stdout == "" || !strings.Contains(string(readme), "# "+stdout) {
		t.Errorf("the README does not show %s%s", stdout, stderr)
	}

	// The example's own files lie just outside the folder that it is granted.
	if err := os.Symlink("../README.md", filepath.Join(dir, "data", "link")); err != nil {
		t.Fatal(err)
	}
	read := func(file string) string {
		return fmt.Sprintf(`(:value (kernel/eval-source "default" %q))`, fmt.Sprintf(`(tool/csv.read {:file %q})`, file))
	}
	stdout, stderr = command(t, dir, "repl", "-m", "ptc.json", "--host-config", "host.json", "-e", read("../README.md"), "-e", read("link"), "-e", read("stock.csv"))
	if strings.Count(stdout, `"domain_error"`) != 2 || !strings.Contains(stdout, "Hinge") || strings.Contains(stdout, "sandbox") {
		t.Errorf("got %s%s", stdout, stderr)
	}
}
