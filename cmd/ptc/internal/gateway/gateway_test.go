package gateway

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/testbin"
	"github.com/ptc/ptc/internal/testkit/wait"
)

func TestAFailedCallIsNeverHidden(t *testing.T) {
	t.Parallel()
	newDepot(t).connect(nil, "", "--allow-writes").converse(
		`(tool/shop.refund {:id 13}) "done"`, "! error: tool_error: tool/shop.refund failed: order 13 is locked…",
		`(try (tool/shop.refund {:id 13}) (catch Exception _ nil)) "done"`,
		"\"done\"\n1 write sent, and not undone:\n- tool/shop.refund {\"id\":13}: it FAILED\n1 call failed:\n- tool/shop.refund {\"id\":13}: order 13 is locked")
}

func TestTheNextTryMayReuseReads(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	c := d.connect(nil, "", "--allow-writes")
	again := func(program string) string {
		return c.send(t.Context(), map[string]any{"program": program, "reuse_reads": true})
	}
	const reads = `(def orders (mapv #(tool/shop.get_order {:id %}) [1 2])) `
	c.converse(reads+`(inc (first orders))`, `! error: type_error…"reuse_reads": true…2 calls…`)
	c.expect(again(reads+`(mapp :id orders)`), "! error: unbound_var…reuse_reads…")
	c.expect(again(reads+`(inc (tool/shop.get_order {:id 3}))`), "! error…3 calls…")
	c.expect(again(reads+`(map :id orders)`), "[1 2]")
	d.expect(`get_order {"id":1}`, `get_order {"id":2}`, `get_order {"id":3}`)

	c.converse(reads+`(tool/shop.refund {:id 1}) (fail 1)`, "! failed: 1…- tool/shop.refund {\"id\":1}") // they may be stale now
	c.expect(again(reads+`1`), "1")
	d.expect(`get_order {"id":1}`, `get_order {"id":2}`, `refund {"id":1}`, `get_order {"id":1}`, `get_order {"id":2}`)
}

func TestAReplyUsesItsRoom(t *testing.T) {
	t.Parallel()
	c := connect(t, t.TempDir())
	long := strings.Repeat("x", 17_000)
	c.converse(
		`(apply str (repeat 17000 "x"))`, `"`+long+`"`,
		`(println *1)`, "printed:\n"+long+"\nvalue: nil",
		`(println (vec (range 2000)))`, "printed:\n[0 1 … 1998 1999]\nvalue: nil",
		`(println (apply str (repeat 30000 "x")))`, "printed:\n"+long+"…To see the rest…",
		`{"rows" (mapv (fn [n] {"n" n}) (range 9000)) "cursor" "next"}`, `{"rows" [{"n" 0} … of 9000 shown)] "cursor" "next"}…`)
	for _, whole := range []string{`(apply str (repeat 30000 "é\n"))`, `{:a 1 :b [{:c (mapv str (range 9000))}]}`, `(zipmap (range 9000) (range))`} {
		text, rest, _ := strings.Cut(c.eval(whole), "get the rest with ")
		if len(text) < 15_000 || len(text) > 21_000 {
			t.Errorf("%s gave %d bytes", whole, len(text))
		}
		c.converse(`(pos? (count `+strings.TrimSuffix(rest, ".")+`))`, "true")
	}
}

func TestAnImageReachesTheClient(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	d.add("photo", "", true, func(context.Context, *mcp.CallToolRequest) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "a cat"}, &mcp.ImageContent{Data: []byte("PNG"), MIMEType: "image/png"}}}
	})
	r, err := d.connect(nil, "").CallTool(t.Context(), &mcp.CallToolParams{Name: runTool, Arguments: map[string]string{"program": `{:found (tool/shop.photo {})}`}})
	if err != nil || len(r.Content) != 2 {
		t.Fatalf("%+v, %v", r.Content[0], err)
	}
	if text, image := r.Content[0].(*mcp.TextContent).Text, r.Content[1].(*mcp.ImageContent); !matches(text, `{:found ["a cat" {…"data" "(attachment 1)"…`) || string(image.Data) != "PNG" {
		t.Errorf("%s and %+v", text, image)
	}
}

