package toolgate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
)

// A rig is an eval.Host that passes every call through a gate, to one tool.
type rig struct {
	gate  Gate
	tool  *Tool
	quota *Quota

	envelope string // of the last call
	failure  *Failure
	counted  int // by the thread
}

type toolFunc = func(context.Context, json.RawMessage) (json.RawMessage, error)

func echo(_ context.Context, args json.RawMessage) (json.RawMessage, error) { return args, nil }

func giving(answer string, err error) toolFunc {
	return func(context.Context, json.RawMessage) (json.RawMessage, error) { return []byte(answer), err }
}

// newRig makes c a read and an echo, unless it says otherwise.
func newRig(t *testing.T, c provider.Capability, joined ...Links) *rig {
	t.Helper()
	if c.Call == nil {
		c.Call = echo
	}
	if c.Effect == "" {
		c.Effect = provider.Read
	}
	c.Name = "t"
	tool, err := NewTool(c)
	if err != nil {
		t.Fatal(err)
	}
	return &rig{gate: New(joined...), tool: tool, quota: &Quota{ArgumentBytes: 40, ResultBytes: 40, Calls: 9, CallsPerName: 9}}
}

func (*rig) Grants(string) bool { return true }

func (r *rig) CallTool(t *eval.Thread, _ string, args value.Value) (value.Value, error) {
	c := &Call{Thread: t, Quota: r.quota, Tool: r.tool, Args: args}
	err := r.gate.Pass(c)
	r.counted = t.ToolCalls
	if !r.tool.Served() {
		r.envelope = string(c.Envelope(err))
	}
	r.failure, _ = errors.AsType[*Failure](err)
	if r.failure != nil {
		return value.Nil, nil
	}
	return c.Result, err
}

// call returns the error that stopped the evaluation, if one did.
func (r *rig) call(ctx context.Context, args string) error {
	_, err := machine.NewSession().Eval(ctx, "(tool/t "+args+")", value.Nil, &eval.Settings{Host: r, Limits: meter.Limits{Timeout: time.Minute}})
	return err
}

func (r *rig) expect(t *testing.T, args, envelope string) {
	t.Helper()
	if err := r.call(t.Context(), args); err != nil || r.envelope != envelope {
		t.Errorf("%s gave %v and\n     %s\nwant %s", args, err, r.envelope, envelope)
	}
}

func succeeded(answer string) string { return `{"status":"ok","value":` + answer + "}" }

// failed returns an envelope. details is JSON or "", and more is indeterminate or "".
func failed(details, kind, more, reason string, retryable bool) string {
	if details != "" {
		details = `"details":` + details + ","
	}
	return fmt.Sprintf(`{%s"kind":%q,%s"reason":%q,"retryable?":%v,"status":"error"}`, details, kind, more, reason, retryable)
}

const (
	indeterminate = `"mutation_state":"indeterminate",`
	needsInteger  = `{"type":"object","properties":{"n":{"type":"integer"}}}`
)

// watching returns links that log what they see, on the way in and out.
func watching(log *[]string, who string) Links {
	at := func(place string) []Link {
		return []Link{func(c *Call, next Gate) error {
			*log = append(*log, fmt.Sprintf("%s %s> %s %d", who, place, c.JSON, c.Thread.ToolCalls))
			c.Around(func(ctx context.Context, proceed func(context.Context) error) error {
				*log = append(*log, who+" "+place+" step")
				return proceed(ctx)
			})
			err := next.Pass(c)
			*log = append(*log, fmt.Sprintf("%s %s< %s %s", who, place, c.Answer, c.Result.Brief()))
			return err
		}}
	}
	return Links{Admit: at("admit"), Record: at("record"), Outside: at("outside")}
}

