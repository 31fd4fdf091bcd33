package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// eachVersion runs a test with the protocol that asks by requests, and with the one that asks by results.
func eachVersion(t *testing.T, test func(t *testing.T, version string)) {
	t.Parallel()
	for _, version := range []string{"2025-11-25", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, version)
		})
	}
}

// approve sends the second tool what a reply says to, with more members.
func (c *user) approve(reply, more string) string {
	c.t.Helper()
	_, arguments, _ := strings.Cut(reply, "exactly this:\n")
	arguments, _, _ = strings.Cut(arguments, "\n")
	return c.call(c.t.Context(), approveName, json.RawMessage(strings.TrimSuffix(arguments, "}")+more+"}"))
}

func TestAProgramPausesBeforeAWrite(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	c := d.connect(nil, "")
	list, _ := c.ListTools(t.Context(), nil)
	if len(list.Tools) != 2 || !*list.Tools[0].Annotations.DestructiveHint || *list.Tools[1].Annotations.DestructiveHint {
		t.Fatalf("the tools are %+v", list.Tools)
	}
	first := c.expect(c.eval(`(def order (tool/shop.get_order {:id 1})) (println "found")
		(pmap #(tool/shop.refund {:id %}) [1 2]) (run! #(tool/shop.notify {:id %}) [3 4 5]) :done`),
		`paused: …2 calls…{"calls":[{"tool":"shop.refund","arguments":{"id":1}},{"tool":"shop.refund","arguments":{"id":2}}]}`)
	d.expect(`get_order {"id":1}`)

	c.converse(`order`, "! error: unbound_var…")
	c.expect(c.approve(strings.Replace(first, `"id":2`, `"id":9`, 1), ""), "! Nothing ran…")
	second := c.expect(c.approve(first, ""), `paused: …"shop.notify"…2 writes sent…`)
	c.expect(c.approve(first, ""), "! Nothing ran…")
	d.expect(`refund {"id":1}`, `refund {"id":2}`)

	c.expect(c.approve(second, `,"also_later_calls":true`), "printed:\nfound\nvalue: :done\n5 writes sent…")
	d.expect(`notify {"id":3}`, `notify {"id":4}`, `notify {"id":5}`)
	c.converse(`order`, `{"id" 1}`, `(tool/shop.notify {:id 6})`, "paused: …") // the approval was that program's
	d.expect()
}

func TestAnApprovalIsNotForWhatTheProgramHasBecome(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	c := d.connect(nil, "")
	c.eval(`(def id 1)`)
	paused := c.eval(`(tool/shop.refund {:id id})`)
	c.eval(`(def id 2)`)
	c.expect(c.approve(paused, ""), "! error: journal_mismatch…send it again…")
	paused = c.eval(`(when id (tool/shop.refund {:id id})) (def done true)`)
	c.eval(`(def id nil)`)
	c.expect(c.approve(paused, ""), "! error: journal_mismatch…Nothing that it defined was kept.")
	c.converse(`done`, "! error: unbound_var…")
	d.expect()
}

func TestLongArgumentsAreShownInBrief(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	c := d.connect(nil, "")
	paused := c.expect(c.eval(`(count (:text (tool/shop.notify {:text (apply str (repeat 50000 "é")) :id 7})))`), `paused: …[100000 bytes in all, sha256 …"id":7…`)
	if len(paused) > 2000 {
		t.Errorf("the reply has %d bytes", len(paused))
	}
	c.expect(c.approve(paused, ""), "50000\n…")
}

func TestThePersonIsAskedByElicitation(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string) {
		d := newDepot(t)
		var questions []string
		c := d.connect(&mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			questions = append(questions, r.Params.Message)
			if strings.Contains(r.Params.Message, `shop.refund {"id":2}`) {
				return &mcp.ElicitResult{Action: "decline"}, nil
			}
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"all": strings.Contains(r.Params.Message, "notify")}}, nil
		}}, version)
		c.converse(`(run! #(tool/shop.notify {:id %}) [7 8 9]) (mapv #(try (tool/shop.refund {:id %}) (catch Exception _ :no)) [1 2])`,
			`[{"id" 1} :no]`+"\n4 writes sent…1 call failed:\n"+`- tool/shop.refund {"id":2}: …did not approve it`)
		d.expect(`notify {"id":7}`, `notify {"id":8}`, `notify {"id":9}`, `refund {"id":1}`)
		if len(questions) != 3 {
			t.Errorf("it asked %q", questions)
		}
		got := c.eval(`(count (mapv #(tool/shop.refund {:id %}) (range 20 32)))`)
		if strings.HasPrefix(got, "paused") { // where a request may ask only so often
			got = c.approve(got, "")
		}
		c.expect(got, "12\n12 writes sent…")
	})
}