func TestWhatServersSayIsPassedOn(t *testing.T) {
	eachVersion(t, func(t *testing.T, version string) {
		d := newDepot(t)
		d.add("ask", "", true, func(ctx context.Context, r *mcp.CallToolRequest) *mcp.CallToolResult {
			_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "half"})
			if answer, ok := r.Params.InputResponses["q"].(*mcp.ElicitResult); ok {
				return says(fmt.Sprint(answer.Content["name"]))
			}
			schema := map[string]any{"type": "object", "properties": map[string]any{"name": map[string]any{"type": "string"}}}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": &mcp.ElicitParams{Message: "Who?", RequestedSchema: schema}}}
		})
		heard := make(chan string, 100)
		c := d.connect(&mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": "asked " + r.Params.Message}}, nil
			},
			ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { heard <- r.Params.Message },
			ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { heard <- "changed" },
		}, version)
		await := func(want string) {
			for timeout := time.After(wait.Patience); ; {
				select {
				case got := <-heard:
					if got == want {
						return
					}
				case <-timeout:
					t.Fatalf("the client never heard %q", want)
				}
			}
		}
		c.expect(c.InitializeResult().Instructions, "…shop.* says:\nPrices are in cents.")
		params := &mcp.CallToolParams{Name: runTool, Arguments: map[string]string{"program": `(tool/shop.ask {})`}}
		params.SetProgressToken("p")
		r, err := c.CallTool(t.Context(), params)
		if err != nil {
			t.Fatal(err)
		}
		c.expect(r.Content[0].(*mcp.TextContent).Text, `"asked…Who?…`)
		await("half")

		d.add("restock", "", true, func(context.Context, *mcp.CallToolRequest) *mcp.CallToolResult { return says("new") })
		for !strings.Contains(c.tool().Description, "restock") {
			await("changed")
		}
		c.converse(`(tool/shop.restock {})`, `"new"`)
	})
}

func TestADeadServerIsNamedAndTheOthersWork(t *testing.T) {
	t.Parallel()
	dir := newDepot(t).serversFile(`,"gone":{"command":"ptc-no-such-command"},"me":{"command":"ptc","args":["mcp","--servers","mcp.json"]}`)
	c := connect(t, dir, "--servers", "mcp.json")
	c.expect(c.tool().Description, "…Not available: …gone …")
	c.converse(`(tool/shop.get_order {:id 1})`, `{"id" 1}`, `(tool/gone.read {})`, "! error: unknown_tool…Not available: gone …ptc-no-such-command…")
}

// stock gives a depot so many more tools.
func (d *depot) stock(tools int) {
	nouns := strings.Fields("invoice customer ticket branch channel calendar document payment project label")
	for i := range tools {
		verb, noun := []string{"get", "list", "search", "count"}[i%4], fmt.Sprint(nouns[i/4%10], i/40)
		d.add(verb+"_"+noun, fmt.Sprintf("Will %s the %s of an account, with paging and a filter on its text.", verb, noun), true,
			func(context.Context, *mcp.CallToolRequest) *mcp.CallToolResult { return says(`{"total":1}`) })
	}
}

func TestAnyNumberOfToolsFitTheDescription(t *testing.T) {
	t.Parallel()
	for tools, want := range map[int]string{0: "…(tool/shop.refund {})…Refunds an order.…", 20: "….get_invoice0{id? text?}…", 50: "… .get_label0 …", 1500: "…1,503 tools…shop. (1503)…"} {
		d := newDepot(t)
		d.stock(tools)
		c := d.connect(nil, "")
		if text := c.expect(c.tool().Description, want); len(text) > maxDescription || !matches(text, "…apropos…JSON has string keys…") {
			t.Errorf("with %d tools it has %d bytes:\n%s", tools, len(text), text)
		}
		c.converse("", "…json/parse-string gives nil…Prices are in cents.", `(tool/shop.get_order {:id 1})`, `{"id" 1}`)
	}
}

func TestASavedFunctionIsThereOnALaterDay(t *testing.T) {
	t.Parallel()
	d, library := newDepot(t), t.TempDir()
	c := d.connect(nil, "", "--library", library)
	paused := c.expect(c.eval(`(tool/library.save {:source "(defn order-id \"Looks an order up.\" [n] (:id (tool/shop.get_order {:id n})))"})`), "paused…Looks an order up…")
	c.expect(c.approve(paused, ""), "…lib/order-id…")
	c.converse(`(lib/order-id 4)`, "4")
	later := d.connect(nil, "", "--library", library)
	later.expect(later.tool().Description, "…(lib/order-id n)…")
	later.converse(`(lib/order-id 5)`, "5")
}

