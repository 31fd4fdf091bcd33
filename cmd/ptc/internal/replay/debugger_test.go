package replay

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/testkit/modeltest"
)

// These test ptc mcp --debug, which needs the same world as the commands.

type client struct {
	*world
	*mcp.ClientSession
}

func (w *world) debugger(flags string) *client {
	w.t.Helper()
	cmd := w.command(strings.Fields("mcp --debug .ptc " + flags)...)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(w.t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	w.must(err)
	w.t.Cleanup(func() { _ = session.Close() })
	return &client{w, session}
}

func (c *client) try(tool, format string, args ...any) (text string, failed bool) {
	c.t.Helper()
	r, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage("{" + fmt.Sprintf(format, args...) + "}")})
	c.must(err)
	return r.Content[0].(*mcp.TextContent).Text, r.IsError //nolint:forcetypeassert // a panic fails the test
}

// call calls a tool that must answer with JSON. The format gives the members of its arguments.
func (c *client) call(tool, format string, args ...any) string {
	c.t.Helper()
	text, failed := c.try(tool, format, args...)
	if failed || !json.Valid([]byte(text)) {
		c.t.Fatalf("%s: %s", tool, text)
	}
	return text
}

func (c *client) refuses(want, tool, format string, args ...any) {
	c.t.Helper()
	if text, failed := c.try(tool, format, args...); !failed || !strings.Contains(text, want) {
		c.t.Errorf("%s {%s}: got %s, want a refusal with %q", tool, format, text, want)
	}
}

func idOf(answer string) string {
	return decoded[struct {
		ID string `json:"run_id"`
	}]([]byte(answer)).ID
}

func TestDebuggerFindsAndTestsAFix(t *testing.T) {
	w := newWorld(t, shopModel)
	c := w.debugger("")
	says(t, c.call("inspect_runs", ""), `"runs":[],"total":0`)
	w.ptc(5, live+"--debug")
	const last = `"run_id": "last"`
	says(t, c.call("inspect_runs", `"status": "error", "limit": 1000`), `"model_calls":2`, `"total":1`)
	says(t, c.call("inspect_overview", last), `"id":"stock"`, `"last_failed_entry":2`, "How many units", "ptc.json")
	says(t, c.call("inspect_source", last+`, "entry": 1`), "stock/units")
	says(t, c.call("inspect_output", last+`, "entry": 1`), "stock/units", "nil")
	says(t, c.call("inspect_prompt", last+`, "prompt": 1, "field": "reply"`), "run_ptc_lisp")
	for _, step := range decoded[struct {
		Records []struct {
			Type     string `json:"type"`
			Position int    `json:"position"`
		} `json:"records"`
	}]([]byte(c.call("inspect_journal", last+`, "entry": 1, "limit": 3`))).Records {
		if want := map[string]string{"tool": `"on_hand":3`, "model": `"http_status":200`}[step.Type]; want != "" {
			says(t, c.call("inspect_call", last+`, "position": %d`, step.Position), `"arguments"`, want)
		} else {
			c.refuses("no recorded call", "inspect_call", last+`, "position": %d`, step.Position)
		}
	}

	w.ptc(0, "materialize ptc.json --target-mission default --component stock --source fixed.clj --out fix")
	const fix = `"override_descriptor": "fix/descriptor.json"`
	says(t, c.call("inspect_replay_check", last), `"match":true`)
	says(t, c.call("inspect_replay_check", last+", "+fix), `"match":false`, "then succeeds")
	says(t, c.call("mutate_resend_call", last+`, "prompt": 1, "times": 2, "append": "Think.", "replace": {"old": "together", "new": "in all"}, "confirm": true`),
		`"as_recorded":true,"attempt":1`, `"attempt":2`)
	says(t, w.asked()[3], "Think.", "in all")
	says(t, c.call("mutate_start_run", `"like_run": "last", "confirm": true, `+fix), `"result":7`)
	says(t, w.ptc(0, "replay check last"), "1 prompt", "the same result")

	for _, limit := range []string{"0", "-1", "1001", "1.5"} {
		for tool, run := range map[string]string{"runs": "", "source": last + ",", "output": last + ",", "prompt": last + ",", "journal": last + ","} {
			c.refuses("limit", "inspect_"+tool, `%s"limit": %s`, run, limit)
		}
	}
	c.refuses("by its id", "inspect_overview", `"run_id": %q`, w.dir+"/.ptc/"+idOf(c.call("inspect_overview", last))+".jsonl")
	c.refuses("there is no run", "inspect_overview", `"run_id": "none"`)
	c.refuses("no application", "mutate_start_run", `"confirm": true`)
	c.refuses("only a session", "mutate_fork_session", last+`, "confirm": true`)
}