func TestWritesCanBeSettledInAdvance(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	d.connect(nil, "", "--allow-writes=other.*,shop.not*").converse(`(tool/shop.notify {:id 1})`, `{"id" 1}…`, `(tool/shop.refund {:id 1})`, "paused…")
	d.expect(`notify {"id":1}`)
	c := d.connect(nil, "", "--read-only")
	c.converse(`(tool/shop.get_order {:id 1}) (tool/shop.refund {:id 1})`, "! error: tool_error…read-only…")
	d.expect(`get_order {"id":1}`)
	if tool := c.tool(); !tool.Annotations.ReadOnlyHint || strings.Contains(tool.Description, "refund") {
		t.Errorf("%+v\n%s", tool.Annotations, tool.Description)
	}
}

func TestAClientMayRespellNumbers(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	d.AddTool(&mcp.Tool{Name: "put", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return says("got " + string(r.Params.Arguments)), nil
		})
	c := d.connect(nil, "")
	paused := c.expect(c.eval(`(tool/shop.put {:n [1.0 1e3 1e20 1e-7 -0.0 9007199254740993]})`), `paused…,"9007199254740993"]…`)
	send := func(numbers string) string {
		return c.call(t.Context(), approveName, json.RawMessage(`{"calls":[{"tool":"shop.put","arguments":{"n":[`+numbers+`]}}]}`))
	}
	c.expect(send(`1,1000,100000000000000000000,1e-7,0,9007199254740992`), "! Nothing ran…")
	c.expect(send(`1,1001,100000000000000000000,1e-7,0,"9007199254740993"`), "! Nothing ran…")
	c.expect(send(`1,1000,100000000000000000000,1e-7,0,"9007199254740993"`), `"got …,9007199254740993]…1 write sent…`)
	c.expect(c.approve(paused, ""), "! Nothing ran…")
}

func TestManyLongCallsAreAskedAboutInTurn(t *testing.T) {
	t.Parallel()
	const program = `(count (pmap #(tool/shop.notify {:id % :text (apply str (repeat 3900 "x"))}) (range 8)))`
	d := newDepot(t)
	c := d.connect(nil, "")
	second := c.expect(c.approve(c.expect(c.eval(program), "paused: …5 calls…"), ""), "paused: …3 calls…5 writes sent…")
	c.expect(c.approve(second, ""), "8\n8 writes sent…")
	c.expect(c.approve(c.eval(program), `,"also_later_calls":true`), "8\n8 writes sent…")

	for all, want := range map[bool]string{false: "5 3 ", true: "5 "} {
		asked := ""
		d.connect(&mcp.ClientOptions{ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			asked += fmt.Sprint(strings.Count(r.Params.Message, "\n\n"), " ")
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"all": all}}, nil
		}}, "").converse(program, "8\n8 writes sent…")
		c.expect(asked, want)
	}
}

func TestACanceledProgramEndsAndItsWritesAreTold(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	ctx, cancel := context.WithCancel(t.Context())
	c := d.connect(&mcp.ClientOptions{ElicitationHandler: func(asking context.Context, _ *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		cancel()
		<-asking.Done()
		return nil, asking.Err()
	}}, "2025-11-25", "--allow-writes=shop.notify")
	c.send(ctx, map[string]string{"program": `(tool/shop.notify {:id 1}) (tool/shop.refund {:id 2})`})
	got := "1"
	for deadline := time.Now().Add(time.Minute); got == "1" && time.Now().Before(deadline); { // nothing says when a cancellation has arrived
		got = c.eval(`1`)
	}
	c.expect(got, "1\nEarlier, program … was canceled after 1 write sent…shop.notify…")
	c.converse(`1`, "1")
	c.expect(c.call(t.Context(), approveName, json.RawMessage(`{"calls":[{"tool":"shop.refund","arguments":{"id":2}}]}`)), "! Nothing ran…")
	d.expect(`notify {"id":1}`)
}

func TestDroppedQuestionsGiveWay(t *testing.T) {
	t.Parallel()
	c, ended := &client{}, 0
	var states []string
	for range maxOpenQuestions + 2 {
		states = append(states, c.putOff(&exchange{cancel: func() { ended++ }}, &question{}).RequestState)
	}
	for i, state := range states {
		if isOpen := c.takeExchange(state) != nil; isOpen != (i >= 2) || ended != 2 {
			t.Errorf("question %d is open: %v; %d have ended", i, isOpen, ended)
		}
	}
}

func TestAProgramThatHasWrittenIsNotToBeSentAgain(t *testing.T) {
	t.Parallel()
	c := newDepot(t).connect(nil, "", "--allow-writes=shop.notify")
	c.eval(`(def id 1)`)
	paused := c.eval(`(tool/shop.notify {:id 5}) (tool/shop.refund {:id id})`)
	c.eval(`(def id 2)`)
	c.expect(c.approve(paused, ""), "! error: journal_mismatch…a program for the rest…1 write sent…")
}