func TestEachProgramIsRecorded(t *testing.T) {
	t.Parallel()
	records := filepath.Join(t.TempDir(), "records")
	c := newDepot(t).connect(nil, "", "--debug-dir", records)
	c.approve(c.eval(`(tool/shop.get_order {:id 41}) (tool/shop.refund {:id 13})`), "")
	_ = c.Close()
	report, err := exec.CommandContext(t.Context(), testbin.Path(t), "report", "last", "--debug-dir", records, "--out", "-").CombinedOutput()
	for _, want := range []string{"shop.get_order", "41", "waits for a decision", "was approved", "order 13 is locked", "was sent only once"} {
		if err != nil || !strings.Contains(string(report), want) {
			t.Errorf("no %q in the report: %v", want, err)
		}
	}
	steps, _ := exec.CommandContext(t.Context(), testbin.Path(t), "inspect", "last", "journal", "--text", "--debug-dir", records).CombinedOutput()
	c.expect(string(steps), "…program…paused…shop.refund…paused…")
	replayed, _ := exec.CommandContext(t.Context(), testbin.Path(t), "replay", "check", "last", "--debug-dir", records).CombinedOutput()
	c.expect(string(replayed), "…no application to run again…")
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func TestEachClientOverHTTPHasItsOwnSession(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	cmd := ptcMCP(t, t.TempDir(), "--url", d.url, "--listen", "127.0.0.1:0")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	lines := bufio.NewReader(out)
	url, _ := lines.ReadString('\n')
	header, _ := lines.ReadString('\n')
	join := func(token string) (*user, error) {
		transport := &mcp.StreamableClientTransport{Endpoint: strings.TrimSpace(url), HTTPClient: &http.Client{Transport: bearer(token)}}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
		if err == nil {
			t.Cleanup(func() { _ = session.Close() })
		}
		return &user{ClientSession: session, t: t}, err
	}
	if _, err := join("wrong"); err == nil {
		t.Error("a wrong token was let in")
	}
	token := strings.TrimSpace(strings.TrimPrefix(header, "Authorization: Bearer "))
	first, err := join(token)
	second, otherErr := join(token)
	if err != nil || otherErr != nil {
		t.Fatal(err, otherErr)
	}
	paused := first.eval(`(def mine 1) (tool/refund {:id mine})`)
	second.expect(second.approve(paused, ""), "! Nothing ran…")
	first.expect(first.approve(paused, ""), `{"id" 1}…`)
	first.converse("mine", "1")
	second.converse("mine", "! error: unbound_var…")
}

func TestASearchWaitsForAServerThatIsStarting(t *testing.T) {
	t.Parallel()
	gate := filepath.Join(t.TempDir(), "gate")
	command, args := mcptest.Command(mcptest.Modern)
	script := []string{"-c", `until [ -e "$0" ]; do sleep 0.1; done; exec "$@"`, gate, command}
	c := inFrontOf(t, map[string]serverEntry{"late": {Command: "sh", Args: append(script, args...)}})
	c.expect(c.tool().Description, "…late is still starting…")
	if err := os.WriteFile(gate, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	c.converse(`(apropos "digest")`, "…tool/late.digest…")
}

func TestALookupThatWasPlainlyMeantIsPointedOut(t *testing.T) {
	t.Parallel()
	library := t.TempDir()
	if err := os.WriteFile(filepath.Join(library, "bad.clj"), []byte(`(defn bad "Doc." [] (foo 1))`), 0o600); err != nil {
		t.Fatal(err)
	}
	newDepot(t).connect(nil, "", "--library", library).converse(
		`(def rows [{"customerId" "C" "status" "open"}]) 1`, "1",
		`{:found (count (filter #(= (:customer-id %) "C") rows))}`, `{:found 0}…did you mean "customerId"?`,
		`(frequencies (map :statsu rows))`, `{nil 1}…did you mean "status"?`,
		`(count (filter :urgent rows))`, "0",
		`(def page {"content" "a"}) (str/split-lines page)`, "! …the text is probably under :content…",
		`(str/split-lines (json/parse-string "{\"content\": \"a\"}"))`, `! …the text is probably under "content"…`,
		`(shop.get_order {:id 1})`, "! …write tool/shop.get_order…",
		`(lib/bad)`, "! …bad.clj is left out: foo is not defined…")
}