func TestDebuggerPagesLongTexts(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`(ask (apply str (repeat 9000 "é")))`, "")
	w.ptc(0, live+"--debug")
	c := w.debugger("")
	type part struct {
		Text       string          `json:"text"`
		Next       json.RawMessage `json:"next"`
		NextOffset int             `json:"next_offset"`
	}
	var request, call string
	for p := (part{Next: []byte(`{"run_id":"last"}`)}); string(p.Next) != "null"; request += p.Text {
		p = decoded[part]([]byte(c.call("inspect_prompt", "%s", p.Next[1:len(p.Next)-1])))
	}
	for p := (part{}); call == "" || p.NextOffset > 0; call += p.Text {
		p = decoded[part]([]byte(c.call("inspect_call", `"run_id": "last", "position": 2, "offset": %d`, p.NextOffset)))
	}
	if strings.Count(request, "é") != 9000 || !json.Valid([]byte(call)) || !strings.Contains(call, request) {
		t.Errorf("the parts make %d and %d bytes", len(request), len(call))
	}
}

func TestDebuggerSessions(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow("1", "")
	c := w.debugger("--manifest ptc.json --host-config ptc-host.json")
	submit := func(id, mission, source string) string {
		t.Helper()
		return c.call("mutate_submit_form", `"run_id": %q, "mission": %q, "source": %q, "confirm": true`, id, mission, source)
	}
	first := idOf(c.call("mutate_start_session", `"input_json": "{\"n\": 9007199254740993}", "confirm": true`))
	says(t, submit(first, "typo", "1"), "unknown_mission")
	submit(first, "", `(def said (:content (llm/request {:messages [{:role :user :content "x"}]}))) (def at (System/currentTimeMillis))`)
	submit(first, "default", `(def n (:n (:value (tool/ticket {}))))`)
	state := submit(first, "", `[said at (:n data/input)]`)
	says(t, state, "reply 1", "9007199254740993")
	submit(first, "default", `(def n (:n (:value (tool/ticket {}))))`)
	says(t, c.call("inspect_runs", `"status": "running"`), first)

	second := idOf(c.call("mutate_undo_turn", `"run_id": %q, "confirm": true`, first))
	c.refuses("no open session", "mutate_submit_form", `"run_id": %q, "source": "1", "confirm": true`, first)
	third := idOf(c.call("mutate_fork_session", `"run_id": %q, "confirm": true`, first))
	early := idOf(c.call("mutate_fork_session", `"run_id": %q, "forms": 0, "confirm": true`, second))
	if again := submit(second, "", `[said at (:n data/input)]`); again != state || len(w.asked()) != 1 || w.tickets.Load() != 2 {
		t.Errorf("after %d requests and %d tickets, %s became %s", len(w.asked()), w.tickets.Load(), state, again)
	}
	says(t, submit(second, "default", `[n (:n (:value (tool/ticket {})))]`), "[1 3]")
	says(t, submit(third, "default", "n"), `"output":"2"`)
	says(t, submit(early, "", "said"), "unbound_var")
	c.refuses("from 0 to 4", "mutate_fork_session", `"run_id": %q, "forms": 5, "confirm": true`, first)
	c.call("mutate_close_session", `"run_id": %q, "confirm": true`, third)

	says(t, w.ptc(1, "replay check "+second), "record_incomplete", "still going")
	w.must(c.Close())
	w.unplug()
	says(t, w.ptc(0, "replay check "+first)+w.ptc(0, "replay check "+second), "1 prompt, 2 tool calls, 4 entries", "1 prompt, 2 tool calls, 5 entries")
}