func TestWriteFlagsWithAManifest(t *testing.T) {
	t.Parallel()
	dir := shop(t, "")
	if out, _ := ptcMCP(t, dir, "--manifest", "project.json", "--allow-writes=t.big").CombinedOutput(); !strings.Contains(string(out), "cannot be given together") {
		t.Errorf("a pattern gave %s", out)
	}
	host := filepath.Join(dir, "host.json")
	text, _ := os.ReadFile(host)
	if err := os.WriteFile(host, bytes.Replace(text, []byte(`"write"`), []byte(`"write","model_visible":true`), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	c := connect(t, dir, "--manifest", "project.json", "--mission", "tools", "--read-only")
	if described := c.tool().Description; strings.Contains(described, "exit") || !strings.Contains(described, "t.big") {
		t.Error(described)
	}
	c.converse(`(:reason (tool/t.exit {}))`, ":declined\n1 call failed…")
}

func TestAWriteUnderWayAtAPauseIsMadeOnce(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	d.add("ship", "Takes a while.", false, func(context.Context, *mcp.CallToolRequest) *mcp.CallToolResult {
		time.Sleep(200 * time.Millisecond)
		return says("shipped")
	})
	c := d.connect(nil, "", "--allow-writes=shop.ship")
	paused := c.expect(c.eval(`(pmap #(if (= % 1) (tool/shop.ship {:id %}) (tool/shop.refund {:id %})) [1 2])`), "paused: …1 call…")
	c.expect(c.approve(paused, ""), `["shipped" {"id" 2}]`+"\n2 writes sent…")
	d.expect(`ship {"id":1}`, `refund {"id":2}`)
}

func TestAPausedProgramNeverGetsAnothersLastValue(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	c := d.connect(nil, "")
	const program = `(tool/shop.refund {:id 1}) (count *1)`
	c.eval(`[1 2 3]`)
	c.expect(c.approve(c.eval(program), ""), "3\n…")
	c.eval(`[1 2 3]`)
	paused := c.eval(program)
	for range 4 {
		c.eval(`"another value"`)
	}
	c.expect(c.approve(paused, ""), "3\n…")
	c.converse(`[*1 *2]`, `[3 "another value"]`)
	d.expect(`refund {"id":1}`, `refund {"id":1}`)
}

func TestWhatPausedProgramsKeepGivesWay(t *testing.T) {
	t.Parallel()
	c := newDepot(t).connect(nil, "")
	var paused []string
	for id := range 6 { // together they pass the heap quota
		c.expect(c.eval(`(let [s (apply str (repeat 1000 "x"))] (apply str (repeat 13000 s)))`), `"xxx…`)
		paused = append(paused, c.eval(fmt.Sprintf(`(tool/shop.refund {:id %d}) (count *1)`, id)))
	}
	c.expect(c.approve(paused[5], ""), "13000000\n…")
	c.expect(c.approve(paused[0], ""), "! error: …*1 was forgotten…1 write sent…")
}

func saving(source string) string { return fmt.Sprintf(`(tool/library.save {:source %q})`, source) }

func TestAPausedProgramKeepsItsLibrary(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	c := d.connect(nil, "", "--library", "lib", "--allow-writes=library.save")
	c.eval(saving(`(defn id "One." [] 1)`))
	paused := c.eval(`(tool/shop.get_order {:id (lib/id)}) ` + saving(`(defn id "Two." [] 2)`) + ` (tool/shop.refund {:id 7}) (lib/id)`)
	c.converse(`(lib/id)`, "2")
	c.expect(c.approve(paused, ""), "1\n2 writes sent…")
	c.converse(`(lib/id)`, "2")
	d.expect(`get_order {"id":1}`, `refund {"id":7}`)
}

func TestDefinitionsCallWhatWasSavedLast(t *testing.T) {
	t.Parallel()
	c := connect(t, t.TempDir(), "--library", "lib", "--allow-writes")
	c.eval(saving(`(defn rate "One." [] 1)`))
	c.converse(`(defn price [x] (* x (lib/rate))) (price 10)`, "10")
	c.eval(saving(`(defn rate "Two." [] 2)`))
	c.converse(`(price 10)`, "20")
}

func TestAProgramThatDoesNotCompileHasNotRun(t *testing.T) {
	t.Parallel()
	connect(t, t.TempDir()).converse(`nope`, "! error: unbound_var…Nothing ran.", `(+ 1`, "! error: parse_error…Nothing ran.",
		`(declare later) (later)`, "! error: …Nothing that it defined was kept.")
}
