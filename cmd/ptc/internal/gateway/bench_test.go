package gateway

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/testkit/mcptest"
)

// BenchmarkFirstAnswer times all from the start of ptc to the answer of a program that calls a tool.
func BenchmarkFirstAnswer(b *testing.B) {
	for _, tools := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(tools), func(b *testing.B) {
			d := newDepot(b)
			d.stock(tools - 3)
			var total time.Duration
			_ = d.connect(nil, "").Close() // it builds the command
			for b.Loop() {
				began := time.Now()
				c := d.connect(nil, "")
				b.ReportMetric(float64(len(c.tool().Description)), "description-bytes")
				c.converse(`(tool/shop.get_order {:id 1})`, `{"id" 1}`)
				total += time.Since(began)
				_ = c.Close()
			}
			b.ReportMetric(float64(total.Nanoseconds())/float64(b.N), "ns/op")
		})
	}
}

func direct(b *testing.B, e serverEntry) *user {
	cmd := exec.Command(e.Command, e.Args...)
	cmd.Env = os.Environ()
	for name, text := range e.Env {
		cmd.Env = append(cmd.Env, name+"="+text)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(b.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = session.Close() })
	return &user{ClientSession: session, t: b}
}

// BenchmarkCall sets a call through ptc beside the same call made directly.
func BenchmarkCall(b *testing.B) {
	server := serverEntry{Command: mcptest.Everything(b)}
	b.Run("direct", func(b *testing.B) {
		c := direct(b, server)
		for b.Loop() {
			c.expect(c.call(b.Context(), "echo", map[string]string{"message": "hi"}), "Echo: hi")
		}
	})
	c := inFrontOf(b, map[string]serverEntry{"e": server})
	b.Run("a program for each", func(b *testing.B) {
		for b.Loop() {
			c.converse(`(tool/e.echo {:message "hi"})`, `"Echo: hi"`)
		}
	})
	b.Run("100 in a program", func(b *testing.B) {
		for b.Loop() {
			c.converse(`(dotimes [_ 100] (tool/e.echo {:message "hi"}))`, "nil")
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(100*b.N), "ns/op")
	})
}

// A tally counts what passes through a model's context: the list of tools once, and each call's arguments and text.
type tally struct {
	b     *testing.B
	bytes int
}

func (t *tally) list(users ...*user) {
	for _, c := range users {
		for tool, err := range c.Tools(t.b.Context(), nil) {
			if err != nil {
				t.b.Fatal(err)
			}
			schema, _ := json.Marshal(tool.InputSchema)
			t.bytes += len(tool.Name) + len(tool.Description) + len(schema)
		}
	}
}

func (t *tally) call(c *user, tool string, args map[string]any) string {
	sent, _ := json.Marshal(args)
	text := c.call(t.b.Context(), tool, args)
	if strings.HasPrefix(text, "! ") {
		t.b.Fatal(text)
	}
	t.bytes += len(tool) + len(sent) + len(text)
	return text
}

// office fills a folder with 20 logs of 200 lines, and a table of 500 orders of 50 customers.
func office(b *testing.B) string {
	dir, files := b.TempDir(), map[string]string{"orders.csv": "id,customer,cents\n"}
	for i := range 4000 {
		level := "INFO"
		if i%37 == 0 {
			level = "ERROR"
		}
		files[fmt.Sprintf("app%d.log", i%20)] += fmt.Sprintf("2026-03-01T10:%02d:00Z %s request %d took %d ms\n", i%60, level, i, i*7%900)
	}
	for i := range 500 {
		files["orders.csv"] += fmt.Sprintf("%d,customer%d,%d\n", i, i%50, 100+i*31%9000)
	}
	for i := range 50 {
		files["memory.jsonl"] += fmt.Sprintf(`{"type":"entity","name":"customer%d","entityType":"customer","observations":["region %d"]}`+"\n", i, i%4)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

// BenchmarkContext does three tasks both ways. Through ptc, each begins by reading the doc of its tools.
func BenchmarkContext(b *testing.B) {
	type args = map[string]any
	dir := office(b)
	servers := officialServers(b, dir)
	delete(servers, "everything")
	files, memory, gateway := direct(b, servers["files"]), direct(b, servers["memory"]), inFrontOf(b, servers)
	for _, task := range []struct {
		name     string
		oneByOne func(t *tally)
		programs []string
	}{
		{"count the errors in 20 logs", func(t *tally) {
			for path := range strings.Lines(t.call(files, "search_files", args{"path": dir, "pattern": "*.log"})) {
				t.call(files, "read_text_file", args{"path": strings.TrimSpace(path)})
			}
		}, []string{
			`(doc tool/files.search_files) (doc tool/files.read_text_file)`,
			`(->> (str/split-lines (:content (tool/files.search_files {:path "." :pattern "*.log"})))
			   (pmap #(count (re-seq #" ERROR " (:content (tool/files.read_text_file {:path %}))))) sum)`,
		}},
		{"join 500 orders with 50 customers", func(t *tally) {
			t.call(files, "read_text_file", args{"path": "orders.csv"})
			t.call(memory, "read_graph", args{})
		}, []string{
			`(doc tool/files.read_text_file) (doc tool/memory.read_graph)`,
			`(def orders (csv/parse-string (:content (tool/files.read_text_file {:path "orders.csv"}))))
			 (def customers (:entities (tool/memory.read_graph {}))) [(first orders) (first customers)]`,
			`(let [region (into {} (map (juxt :name (comp first :observations)) customers))]
			   (update-vals (group-by (comp region :customer) orders) #(sum-by (comp parse-long :cents) %)))`,
		}},
		{"look one customer up", func(t *tally) {
			t.call(memory, "open_nodes", args{"names": []string{"customer7"}})
		}, []string{`(doc tool/memory.open_nodes)`, `(tool/memory.open_nodes {:names ["customer7"]})`}},
	} {
		b.Run(task.name, func(b *testing.B) {
			for b.Loop() {
				alone, through := &tally{b: b}, &tally{b: b}
				alone.list(files, memory)
				task.oneByOne(alone)
				through.list(gateway)
				for _, program := range task.programs {
					through.call(gateway, runTool, args{"program": program})
				}
				b.ReportMetric(float64(alone.bytes), "bytes-one-by-one")
				b.ReportMetric(float64(through.bytes), "bytes-through-ptc")
			}
		})
	}
}
