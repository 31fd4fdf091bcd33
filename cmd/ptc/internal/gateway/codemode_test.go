package gateway

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/ptc/ptc/internal/testkit/mcptest"
)

func TestPureSandbox(t *testing.T) {
	t.Parallel()
	c := connect(t, t.TempDir())
	tool := c.tool()
	if a := tool.Annotations; !a.ReadOnlyHint || *a.OpenWorldHint || len(tool.Description) > 2048 {
		t.Errorf("%+v, and a description of %d bytes", a, len(tool.Description))
	}
	c.converse(
		`(defn twice [x] (* 2 x)) (twice 21)`, `42`,
		`(println "hi") [(twice *1) :a "a"]`, "printed:\nhi\nvalue: [84 :a \"a\"]",
		"(def lost 1)\n(mapp inc [1])", "! error: unbound_var…2 | (mapp inc [1])…did you mean map?…",
		`(def lost 1) (fail {:why 1})`, "! failed: {:why 1}\nNothing that it defined was kept.",
		`lost`, "! error: unbound_var…",
		`(range 100000)`, "[0 1 2 … of 100000 shown)]…kept whole as *1…(drop …",
		`(count *1)`, "100000",
		`(loop [s "x"] (recur (str s s)))`, "! error: memory_exceeded…",
		`(defn down [n] (inc (down n))) (down 1)`, "! error: …",
		`(tool/read {})`, "! error: unknown_tool…",
		`(twice 4)`, "8",
		`(:names (json/parse-string "{\"name\":1}"))`, "nil\nhint: …name…",
		`(let [ns (map parse-long ["1" "1,200"])] (sum ns))`, "1\nhint: a total skipped a nil…1,200…",
		"```clojure\n(twice 5)\n```", "10",
		" ", tool.Description)
	for _, args := range []string{"code", "Program"} {
		if got := c.send(t.Context(), map[string]string{args: "1"}); !matches(got, "! Nothing ran…") {
			t.Errorf("with the argument %s: %s", args, got)
		}
	}
}

// Each phrase of the language's summary, which agents get too, has a program that bears it out.
func TestThePromptIsTrue(t *testing.T) {
	t.Parallel()
	c := connect(t, t.TempDir())
	description := c.tool().Description
	for phrase, turns := range map[string][]string{
		"run at once":                {`(do (map println [1]) 2)`, "printed:\n1\nvalue: 2"},
		"macros, records":            {`(defmacro m [] 1)`, "! error…", `(defrecord R [])`, "! error…"},
		"or I/O":                     {`(slurp "a")`, "! error…"},
		"give vectors":               {`(every? vector? [(map inc [1]) (filter odd? [1])])`, "true"},
		"A character is a string":    {`[\a (first "b")]`, `["a" "b"]`},
		"JSON has string keys":       {`(json/parse-string (json/generate-string {:a 1}))`, `{"a" 1}`},
		"(:unit-price m) also finds": {`(map :unit-price [{"unit-price" 1} {"unit_price" 2}])`, "[1 2]"},
		"change the key that it finds": {
			`(let [m {"a_b" 1}] [(assoc m :a-b 2) (update m :a-b inc) (dissoc m :a-b) (merge m {:a-b 2})])`, `[{"a_b" 2} {"a_b" 2} {} {"a_b" 2}]`,
		},
		"conj adds at the end of those, and of nil":  {`[(conj nil 1 2) (conj (map inc [0]) 2)]`, "[[1 2] [1 2]]"},
		"(contains? [10 20] 10) is true":             {`(contains? [10 20] 10)`, "true"},
		"(= 1 1.0) is true":                          {`(= 1 1.0)`, "true"},
		"(/ 1 4) is 0.25":                            {`(/ 1 4)`, "0.25"},
		"are in key order":                           {`(map ffirst [#{[2] [1]} (assoc {} 2 0 1 0) (group-by - [-2 -1]) (frequencies [2 1])])`, "[1 1 1 1]"},
		"(keys {}) is []":                            {`(keys {})`, "[]"},
		"nth gives nil and subs gives what there is": {`[(nth [] 1) (subs "ab" 1 9)]`, `[nil "b"]`},
		"nil for bad JSON":                           {`(json/parse-string "{")`, "nil\nhint: …not JSON…"},
		"str/, set/":                                 {`[(str/upper-case "a") (clojure.string/trim " a") (set/union #{1} #{1})]`, `["A" "a" #{1}]`},
		"csv/ need no require":                       {`(csv/parse-string "a\n1")`, `[{"a" "1"}]`},
		"java.time":                                  {`(map str [(LocalDate/parse "2024-02-29") (Instant/parse "2024-01-01T00:00:00Z")])`, `["2024-02-29" "2024-01-01T00:00:00Z"]`},
		"sum, avg, (sum-by key coll)":                {`[(sum [1 2]) (avg [1 2]) (sum-by :n [{:n 2} {:n 3}])]`, "[3 1.5 5]"},
		"avg-by, min-by and max-by":                  {`(map #(% :n [{:n 2} {:n 3}]) [avg-by min-by max-by])`, "[2.5 {:n 2} {:n 3}]"},
		"(describe x)":                               {`(:count (describe (range 500)))`, "500"},
		`(doc "name") and (apropos "te`:              {`(doc "sum-by")`, "printed:\n(sum-by …", `(apropos "sum-by")`, `[…"sum-by"…`},
		"*1 (earlier ones *2, *3)":                   {"1", "1", "2", "2", "3", "3", "[*1 *2 *3]", "[3 2 1]"},
	} {
		c.converse(turns...)
		if !strings.Contains(description, phrase) {
			t.Errorf("the prompt no longer says %q", phrase)
		}
	}
}

