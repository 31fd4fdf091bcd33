package kernel

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
	"github.com/ptc/ptc/internal/wording"
)

func withNotes(t *testing.T, body string) *Config {
	t.Helper()
	hidden := tool("notes.purge", provider.Write, answering("1", nil))
	hidden.ModelVisible = false
	c := application(t, body, tool("notes.list", provider.Read, answering(`[{"id":7}]`, nil)), hidden)
	b, err := bundle.Build(t.Context(), bundle.Component{ID: "desk", Source: `(ns desk) (defn tally "Counts the notes." [] (count (:value (tool/notes.list {}))))`})
	if err != nil {
		t.Fatal(err)
	}
	c.Missions["default"] = Mission{Bundle: b, Providers: []string{"go"}}
	c.Missions["other"] = Mission{Providers: []string{"go"}}
	return c
}

func TestAMissionFindsItsVisibleTools(t *testing.T) {
	s := mustNew(t, withNotes(t, "1")).Open(new(Options), PerEvaluation)
	for _, step := range [][3]string{
		{"default", `(apropos "notes")`, "(tool/notes.list {})\n(desk/tally) ; Counts the notes.\n" + `["tool/notes.list" "desk/tally"]`},
		{"default", `(apropos "purge")`, `(dir "SERVER") for one of: notes`},
		{"default", `(doc "tool/notes.purge")`, "No documentation found"},
		{"default", `(doc tool/notes.list)`, "{:status :ok :value RESULT}"},
		{"default", `(desk/tally) (doc "notes.list")`, `Its last answer was [1 × {"id" integer}]`},
		{"other", `(doc tool/notes.list)`, "has not answered yet"},
		{"other", `(map :id (tool/notes.list {}))`, "the items of a map are [key value] pairs"},
	} {
		e := s.Eval(t.Context(), step[0], "", step[1])
		got := strings.Join(e.Prints, "\n") + "\n" + e.Value.Brief() + e.Clue
		if e.Err != nil || !strings.Contains(got, step[2]) {
			t.Errorf("%s gives %s and %v", step[1], got, e.Err)
		}
	}
	if calls := s.Usage().MissionCalls["notes.list"]; calls != 2 {
		t.Errorf("%d calls", calls)
	}
}

// firstRequest runs an agent whose model answers with program, and returns its result, and its request as sent and as a fixture knows it.
func firstRequest(t *testing.T, c *Config, program string) (result, sent, unworded string) {
	t.Helper()
	reply, _ := json.Marshal(map[string]any{"tool_calls": []any{map[string]any{"id": "1", "name": "run_ptc_lisp", "args": map[string]string{"program": program}}}})
	model := tool(provider.ModelRequest, provider.Read, func(context.Context) (string, error) { return string(reply), nil })
	c.Providers = append(c.Providers, Provider{Provider: record.Provider{Alias: "m", Destination: "workflow", Model: true, Default: true, Tools: []provider.Capability{model}}})
	book := new(wording.Book)
	listen := func(call *toolgate.Call, next toolgate.Gate) error {
		if call.Tool.Name == provider.ModelRequest && sent == "" {
			sent, unworded = string(call.JSON), string(book.Unworded(call.JSON))
		}
		return next.Pass(call)
	}
	result = shown(mustNew(t, c).Run(t.Context(), &Options{Wording: book, Links: toolgate.Links{Outside: []toolgate.Link{listen}}}))
	return result, sent, unworded
}

func TestAnAgentIsShownToolsAndContract(t *testing.T) {
	const body = `(agent.core/run-result-value "Count." {})`
	c := withNotes(t, body)
	c.Result, _ = contract.ParseSchema([]byte(`{"type":"object","properties":{"note_count":{"type":"integer"}}}`))
	result, sent, unworded := firstRequest(t, c, "```clojure\n(return {\"note_count\" (desk/tally)})\n```")
	if result != `{"note_count":1}` {
		t.Errorf("a fenced program gives %s", result)
	}
	for part, want := range map[string]bool{"(desk/tally)": true, "(tool/notes.list {})": true, "note_count": true, "notes.purge": false} {
		if strings.Contains(sent, part) != want {
			t.Errorf("%s: want %v in %s", part, want, sent)
		}
	}

	// Older releases showed neither, and their fixtures must still be found.
	c = withNotes(t, body)
	c.Providers[0].Tools[0].ModelVisible = false
	if _, _, older := firstRequest(t, c, "(return {})"); older != unworded || older == "" {
		t.Errorf("a fixture knows the request as\n%s, and knew it as\n%s", unworded, older)
	}
}

func TestAFenceDoesNotPassForTerminal(t *testing.T) {
	c := withNotes(t, `(agent.core/run-phased-result-value "Count." {"phases" [{"mission" "default" "max_turns" 1 "terminal_only" true}]})`)
	if result, _, _ := firstRequest(t, c, "```\n(def n 1) (return n)\n```"); !strings.Contains(result, "turn-limit") {
		t.Error(result)
	}
}
