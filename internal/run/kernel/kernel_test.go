package kernel

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
)

func tool(name string, effect provider.Effect, call func(context.Context) (string, error)) provider.Capability {
	return provider.Capability{Name: name, Effect: effect, ModelVisible: true, Call: func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		answer, err := call(ctx)
		return json.RawMessage(answer), err
	}}
}

func answering(answer string, err error) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return answer, err }
}

func hang(ctx context.Context) (string, error) {
	<-ctx.Done()
	return "", ctx.Err()
}

func buildApp(t testing.TB, body string) *bundle.Bundle {
	t.Helper()
	needs := []string{"agent.core", "kernel", "runtime"}
	if !strings.Contains(body, "agent.core/") {
		needs = needs[1:]
	}
	libraries, _ := bundle.Libraries(needs...)
	b, err := bundle.Build(t.Context(), append(libraries, bundle.Component{ID: "app", Dependencies: needs,
		Source: `(ns app) (defn- in [source] (kernel/eval-source "default" source)) (defn run [input] ` + body + ")"})...)
	if err != nil {
		t.Fatal(diag.From(err).Explain(true))
	}
	return b
}

// application returns one whose entry has this body, and whose mission has these tools.
func application(t testing.TB, body string, tools ...provider.Capability) *Config {
	t.Helper()
	c := &Config{Workflow: buildApp(t, body), Entry: "app/run", Limits: limits.Defaults(), Missions: map[string]Mission{"default": {Providers: []string{"go"}}}}
	if tools != nil {
		c.Providers = []Provider{{Provider: record.Provider{Alias: "go", Destination: "mission", Tools: tools}}}
	}
	return c
}

func mustNew(t testing.TB, c *Config) *Kernel {
	t.Helper()
	k, err := New(c)
	if err != nil {
		t.Fatal(err, diag.From(err).Explain(true))
	}
	return k
}

// shown returns a run's result, or all that is said of its failure.
func shown(o *Outcome) string {
	if o.Err != nil {
		return o.Err.Error() + "\n" + o.Err.Explain(false)
	}
	return string(o.Result)
}

func expect(t *testing.T, c *Config, parts ...string) {
	t.Helper()
	got := shown(mustNew(t, c).Run(t.Context(), new(Options)))
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("got  %s\nwant %s", got, part)
		}
	}
}

func TestToolFailuresBecomeEnvelopes(t *testing.T) {
	typed := tool("typed", provider.Read, answering(`{"n":"one"}`, nil))
	typed.OutputSchema = []byte(`{"type":"object","properties":{"n":{"type":"integer"}}}`)
	tools := []provider.Capability{
		typed,
		tool("big", provider.Read, answering(`"`+strings.Repeat("x", 200)+`"`, nil)),
		tool("torn", provider.Read, answering(`{"a":`, nil)),
		tool("crash", provider.Read, func(context.Context) (string, error) { panic("secret") }),
		tool("own", provider.Read, answering("", errors.New("out of stock\xff"))),
		tool("lost", provider.Write, answering("", &provider.Error{Reason: provider.TransportError, Retryable: true})),
		tool("unsent", provider.Write, answering("", &provider.Error{Reason: provider.Unavailable, Retryable: true, NotSent: true})),
	}
	for call, want := range map[string]string{
		"(tool/typed {})":            `{"kind":"invalid_result","reason":"output_schema_mismatch","retryable?":false,"status":"error"}`,
		"(tool/big {})":              `"reason":"provider_result_limit"`,
		"(tool/big {:a (range 99)})": `"reason":"argument_exceeded"`,
		"(tool/big {:a inc})":        `"reason":"invalid_arguments"`,
		"(tool/torn {})":             `"kind":"provider_error","reason":"invalid_result"`,
		"(tool/crash {})":            `{"kind":"provider_error","reason":"exception","retryable?":false,"status":"error"}`,
		"(tool/own {})":              "\"details\":\"out of stock\ufffd\"",
		"(tool/lost {})":             `"mutation_state":"indeterminate","reason":"transport_error","retryable?":false`,
		"(tool/unsent {})":           `{"kind":"provider_error","reason":"unavailable","retryable?":true,"status":"error"}`,
	} {
		c := application(t, fmt.Sprintf("(:value (in %q))", call), tools...)
		c.Limits[limits.CapabilityResultBytes], c.Limits[limits.CapabilityArgumentBytes] = 100, 100
		expect(t, c, want)
	}
}