func TestInFrontOfAServer(t *testing.T) {
	t.Setenv("PTC_TEST_VARIABLE", "passed on")
	c := proxy(t, mcptest.Legacy)
	if tool := c.tool(); tool.Annotations.ReadOnlyHint || !*tool.Annotations.DestructiveHint || !matches(tool.Description, "…digest{text?}…") {
		t.Errorf("%+v\n%s", tool.Annotations, tool.Description)
	}
	c.converse(
		`(defn big [n] (tool/big {:text (str n)})) (tool/env {:text "PTC_TEST_VARIABLE"})`, `"passed on"…`,
		`(tool/mirror {:dry-run false :region ""})`, `{"dry-run" false "region" ""}`+"\n1 write sent, and not undone:\n- tool/mirror {…}",
		"", `…(arguments: {due_by?: string or nil, meta?: object, tags?: [{text-color?: string (enum ["red"])}]}) -> any…`,
		`(tool/typed {:due_by nil :meta {"Content-Type" 0} :tags [{:text-color "red"}]})`,
		`{"due_by" nil "meta" {"Content-Type" 0} "tags" [{"text-color" "red"}]}…`,
		`(tool/typed {:tags [{:text-color "blue"}]})`, `! error: invalid_tool_args…tags[0].text-color cannot be "blue"…Nothing ran.`,
		`(tool/typed {:tags [{:text-color (str "blue")}]})`, `! error: invalid_tool_args…must be one of "red"…1 call failed…`,
		"(tool/exit {})\n(tool/big {:txet 1})", "! error: invalid_tool_args…did you mean :text?…Nothing ran.",
		`(tool/shaped {:text "{\"structuredContent\":{\"unlisted\":1}}"})`, `{"unlisted" 1}…`,
		`(sum (pmap #(count (big %)) (range 1 200)))`, "19900\n199 writes sent…\n- 174 more of tool/big",
		`(big 3000000)`, `"xxx…"…(subs *1 …`,
		`(count *1)`, "3000000",
		`(tool/miror {})`, "! error: unknown_tool…did you mean tool/mirror?…",
		`(inc (big 1))`, "! error: type_error…1 write sent…",
		`(tool/exit {})`, "! error: tool_error…- tool/exit {}: no answer came, so it may have been done…",
		`(big 1)`, `"x"…`) // by a new process, with the old definition
}

func TestAMissionOfAManifest(t *testing.T) {
	t.Parallel()
	c := connect(t, shop(t, `"evaluation_history_bytes":10000`), "--manifest", "ptc.json", "--host-config", "host.json")
	c.converse(
		"", "…shop: Prices are in cents.…(shop/stock shelf)…-> [{sku: string, count: integer}]…data/vat  ; read…",
		`[(shop/stock "a") data/vat]`, `[[{:sku "a" :count 2}] 25]`,
		`(tool/t.big {})`, "! error: unknown_tool…", // another mission's
		`(tool/llm-request {})`, "! error: unknown_tool…",
		`(range 5000)`, "! error: …End with a smaller value.")
}