func expectLog(t *testing.T, log []string, want string) {
	t.Helper()
	if got := strings.Join(log, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOrderOfLinks(t *testing.T) {
	var log []string
	r := newRig(t, provider.Capability{Call: giving("7", nil)}, watching(&log, "a"), watching(&log, "b"))
	r.expect(t, "{}", succeeded("7"))
	expectLog(t, log, "a admit>  0; b admit>  0; a record> {} 1; b record> {} 1; a outside> {} 1; b outside> {} 1; "+
		"a admit step; b admit step; a record step; b record step; a outside step; b outside step; "+
		"b outside< 7 nil; a outside< 7 nil; b record< 7 7; a record< 7 7; b admit< 7 7; a admit< 7 7")
}

func TestRefusalsSpendNothingAndAreNotRecorded(t *testing.T) {
	for args, want := range map[string]string{
		`{:n "` + strings.Repeat("x", 33) + `"}`: failed("", "protocol_error", "", ArgumentExceeded, false),
		`{:n inc}`:                               failed("", "protocol_error", "", InvalidArguments, false),
		`{:n 1 "n" 2}`:                           failed("", "protocol_error", "", AmbiguousArguments, false),
		`{:n "1"}`:                               failed(`[{"argument":"n","constraint":"type"}]`, "protocol_error", "", InvalidArguments, false),
	} {
		var log []string
		r := newRig(t, provider.Capability{Effect: provider.Write, InputSchema: []byte(needsInteger)}, watching(&log, "a"))
		r.expect(t, args, want)
		expectLog(t, log, "a admit>  0; a admit<  nil")
		if !r.failure.Refused() || r.counted != 0 || len(r.quota.Counts()) != 0 {
			t.Errorf("%s was not refused, or was counted", args)
		}
	}
}

func TestKeys(t *testing.T) {
	listed := []byte(`{"type":"object","properties":{"dry_run":{"type":"boolean"}},"additionalProperties":true}`)
	untyped := []byte(`{"properties":{"dry-run":{},"max_hits":{}},"x-hyphenated":[]}`)
	loose := provider.Capability{ExactKeys: true, LooseKeywords: true, InputSchema: []byte(
		`{"properties":{"repoName":{},"max_hits":{},"rows":{"items":{"properties":{"dueBy":{}}}},"aB":{},"AB":{},"free":{}}}`)}
	for _, row := range []struct {
		tool       provider.Capability
		args, want string
	}{
		{provider.Capability{}, `{:dry-run true}`, `{"dry_run":true}`},
		{provider.Capability{ExactKeys: true}, `{:dry-run true}`, `{"dry-run":true}`},
		{provider.Capability{InputSchema: listed}, `{"dry-run" true}`, `{"dry-run":true}`},
		{provider.Capability{InputSchema: listed, Respelled: true}, `{"dry-run" true}`, `{"dry_run":true}`},
		{provider.Capability{InputSchema: listed, Respelled: true}, `{"not-listed" true}`, `{"not-listed":true}`},
		{provider.Capability{InputSchema: listed, Respelled: true}, `{"dry-run" true "dry_run" false}`, `{"dry-run":true,"dry_run":false}`},
		{provider.Capability{InputSchema: untyped, Respelled: true}, `{:dry-run true "max-hits" 1}`, `{"dry-run":true,"max-hits":1}`},
		{provider.Capability{Respelled: true}, `{"dry-run" true}`, `{"dry-run":true}`},
		{provider.Capability{InputSchema: []byte(`{"type":"object"}`)}, `{:any 1}`, `{"any":1}`},
		{loose, `{:repo-name 1}`, `{"repoName":1}`},
		{loose, `{:maxHits 1}`, `{"max_hits":1}`},
		{loose, `{:rows [{:due-by 1}]}`, `{"rows":[{"dueBy":1}]}`},
		{loose, `{:free {:repo-name 1}}`, `{"free":{"repo-name":1}}`},
		{loose, `{"max-hits" 1}`, `{"max-hits":1}`},
		{loose, `{:a-b 1}`, `{"a-b":1}`},
	} {
		newRig(t, row.tool).expect(t, row.args, succeeded(row.want))
	}
}

func TestAnswers(t *testing.T) {
	down := &provider.Error{Reason: provider.Unavailable, Details: "down", Retryable: true}
	unsent := &provider.Error{Reason: provider.Unavailable, Retryable: true, NotSent: true}
	crash := func(context.Context, json.RawMessage) (json.RawMessage, error) { panic("oops") }
	longest := `"` + strings.Repeat("x", 38) + `"`
	for name, row := range map[string]struct {
		tool provider.Capability
		want string
	}{
		"at the limit":   {provider.Capability{Call: giving(longest, nil)}, succeeded(longest)},
		"in its order":   {provider.Capability{Call: giving(`{"b": 1, "a": 2}`, nil)}, succeeded(`{"b":1,"a":2}`)},
		"described only": {provider.Capability{Call: giving(`7`, nil), OutputSchema: []byte(`{"type":"object"}`), OutputUnchecked: true}, succeeded(`7`)},
		"too long":       {provider.Capability{Call: giving(longest+" ", nil)}, failed("", "result_exceeded", "", "provider_result_limit", false)},
		"gave up":        {provider.Capability{Call: giving("", ErrOversized)}, failed("", "result_exceeded", "", "provider_result_limit", false)},
		"not JSON":       {provider.Capability{Call: giving("{", nil)}, failed("", "provider_error", "", "invalid_result", false)},
		"a key twice":    {provider.Capability{Call: giving(`{"a":1,"a":2}`, nil)}, failed("", "provider_error", "", "invalid_result", false)},
		"on schema":      {provider.Capability{Call: giving(`{"n":1}`, nil), OutputSchema: []byte(needsInteger)}, succeeded(`{"n":1}`)},
		"off schema":     {provider.Capability{Call: giving("1", nil), OutputSchema: []byte(needsInteger)}, failed("", "invalid_result", "", "output_schema_mismatch", false)},
		"in own words":   {provider.Capability{Call: giving("1", nil), OutputSchema: []byte(needsInteger), OffSchema: down}, failed(`"down"`, "provider_error", "", "unavailable", true)},
		"plain error":    {provider.Capability{Call: giving("", errors.New("no\xff"))}, failed("\"no\ufffd\"", "provider_error", "", "domain_error", false)},
		"long error":     {provider.Capability{Call: giving("", errors.New(strings.Repeat("é", 1025)))}, failed(`"`+strings.Repeat("é", 1024)+`"`, "provider_error", "", "domain_error", false)},
		"panic":          {provider.Capability{Call: crash}, failed("", "provider_error", "", "exception", false)},
		"read":           {provider.Capability{Call: giving("", down)}, failed(`"down"`, "provider_error", "", "unavailable", true)},
		"write":          {provider.Capability{Call: giving("", down), Effect: provider.Write}, failed(`"down"`, "provider_error", indeterminate, "unavailable", false)},
		"unknown":        {provider.Capability{Call: giving("", down), Effect: provider.Unknown}, failed(`"down"`, "provider_error", indeterminate, "unavailable", false)},
		"unsent write":   {provider.Capability{Call: giving("", unsent), Effect: provider.Write}, failed("", "provider_error", "", "unavailable", true)},
		"crashed write":  {provider.Capability{Call: crash, Effect: provider.Write}, failed("", "provider_error", indeterminate, "exception", false)},
		"garbled write":  {provider.Capability{Call: giving("{", nil), Effect: provider.Write}, failed("", "provider_error", indeterminate, "invalid_result", false)},
	} {
		t.Run(name, func(t *testing.T) {
			newRig(t, row.tool).expect(t, "{}", row.want)

			// A link that answers from that envelope gets the same one, and calls nothing.
			row.tool.Call = giving(`"called"`, nil)
			newRig(t, row.tool, replaying(row.want)).expect(t, "{}", row.want)
		})
	}
}

func replaying(envelope string) Links {
	return Links{Outside: []Link{func(c *Call, _ Gate) error {
		answer, f := ReadEnvelope([]byte(envelope))
		if f != nil {
			return f
		}
		c.Answer = answer
		return nil
	}}}
}

func TestALinksAnswerIsChecked(t *testing.T) {
	r := newRig(t, provider.Capability{OutputSchema: []byte(needsInteger)}, replaying(succeeded("1")))
	r.expect(t, "{}", failed("", "invalid_result", "", "output_schema_mismatch", false))
}

func TestAStepCanStopTheCall(t *testing.T) {
	refuse := func(c *Call, next Gate) error {
		c.Around(func(context.Context, func(context.Context) error) error {
			return &provider.Error{Reason: provider.Denied, NotSent: true}
		})
		return next.Pass(c)
	}
	r := newRig(t, provider.Capability{Effect: provider.Write}, Links{Outside: []Link{refuse}})
	r.expect(t, "{}", failed("", "provider_error", "", "denied", false))
}

func TestAServedToolIsOnlyAdmittedAndRecorded(t *testing.T) {
	var log []string
	r := newRig(t, provider.Capability{InputSchema: []byte(needsInteger)}, watching(&log, "a"))
	r.quota = new(Quota)
	r.tool.Serve = func(_ *eval.Thread, args value.Value) (value.Value, error) { return value.Int(int64(args.Len())), nil }
	if err := r.call(t.Context(), "{:n inc}"); err != nil {
		t.Fatal(err)
	}
	expectLog(t, log, "a admit>  0; a record>  0; a record<  1; a admit<  1")
}

func TestQuotaIsSharedExactly(t *testing.T) {
	var called atomic.Int64
	count := func(context.Context, json.RawMessage) (json.RawMessage, error) {
		called.Add(1)
		return []byte("1"), nil
	}
	for _, row := range []struct{ calls, perName, want int }{{25, 0, 25}, {25, 99, 25}, {99, 10, 20}} {
		called.Store(0)
		shared := &Quota{ArgumentBytes: 9, ResultBytes: 9, Calls: row.calls, CallsPerName: row.perName}
		var refused atomic.Int64
		var group sync.WaitGroup
		for i := range 40 {
			r := newRig(t, provider.Capability{Call: count, Effect: provider.Write})
			r.quota, r.tool.Name = shared, fmt.Sprint(i%2)
			group.Go(func() {
				if r.call(t.Context(), "{}") == nil && r.envelope == failed("", "limit_exceeded", "", CapabilityQuota, false) {
					refused.Add(1)
				}
			})
		}
		group.Wait()
		counts := shared.Counts()
		if called.Load() != int64(row.want) || refused.Load() != int64(40-row.want) || row.perName > 0 && counts["0"]+counts["1"] != row.want {
			t.Errorf("%+v: %d were called, %d refused, and the counts are %v", row, called.Load(), refused.Load(), counts)
		}
	}
}

func TestAHungWriteIsAbandoned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		r := newRig(t, provider.Capability{Effect: provider.Write, Call: func(context.Context, json.RawMessage) (json.RawMessage, error) {
			<-release
			return []byte("1"), nil
		}})
		err := r.call(t.Context(), "{}")
		if err == nil || fault.From(err).Reason != fault.Timeout || r.envelope != failed("", "timeout", indeterminate, "provider_timeout", false) {
			t.Errorf("got %v and %s", err, r.envelope)
		}
	})
}

func TestNothingIsSentAfterTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		interrupt := func(c *Call, next Gate) error {
			c.Around(func(ctx context.Context, proceed func(context.Context) error) error {
				cancel()
				return proceed(ctx)
			})
			return next.Pass(c)
		}
		var called atomic.Bool
		r := newRig(t, provider.Capability{Call: func(context.Context, json.RawMessage) (json.RawMessage, error) {
			called.Store(true)
			return nil, nil
		}}, Links{Outside: []Link{interrupt}})
		err := r.call(ctx, "{}")
		synctest.Wait()
		if err == nil || called.Load() || r.envelope != failed("", "limit_exceeded", "", string(fault.Canceled), false) {
			t.Errorf("got %v and %s; called: %v", err, r.envelope, called.Load())
		}
	})
}

func TestAToolIsToldItsLimit(t *testing.T) {
	r := newRig(t, provider.Capability{Call: func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		return fmt.Append(nil, ResultLimit(ctx)), nil
	}})
	r.quota.ResultBytes = 17
	r.expect(t, "{}", succeeded("17"))
	if limit := ResultLimit(t.Context()); limit != math.MaxInt64 {
		t.Errorf("outside a call the limit is %d", limit)
	}
}

func TestArgumentsHaveALimitOfTheirOwn(t *testing.T) {
	r := newRig(t, provider.Capability{})
	r.quota.ArgumentBytes = int64(len(`{"n":1}`))
	r.expect(t, "{:n 1}", succeeded(`{"n":1}`))
	r.expect(t, "{:n 10}", failed("", "protocol_error", "", ArgumentExceeded, false))
}

