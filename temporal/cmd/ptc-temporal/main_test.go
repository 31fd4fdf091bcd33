package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/ptc/ptc/internal/testkit/batchtest"
	"github.com/ptc/ptc/internal/version"
)

const asCommand = "PTC_TEST_AS_COMMAND"

// TestMain lets this binary be the command too, which saves linking another.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) == "" {
		os.Exit(m.Run())
	}
	main()
}

// A cluster is one test's world, on its own task queue of a shared server.
type cluster struct {
	*batchtest.World
	t       *testing.T
	address string
	client  client.Client
}

func TestOnAServer(t *testing.T) {
	path, err := exec.LookPath("temporal")
	if err != nil {
		t.Skip("needs the temporal command, of conda-forge's temporalio-cli")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()
	cmd := exec.Command(path, "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", strings.TrimPrefix(address, "127.0.0.1:"))
	cmd.Env = []string{"HOME=" + t.TempDir()}
	var temporal client.Client
	batchtest.Start(t, cmd).Await(func() bool {
		if temporal == nil {
			temporal, _ = client.Dial(client.Options{HostPort: address, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
			return false
		}
		_, err := temporal.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{}) // the namespace comes last
		return err == nil
	})
	t.Cleanup(temporal.Close)

	for name, test := range map[string]func(*cluster){
		"a worker is killed": workerKilled, "the submitter is killed": submitterKilled, "canceling": canceling, "sizes": sizes, "digests": digests,
		"every slot is taken": busyWorker, "a provider is down": outage, "the queue has changed": movedQueue,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(&cluster{batchtest.New(t, `,"limits":{"terminal_result_bytes":2000000,"run_duration_ms":200000,"workflow_timeout_ms":200000}`), t, address, temporal})
		})
	}
}

func (c *cluster) start(args ...string) *batchtest.Process {
	self, err := os.Executable()
	if err != nil {
		c.t.Fatal(err)
	}
	cmd := exec.Command(self, append([]string{args[0], "--task-queue", c.t.Name()}, args[1:]...)...)
	cmd.Dir, cmd.Env = c.Dir, []string{asCommand + "=1", "HOME=" + c.Dir, "TEMPORAL_ADDRESS=" + c.address}
	return batchtest.Start(c.t, cmd)
}

func (c *cluster) worker(flags ...string) *batchtest.Process {
	p := c.start(append([]string{"worker", "ptc.json", "--host-config", "host.json"}, flags...)...)
	p.AwaitText("serving sha256:")
	return p
}

func (c *cluster) submit(flags ...string) *batchtest.Process {
	return c.start(append([]string{"submit", "ptc.json", "--inputs", "in.jsonl", "--out", "out"}, flags...)...)
}

func (c *cluster) calls(want string, names ...string) {
	c.t.Helper()
	var got []int
	for _, name := range names {
		got = append(got, c.Calls(name))
	}
	if fmt.Sprint(got) != want {
		c.t.Errorf("the calls of %v are %v, want %s", names, got, want)
	}
}