func TestDebuggerNeedsConfirm(t *testing.T) {
	w := newWorld(t, modeltest.Program("(return 1)"))
	w.ptc(0, live+"--debug")
	c := w.debugger("--manifest ptc.json --host-config ptc-host.json")
	run := idOf(c.call("inspect_overview", `"run_id": "last"`))
	session := fmt.Sprintf(`"run_id": %q`, idOf(c.call("mutate_start_session", `"confirm": true`)))
	c.call("mutate_submit_form", "%s", session+`, "source": "(def x 1)", "confirm": true`)
	address, _ := w.serve(run)
	port := `"port": ` + strings.TrimPrefix(address, "http://127.0.0.1:")
	says(t, c.call("mutate_replay_seek", "%s", port+`, "position": 1, "confirm": true`), `"position":1`)

	snapshot := func() (all string) {
		files, err := os.ReadDir(filepath.Join(w.dir, ".ptc"))
		w.must(err)
		for _, f := range files {
			all += w.read(".ptc/" + f.Name())
		}
		return fmt.Sprint(all, w.received.Load(), c.call("inspect_replay_status", "%s", port), c.call("inspect_runs", ""))
	}
	before := snapshot()
	arguments := map[string]string{
		"mutate_start_run": `"input_json": "{}"`, "mutate_start_session": `"input_json": "{}"`, "mutate_submit_form": session + `, "source": "(def x 2)"`,
		"mutate_fork_session": session, "mutate_undo_turn": session, "mutate_close_session": session,
		"mutate_resend_call": `"prompt": 1, "run_id": "` + run + `"`, "mutate_replay_reset": port, "mutate_replay_seek": port + `, "position": 0`,
	}
	for tool, err := range c.Tools(t.Context(), nil) {
		w.must(err)
		mutates := strings.HasPrefix(tool.Name, "mutate_")
		if a := tool.Annotations; a.ReadOnlyHint == mutates || *a.DestructiveHint != mutates || strings.Contains(tool.Description, "needs confirm") != mutates {
			t.Errorf("%s is annotated %+v", tool.Name, a)
		}
		if mutates {
			for _, confirm := range []string{"", `, "confirm": false`, `, "confirm": "true"`} {
				c.refuses("confirm", tool.Name, "%s", arguments[tool.Name]+confirm)
			}
			delete(arguments, tool.Name)
		}
	}
	if snapshot() != before || len(arguments) > 0 {
		t.Errorf("something was sent or written, or these are not listed: %v", arguments)
	}
	says(t, c.call("mutate_submit_form", "%s", session+`, "source": "x", "confirm": true`), `"output":"1"`)
	says(t, c.call("mutate_replay_reset", "%s", port+`, "confirm": true`), `"position":0`)
	c.refuses("from 0 to 1", "mutate_replay_seek", "%s", port+`, "position": 2, "confirm": true`)
}

func TestDebuggerWithNoApplication(t *testing.T) {
	w := newWorld(t, counting)
	w.ptc(0, "repl --debug -e", "(def x (System/currentTimeMillis))", "-e", "(inc x)")
	says(t, w.ptc(0, "replay check last"), "2 entries")
	c := w.debugger("")
	says(t, c.call("mutate_submit_form", `"run_id": %q, "source": "(- *1 x)"`, idOf(c.call("mutate_fork_session", `"run_id": "last"`))), `"output":"1"`)
	for range 15 {
		c.call("mutate_start_session", "")
	}
	c.refuses("16 sessions are open", "mutate_start_session", "")
}

func TestDebuggerKeepsPrivateRunsBack(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`(ask (:word input))`, "")
	w.write("in.json", `{"word": "a-private-word"}`)
	w.ptc(0, live+"--debug --private-input in.json --private-output result.json")
	w.write("private.json", strings.Replace(w.read("ptc-host.json"), `"source": "mcp",`, `"source": "mcp", "data_class": "private_inspection",`, 1))
	c := w.debugger("--manifest ptc.json --host-config private.json")
	says(t, c.call("inspect_runs", ""), `"private":true`)
	for _, tool := range []string{"overview", "journal", "source", "output", "prompt", "replay_check"} {
		c.refuses("is private", "inspect_"+tool, `"run_id": "last"`)
	}
	c.refuses("is private", "inspect_call", `"run_id": "last", "position": 2`)
	c.refuses("is private", "mutate_resend_call", `"run_id": "last", "prompt": 1, "confirm": true`)
	c.refuses("is private", "mutate_fork_session", `"run_id": "last", "confirm": true`)
	for _, tool := range []string{"mutate_start_run", "mutate_start_session"} {
		c.refuses("is private", tool, `"like_run": "last", "confirm": true`)
		c.refuses("has private data", tool, `"confirm": true`)
	}
}