func TestThreeViolationsAreReported(t *testing.T) {
	r := newRig(t, provider.Capability{InputSchema: []byte(`{"type":"object","properties":{"n":{"type":"array","items":{"type":"string"}}}}`)})
	if err := r.call(t.Context(), "{:n [1 2 3 4]}"); err != nil || r.failure == nil || len(r.failure.Violations) != 3 {
		t.Errorf("got %v and %s", err, r.envelope)
	}
}

func TestCountsAreACopy(t *testing.T) {
	r := newRig(t, provider.Capability{})
	r.quota.CallsPerName = 1
	r.expect(t, "{}", succeeded("{}"))
	clear(r.quota.Counts())
	r.expect(t, "{}", failed("", "limit_exceeded", "", CapabilityQuota, false))
	if !r.failure.Refused() {
		t.Error("a spent quota is no refusal")
	}
}

// A program could go on from a Failure, so no link may make one of a tripped meter.
func TestATrippedMeterIsNoFailure(t *testing.T) {
	trip := func(c *Call, next Gate) error {
		c.Answer = []byte("{")
		_ = c.Thread.Trip(fault.New(fault.StepsExceeded, "too many"))
		return next.Pass(c)
	}
	end := func(*Call, Gate) error { return nil }
	for name, row := range map[string]struct {
		gate Gate
		args string
	}{
		"size":   {Gate{trip, size, end}, "{:n inc}"},
		"schema": {Gate{size, trip, schema, end}, `{:n "1"}`},
		"answer": {Gate{answer, trip, end}, "{}"},
	} {
		r := newRig(t, provider.Capability{InputSchema: []byte(needsInteger)})
		r.gate = row.gate
		if err := r.call(t.Context(), row.args); err == nil || r.envelope != failed("", "limit_exceeded", "", string(fault.StepsExceeded), false) {
			t.Errorf("%s: got %v and %s", name, err, r.envelope)
		}
	}
}

