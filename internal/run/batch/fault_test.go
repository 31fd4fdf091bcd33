package batch_test

import (
	"fmt"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/batchtest"
)

const (
	oneAtATime = "--max-in-flight=1"
	anAgent    = `{"task":"(return 1)"}`
)

func TestAModelsFaultIsNoResult(t *testing.T) {
	for _, status := range []int32{401, 402, 404, 429, 503} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			w := newWorld(t, "", append([]string{`{"value":1}`}, slices.Repeat([]string{anAgent}, 9)...)...)
			w.ModelStatus.Store(status)
			why := fmt.Sprint("HTTP ", status)
			w.batch(oneAtATime).Expect(1, "1 of 10 runs passed, 9 not run", "5 runs in a row", `5 runs from line 2 on: the model "model" failed`, why)
			batchtest.Contains(t, w.Read("out/report.md"), "## Faults", why)
			w.ModelStatus.Store(0)
			w.batch("--resume").Expect(0, "10 of 10")
			batchtest.Contains(t, w.Read("out/report.json"), `"faulted": 0`, `"turns": 14`)
		})
	}
}

func TestARefusedRequestIsAResult(t *testing.T) {
	w := newWorld(t, "", slices.Repeat([]string{anAgent}, 7)...)
	w.ModelStatus.Store(400)
	w.batch().Expect(1, "0 of 7 runs passed, 7 failed")
	w.ModelStatus.Store(0)
	w.batch("--resume").Expect(1, "7 failed")
}

func TestAModelThatIsGoneOrSilent(t *testing.T) {
	w := newWorld(t, `,"limits":{"run_duration_ms":3000}`, `{"task":"hang"}`, `{"spin":true}`)
	w.batch().Expect(1, "1 failed, 1 not run", "no model answered")
	gone := httptest.NewServer(nil)
	gone.Close()
	w.Write("host.json", regexp.MustCompile(`openai-compat:[^"]+`).ReplaceAllString(w.Read("host.json"), "openai-compat:"+gone.URL))
	w.batch("--resume").Expect(1, "1 failed, 1 not run", "refused")
}

func TestAFaultThatAProgramHides(t *testing.T) {
	const hides = `{"task":"(return (:status (tool/look {:name \"a\"})))"`
	w := newWorld(t, "", hides+`}`, hides+`,"$expect":"ok"}`, hides+`,"$expect":"error"}`, `{"look":"b"}`, `{"task":"(fail 1)"}`)
	w.ToolStatus.Store(503)
	w.batch().Expect(1, "1 of 5 runs passed, 1 failed, 3 not run", "tool/look failed with")
	w.ToolStatus.Store(0)
	w.batch("--resume").Expect(1, "4 of 5 runs passed, 1 failed")
	if got := w.Results("out")[[2]int{1, 1}].Result.Value; string(got) != `"ok"` {
		t.Errorf("line 1 has the value %s", got)
	}
}

func TestACallThatSucceedsLaterIsNoFault(t *testing.T) {
	w := newWorld(t, "", `{"task":"(loop [n 0] (if (= :ok (:status (tool/look {:name \"a\"}))) (return (pos? n)) (do (tool/look {:name \"a\"}) (recur (inc n)))))"}`)
	w.ToolRefusals.Store(2)
	w.batch().Expect(0, "1 of 1")
	if got := w.Results("out")[[2]int{1, 1}].Result.Value; string(got) != "true" {
		t.Errorf("the first call did not fail: %s", got)
	}
}

func TestAFaultAfterAWrite(t *testing.T) {
	w := newWorld(t, "", slices.Repeat([]string{`{"save":"a","task":"(return 1)"}`, `{}`}, 7)...)
	w.ModelStatus.Store(503)
	w.batch(oneAtATime).Expect(1, "4 of 14 runs passed, 5 indeterminate, 5 not run", "5 runs that may have written met a fault")
	w.ModelStatus.Store(0)
	w.batch("--resume").Expect(1, "9 of 14 runs passed, 5 indeterminate", "HTTP 503")
	if n := w.Calls("a"); n != 7 {
		t.Errorf("there were %d writes", n)
	}
	w.batch("--resume", "--rerun-indeterminate").Expect(0, "14 of 14")
}

func TestLinesThatAlwaysFaultBlockNoOthers(t *testing.T) {
	w := newWorld(t, "", append(slices.Repeat([]string{`{"task":":late"}`}, 5), `{}`)...)
	w.ModelStatus.Store(500)
	w.batch(oneAtATime).Expect(1, "0 of 6")
	w.batch(oneAtATime, "--resume", "--max-tokens", "75").Expect(1, "75 tokens are spent") // by runs with no result
	w.batch(oneAtATime, "--resume").Expect(1, "0 of 6")
	w.batch(oneAtATime, "--resume").Expect(1, "1 of 6 runs passed, 5 not run")
}

func TestAFullTraceDisk(t *testing.T) {
	w := newWorld(t, "", slices.Repeat([]string{`{"task":"1 | 2 | (return 3)"}`}, 8)...)
	full := w.command(arguments("in.jsonl", "out", oneAtATime, "--trace-dir", "traces")...)
	full.Path, full.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 8 && exec "$@"`, "sh"}, full.Args...)
	batchtest.Start(t, full).Expect(1, "0 of 8 runs passed, 8 not run", "5 runs from line 1 on", "trace_publication_failed", "file too large")
	if strings.TrimSpace(w.Read("out/results.jsonl")) != "" {
		t.Error("a fault is among the results")
	}
	w.batch("--resume", "--trace-dir", "traces").Expect(0, "8 of 8")
}