func TestLimitsApplyToEachCall(t *testing.T) {
	t.Parallel()
	dir := shop(t, `"mission_capability_calls":2,"subordinate_evaluations":1,"protocol_errors":1,"run_duration_ms":4000`)
	c := connect(t, dir, "--manifest", "project.json", "--mission", "tools")
	for range 3 {
		c.converse(
			`(mapv #(:reason (tool/t.big {:text %})) ["1" "1" "1"])`, "[nil nil :capability_quota]\n1 call failed…more than 2 tool calls",
			`(mapv #(:reason (tool/t.big {:text %})) [1 1 "1"])`, "[:invalid_arguments :protocol_errors :run_closed]…text must be of type string…")
	}
	c.converse(
		`(loop [] (recur))`, "! error: timeout…run_duration_ms is 4000…",
		`(tool/t.env {})`, "! error: unknown_tool…the tools are tool/t.big tool/t.slow\n…", // one is not allowed, and one hidden
		`(:status (tool/t.big {}))`, ":ok")
}

func TestCallsAtOnceTakeTurns(t *testing.T) {
	t.Parallel()
	c := connect(t, t.TempDir())
	c.eval("(def n 0)")
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() { c.eval("(def n (inc n))") })
	}
	group.Wait()
	c.converse("n", "20")
}

func TestCancelEndsTheProgramAndItsCall(t *testing.T) {
	t.Parallel()
	d := newDepot(t)
	begun, ended := make(chan struct{}), make(chan struct{})
	d.add("begin", "Returns at once.", true, func(context.Context, *mcp.CallToolRequest) *mcp.CallToolResult {
		begun <- struct{}{}
		return says("begun")
	})
	d.add("hang", "Returns when it is cancelled.", true, func(ctx context.Context, _ *mcp.CallToolRequest) *mcp.CallToolResult {
		begun <- struct{}{}
		<-ctx.Done()
		close(ended)
		return says("cancelled")
	})
	c := d.connect(nil, "")
	for _, program := range []string{`(tool/shop.begin {}) (loop [] (recur))`, `(tool/shop.hang {})`} {
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-begun
			cancel()
		}()
		if got := c.send(ctx, map[string]string{"program": "(def lost 1) " + program}); !strings.HasPrefix(got, "no result") {
			t.Errorf("%s gave %s", program, got)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second) // half of what the programs were allowed
	defer cancel()
	if got := c.send(ctx, map[string]string{"program": "lost"}); !matches(got, "! error: unbound_var…") {
		t.Errorf("the next call gave %s", got)
	}
	<-ended
}

func TestTheEndOfTheServerEndsGrandchildren(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*user) error{
		"stdin closes": func(c *user) error { return c.Close() },
		"SIGTERM":      func(c *user) error { return c.cmd.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := proxy(t, mcptest.Stubborn)
			pids := strings.Split(c.eval(`(tool/spawn {})`), `"`)[1]
			if err := end(c); err != nil {
				t.Error(err)
			}
			mcptest.WaitGone(t, pids)
		})
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	dir := shop(t, "")
	host, _ := os.ReadFile(filepath.Join(dir, "host.json"))
	private := strings.NewReplacer(`"source":"mcp"`, `"source":"mcp","data_class":"private_inspection","accepts_data":["private_inspection"]`,
		`"source":"llm"`, `"source":"llm","accepts_data":["private_inspection"]`).Replace(string(host))
	if err := os.WriteFile(filepath.Join(dir, "private.json"), []byte(private), 0o600); err != nil {
		t.Fatal(err)
	}
	broken, args := mcptest.Command(mcptest.Broken)
	for line, want := range map[string]string{
		"--mission tools":                                                "2 …--mission needs --manifest…",
		"--manifest project.json --mission tol":                          "2 …among default, tools…",
		"--manifest project.json server":                                 "2 …cannot be given together…",
		"--manifest ptc.json --host-config private.json --mission tools": "7 …has private data…",
		"npx -y server":                                                  "2 …put -- before…",
		"--manifest absent.json":                                         "3 …absent.json…",
		"ptc-no-such-command":                                            "4 …ptc-no-such-command…",
		broken + " " + strings.Join(args, " "):                           "4 bad token…provider_unavailable…",
		"":                                                               "1 …each line must be a JSON-RPC message…",
	} {
		var stderr strings.Builder
		cmd := ptcMCP(t, dir, strings.Fields(line)...)
		cmd.Stdin, cmd.Stderr = strings.NewReader("(+ 1 2)\n"), &stderr
		stdout, _ := cmd.Output()
		if got := fmt.Sprint(cmd.ProcessState.ExitCode(), " ", &stderr); len(stdout) > 0 || !matches(got, want) {
			t.Errorf("ptc mcp %s printed %q and gave %s, want %s", line, stdout, got, want)
		}
	}
}