func TestOutcomes(t *testing.T) {
	tools := []provider.Capability{
		tool("read", provider.Read, answering("", &provider.Error{Reason: provider.NotFound})),
		tool("write", provider.Write, answering("1", nil)),
		tool("denied", provider.Read, answering("", &provider.Error{Reason: provider.Denied})),
	}
	for source, want := range map[string][]string{
		`(let [r (tool/read {})] (fail r))`:                   {`"capability_failure?":true`, `"retryable?":true`},
		`(fail (into {} (vec (tool/read {}))))`:               {`"capability_failure?":false`, `"capability_activity?":true`},
		`(tool/write {}) (range 1e9)`:                         {`"kind":"memory_exceeded"`, `"retryable?":false`},
		`(tool/denied {}) (inc nil)`:                          {`"terminal_provider_failure?":true`},
		`(def kept 1) (return {:a 1 "a" 2})`:                  {`"kind":"public_projection_collision"`, `"retryable?":false`, `"unbound_var"`},
		`(def kept 1) [inc #{:a}]`:                            {`"printed":"[#<builtin> #{\"a\"}]"`},
		`(return (reduce (fn [v _] [v v]) 1 (range 60)))`:     {`"outcome":"result_exceeded"`},
		`(def kept 1) (reduce (fn [v _] [v v]) 1 (range 60))`: {`"outcome":"history_exceeded"`, `"unbound_var"`},
		"(defn f [x] (inc x))\n  (f nil)":                     {`"line":1`, `"excerpt":`},
		`(mapp inc [1])`:                                      {`"hint":`, `"column":2`},
	} {
		expect(t, application(t, fmt.Sprintf(`(let [o (in %q)] [(dissoc o :value) {:printed (pr-str (:value o))} (:kind (in "kept"))])`, source), tools...), want...)
	}
}

func TestEachLimitIsNamed(t *testing.T) {
	for _, c := range []struct {
		limit limits.Limit
		code  diag.Code
		body  string
	}{
		{limits.RunDuration, diag.RunTimeout, `(in "(tool/hang {})")`},
		{limits.WorkflowTimeout, diag.RuntimeLimitExceeded, `(in "(loop [] (recur))")`},
		{limits.ParallelTimeout, diag.RuntimeLimitExceeded, `(pmap in ["(tool/hang {})" "1"])`},
		{limits.WorkflowHeap, diag.RuntimeLimitExceeded, `(range 1000)`},
		{limits.TerminalResultBytes, diag.ResultLimitExceeded, `(range 1000)`},
		{limits.EntrySourceBytes, diag.RuntimeLimitExceeded, `1`},
	} {
		config := application(t, c.body, tool("hang", provider.Read, hang))
		config.Limits[c.limit] = 15
		expect(t, config, "/"+string(c.code)+":", c.limit.String()+" is 15")
	}
}

func TestMissionsTakeTurnsInTheProgramsOrder(t *testing.T) {
	expect(t, application(t, `(in "(def seen [])") (pmap #(in (str "(def seen (conj seen " % "))")) (range 20)) (= (range 20) (:value (in "seen")))`), "true")

	c := application(t, `(mapv :reason (pmap in ["(tool/hang {})" "1"]))`, tool("hang", provider.Read, hang))
	c.Limits[limits.EvaluationAdmissionTimeout], c.Limits[limits.EvaluationTimeout] = 1, 1000
	expect(t, c, `[null,"admission_timeout"]`)
}

func TestCancelEndsMissionAndToolAndClosesEveryPair(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	c := application(t, `(pmap in ["(pmap tool/stop [{}])" "(tool/stop {})"])`, tool("stop", provider.Write, func(call context.Context) (string, error) {
		defer close(ended) // a second call would panic, and show in the counts
		cancel()
		return hang(call)
	}))
	var trace bytes.Buffer
	o := mustNew(t, c).Run(ctx, &Options{Recorder: record.New("r", "t", record.Sink{Trace: &trace})})
	<-ended
	if o.Err == nil || o.Err.Code != diag.RunCanceled || o.Usage.MissionCalls["stop"] != 1 {
		t.Errorf("got %s after %v", shown(o), o.Usage.MissionCalls)
	}
	if text := trace.String(); strings.Count(text, `-started"`) != strings.Count(text, `-stopped"`) {
		t.Errorf("the trace has an open pair:\n%s", text)
	}
}

func TestWhatCannotBeRecordedIsNotDone(t *testing.T) {
	var calls atomic.Int32
	k := mustNew(t, application(t, `(in "(tool/write {:text (apply str (range 9000))})") (in "(tool/write {})")`,
		tool("write", provider.Write, func(context.Context) (string, error) { calls.Add(1); return "1", nil })))
	reader, closed := io.Pipe()
	_ = reader.Close()
	for code, sink := range map[diag.Code]record.Sink{diag.InspectionSinkUnavailable: {Inspection: closed}, diag.EventSinkUnavailable: {Trace: closed}} {
		if o := k.Run(t.Context(), &Options{Recorder: record.New("r", "t", sink)}); o.Err == nil || o.Err.Code != code || calls.Load() != 0 {
			t.Errorf("got %s after %d calls", shown(o), calls.Load())
		}
	}
	full := record.Sink{Trace: io.Discard, Events: 5, Inspection: io.Discard, RecordBytes: 20_000}
	if o := k.Run(t.Context(), &Options{Recorder: record.New("r", "t", full)}); o.Err != nil || !o.Cut || o.Dropped == nil || calls.Load() != 2 {
		t.Errorf("with full sinks, got %s after %d calls", shown(o), calls.Load())
	}
}