// history returns the events of a run's workflow, and their size.
func (c *cluster) history(ref string) (text string, events, size int) {
	all := c.client.GetWorkflowHistory(c.t.Context(), ref, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for ; all.HasNext(); events++ {
		event, err := all.Next()
		if err != nil {
			c.t.Fatal(err)
		}
		text, size = text+event.String(), size+event.Size()
	}
	return text, events, size
}

func workerKilled(c *cluster) {
	const n = 30
	lines := []string{`{"look":"hold-read","value":1}`, `{"save":"hold-write","value":2}`, `{"task":"(return 3)"}`}
	for line := 4; line <= n; line++ {
		lines = append(lines, fmt.Sprintf(`{"look":"%d","value":%[1]d,"$expect":%[1]d}`, line))
	}
	c.Write("in.jsonl", lines...)
	doomed := c.worker()
	p := c.submit("--max-in-flight", "3", "--worker-timeout", "6s")
	p.Await(func() bool { return len(c.Held) == 2 })
	c.worker()
	p.Await(func() bool { return c.Calls("8") > 0 })
	doomed.Kill()
	c.Release()
	p.Expect(1, "29 of 30 runs passed, 1 indeterminate", "line 2")
	c.submit("--resume").Expect(1, "29 of 30 runs passed, 1 indeterminate")
	c.calls("[2 1]", "hold-read", "hold-write")
	c.submit("--resume", "--rerun-indeterminate").Expect(0, "30 of 30")
	c.calls("[2 2]", "hold-read", "hold-write")

	results := c.Results("out")
	for line := 1; line <= n; line++ {
		if got := string(results[[2]int{line, 1}].Result.Value); got != fmt.Sprint(line) || len(results) != n {
			c.t.Errorf("line %d has the value %q, among %d results", line, got, len(results))
		}
	}
	batchtest.Contains(c.t, c.Read("out/report.md"), "| Tokens in | 10 |")
	if text, events, _ := c.history(results[[2]int{3, 1}].Ref); strings.Contains(text, batchtest.Credential) || !strings.Contains(text, "(return 3)") || events > 50 {
		c.t.Errorf("the history has %d events: %s", events, text)
	}
}

func submitterKilled(c *cluster) {
	c.Write("in.jsonl", `{"save":"a"}`, `{"save":"hold-1"}`, `{"save":"hold-2"}`, `{"save":"b"}`)
	worker, p := c.worker(), c.submit("--max-in-flight", "2")
	p.Await(func() bool { return len(c.Held) == 2 })
	p.Kill()
	c.Release()
	c.submit("--resume", "--rerun-indeterminate").Expect(0, "4 of 4")
	c.calls("[1 1 1 1]", "a", "hold-1", "hold-2", "b")

	// As if Temporal had forgotten a run that was under way.
	results := c.Results("out")
	kept, _, _ := strings.Cut(c.Read("out/results.jsonl"), `{"line":4`)
	c.Write("out/results.jsonl", kept)
	c.Write("out/started.jsonl", strings.Replace(c.Read("out/started.jsonl"), results[[2]int{4, 1}].Ref, "cmd-forgotten", 1))
	c.submit("--resume").Expect(1, "indeterminate")
	c.calls("[1]", "b")
	worker.Interrupt()
	worker.Expect(0)
}

func outage(c *cluster) {
	c.Write("in.jsonl", append([]string{`{"save":"a","task":"(return 1)"}`}, slices.Repeat([]string{`{"task":"(return 2)"}`}, 8)...)...)
	c.ModelStatus.Store(503)
	c.worker()
	c.submit("--max-in-flight", "1").Expect(1, "0 of 9 runs passed, 1 indeterminate, 8 not run", "5 runs in a row", "HTTP 503")
	c.ModelStatus.Store(0)
	c.submit("--resume").Expect(1, "8 of 9 runs passed, 1 indeterminate")
	c.calls("[1]", "a")
	c.submit("--resume", "--rerun-indeterminate").Expect(0, "9 of 9")
}

// The default queue changes with a release's libraries, and the earlier workers are then gone.
func movedQueue(c *cluster) {
	c.Write("in.jsonl", `{"look":"hold"}`, `{}`)
	worker, p := c.worker(), c.submit("--max-in-flight", "1", "--worker-timeout", "4s")
	p.Await(func() bool { return len(c.Held) == 1 })
	p.Kill()
	worker.Kill()
	c.Release()
	moved := "--task-queue=" + c.t.Name() + "-later"
	c.worker(moved)
	c.submit(moved, "--resume", "--worker-timeout", "4s", "--rerun-indeterminate").Expect(0, "2 of 2")
}

func busyWorker(c *cluster) {
	c.Write("in.jsonl", `{"look":"hold"}`)
	c.worker("--max-in-flight", "1")
	p := c.submit()
	p.Await(func() bool { return len(c.Held) == 1 })
	p.Kill()
	if err := os.Remove(filepath.Join(c.Dir, "in.jsonl")); err != nil {
		c.t.Fatal(err)
	}
	c.submit("--resume").Expect(3, "in.jsonl") // which is opened only once a worker has answered
}

func canceling(c *cluster) {
	c.Write("in.jsonl", `{"look":"hold-read"}`, `{"save":"hold-write"}`, `{}`)
	c.worker()
	p := c.submit("--max-in-flight", "2")
	p.Await(func() bool { return len(c.Held) == 2 })
	p.Interrupt()
	p.AwaitText("Waiting for 2 runs")
	p.Interrupt()
	p.Expect(1, "0 of 3 runs passed, 1 indeterminate, 2 not run")
	c.Release()
	c.submit("--resume").Expect(1, "2 of 3 runs passed, 1 indeterminate")
	c.calls("[2 1]", "hold-read", "hold-write")
}

func sizes(c *cluster) {
	largest := strings.Repeat("<", maxPayloadBytes-len(`{"value":""}`)) // which encoding/json would make six times as long
	c.Write("in.jsonl", `{"value":"`+largest+`"}`, `{"value":"`+largest+`<"}`, fmt.Sprintf(`{"pad":%d}`, maxPayloadBytes))
	c.Write("host.json", strings.Replace(c.Read("host.json"), "{", `{"limits":{"terminal_result_bytes":20000000},`, 1))
	c.Write("ptc.json", strings.Replace(c.Read("ptc.json"), "2000000", "20000000", 1)) // above the default ceiling, which is not the submitter's affair
	c.worker()
	c.submit().Expect(1, "1 of 3 runs passed, 2 failed", "line 2: document_limit_exceeded", "line 3: result_limit_exceeded")
	first := c.Results("out")[[2]int{1, 1}]
	var value string
	if _, _, size := c.history(first.Ref); json.Unmarshal(first.Result.Value, &value) != nil || value != largest || size > 4*maxPayloadBytes+100_000 {
		c.t.Errorf("the value has %d bytes, and the history %d", len(value), size)
	}
}

func digests(c *cluster) {
	c.Write("in.jsonl", `{"look":"hold"}`, `{"save":"a"}`)
	c.submit("--worker-timeout", "2s").Expect(4, "no worker answered")
	source, host, first := c.Read("app.clj"), c.Read("host.json"), c.worker()
	c.Write("app.clj", source+" ")
	c.submit().Expect(2, "a worker on", "and this one is sha256:")
	c.Write("app.clj", source)

	// A worker with another installation takes over, while the first finishes its run.
	p := c.submit("--max-in-flight", "1")
	p.Await(func() bool { return len(c.Held) == 1 })
	first.Interrupt()
	c.Write("host.json", strings.Replace(host, "r1", "r2", 1))
	other := c.worker()
	c.Release()
	first.Expect(0)
	p.Expect(1, "1 of 2 runs passed, 1 not run", "stopped early: a worker has the application")
	c.submit("--resume").Expect(2, "have changed")
	other.Kill()
	c.Write("host.json", host)
	c.worker()
	c.submit("--resume").Expect(0, "2 of 2")
	c.calls("[1 1]", "hold", "a")
}

// These end before a server is needed. The address is that of a listener which has closed.
func TestRefusals(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	c := &cluster{World: batchtest.New(t, ""), t: t, address: listener.Addr().String()}
	c.submit().Expect(4, "Temporal at "+c.address)
	c.submit("--repeat", "0").Expect(2, "--repeat")
	c.start("submit", "ptc.json").Expect(2, "--inputs FILE is required")
	c.start("submit", "--help").Expect(0, "--max-tokens N")
	c.start("--version").Expect(0, version.Number)
	c.start("wrker").Expect(2, "not a command")
	c.start("worker", "ptc.json").Expect(3, "provider_unknown")

	c.Write("host.json", strings.Replace(c.Read("host.json"), `"source":"mcp"`, `"source":"mcp","data_class":"private_inspection"`, 1))
	c.start("worker", "ptc.json", "--host-config", "host.json").Expect(3, "not owner-only")
	c.Write("ptc.json", strings.Replace(c.Read("ptc.json"), "{", `{"events":{"policy":"private"},`, 1))
	c.submit().Expect(3, "not owner-only")
	if _, err := os.Stat(filepath.Join(c.Dir, "out")); err == nil {
		t.Error("a refusal left a folder")
	}
}