// A lateEngine gives a tool a context that has ended, and does not look at the meter after it.
type lateEngine struct {
	eval.Engine
	meanwhile func()
}

func (e lateEngine) Await(work func(context.Context)) error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	work(ctx)
	e.meanwhile()
	return nil
}

func late(meanwhile func()) Links {
	return Links{Outside: []Link{func(c *Call, next Gate) error {
		engine := c.Thread.Engine
		defer func() { c.Thread.Engine = engine }()
		c.Thread.Engine = lateEngine{engine, meanwhile}
		return next.Pass(c)
	}}}
}

func TestAToolThatGivesUp(t *testing.T) {
	// Waits for a core can put the evaluation's deadline off, but not the tool's.
	newRig(t, provider.Capability{}, late(func() {})).expect(t, "{}", failed("", "timeout", "", "provider_timeout", true))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := newRig(t, provider.Capability{}, late(cancel))
	if err := r.call(ctx, "{}"); err == nil || r.failure != nil {
		t.Errorf("the program went on from %s", r.envelope)
	}
}

func TestWhatIsNoEnvelope(t *testing.T) {
	for _, text := range []string{"", "{}", "[]", `{"status":"ok"}`} {
		if _, f := ReadEnvelope([]byte(text)); f == nil || f.Reason != "invalid_envelope" {
			t.Errorf("%q gave %v", text, f)
		}
	}
}