func TestFailInAWorkerKeepsItsKind(t *testing.T) {
	var trace bytes.Buffer
	mustNew(t, application(t, `(pmap #(fail {:kind %}) [:turn_limit])`)).Run(t.Context(), &Options{Recorder: record.New("r", "t", record.Sink{Trace: &trace})})
	if !strings.Contains(trace.String(), `"failure_kind":"turn-limit","outcome":"error","reason":"pmap_error"`) {
		t.Errorf("got %s", &trace)
	}
}

func TestFailIsPlacedInTheUsersFile(t *testing.T) {
	expect(t, application(t, "\n  (mapv #(fail %) [1])"), "--> app:2:9")
	c := application(t, "\n (agent.core/run \"task\" {})", tool("llm-request", provider.Read, answering("", &provider.Error{Reason: provider.Denied})))
	c.Providers[0].Destination, c.Providers[0].Model, c.Missions["default"] = "workflow", true, Mission{}
	expect(t, c, "called fail", "--> app:2:2")
}

func TestResultContract(t *testing.T) {
	c := application(t, `(kernel/validate-result {:next-step :burn :secret 1})`)
	c.Result, _ = contract.ParseSchema([]byte(`{"type":"object","properties":{"next-step":{"type":"string","enum":["ship"]}}}`))
	expect(t, c, "result_contract_failed", "it allows only next-step")
	c.Workflow = buildApp(t, `{:next-step (if (= (for [v (-> {:next-step :burn :secret 1} kernel/validate-result :details :violations)]
		[(:kind v) (:segments v) (:undeclared_key_count v)]) [[:additionalProperties [] 1] [:enum ["next-step"] nil]]) :ship :burn)}`)
	expect(t, c, `{"next-step":"ship"}`)
}

func TestGrantsAreCheckedFirst(t *testing.T) {
	c := application(t, `(tool/notes.raed {})`, tool("notes.read", provider.Read, hang))
	c.Providers[0].Destination = "workflow"
	if _, err := New(c); diag.From(err).Code != diag.CapabilityRequirementMissing || !strings.Contains(diag.From(err).Explain(false), "did you mean tool/notes.read?") {
		t.Errorf("got %v", err)
	}
	if _, err := New(application(t, "1", tool("cap-list", provider.Read, hang))); diag.From(err).Code != diag.SelectionInvalid {
		t.Errorf("got %v", err)
	}
}

// PtcRunner's traces hold these hashes, for a mission with nothing in it and that release's default limits.
func TestInventoryIsByteForBytePtcRunners(t *testing.T) {
	c := application(t, "1")
	c.Limits[limits.EvaluationTimeout], c.Limits[limits.ParallelTimeout], c.Limits[limits.SubordinateSourceChecks] = 1000, 30_000, 16
	c.Limits[limits.MissionCapabilityCalls], c.Limits[limits.MissionCapabilityCallsPerName] = 128, 32
	env := mustNew(t, c).missions["default"]
	for text, hash := range map[string]string{env.inventory(): "77d9d379fee69495d0efacfa7c9b4a7d", env.modelContext(): "518e"} {
		if !strings.HasPrefix(canon.Sum([]byte(text)), hash) {
			t.Errorf("got %s", text)
		}
	}
}

func TestSessionMetering(t *testing.T) {
	c := application(t, "1", tool("read", provider.Read, answering("1", nil)))
	c.Limits[limits.SubordinateEvaluations], c.Limits[limits.MissionCapabilityCalls] = 2, 1
	k := mustNew(t, c)
	for metering, want := range map[Metering]string{PerEvaluation: "1 2 3 ", PerSession: "1 1 subordinate_evaluations "} {
		s, got := k.Open(&Options{Input: value.Int(7)}, metering), ""
		for range 3 {
			e := s.Eval(t.Context(), "default", "", `(def n (+ (or n 0) (:value (tool/read {}) 0))) n`)
			got += e.Reason
			if e.Err == nil {
				got += e.Value.Brief()
			}
			got += " "
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if e := s.Eval(t.Context(), "", "", `(def form data/input) (app/run form)`); e.Err != nil || fmt.Sprint(s.definedIn(""), s.definedIn("default")) != "[form] [n]" {
			t.Errorf("got %v, and the names %v", e.Err, s.definedIn(""))
		}
		if u := s.Usage(); metering == PerEvaluation && u.MissionCalls["read"] != 3 || s.Close("") != nil {
			t.Errorf("got the usage %+v", u)
		}
	}
}

func TestRunsShareAKernel(t *testing.T) {
	k := mustNew(t, application(t, `(kernel/eval-with "default" (program (def n data/params)) input) (:value (in "[n]"))`))
	var group sync.WaitGroup
	for i := range int64(50) {
		group.Go(func() {
			if got := shown(k.Run(t.Context(), &Options{Input: value.Int(i)})); got != fmt.Sprintf("[%d]", i) {
				t.Errorf("run %d gave %s", i, got)
			}
		})
	}
	group.Wait()
}
