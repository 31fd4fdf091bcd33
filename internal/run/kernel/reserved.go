package kernel

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
)

// The reserved tools, which the kernel serves itself.
var (
	commonTools = []*toolgate.Tool{
		reserve("runtime-usage", (*caller).runtimeUsage),
		reserve("runtime-remaining", (*caller).runtimeRemaining),
		reserve("cap-list", (*caller).capList),
		reserve("cap-describe", (*caller).capDescribe),
	}
	workflowTools = append([]*toolgate.Tool{
		reserve("kernel-eval", (*caller).kernelEval),
		reserve("kernel-check-source", (*caller).checkSource),
		reserve("kernel-mission-inventory", missionText(func(env *environment) string { return env.inventory() })),
		reserve("kernel-mission-model-context", missionText(func(env *environment) string { return env.modelContext() })),
		reserve("kernel-result-contract", (*caller).resultContract),
		reserve("kernel-default-model", (*caller).defaultModel),
		reserve("workflow-annotate", (*caller).annotate),
		{Capability: provider.Capability{Name: "kernel-note"}, Serve: agentNote, Unrecorded: true},
		{Capability: provider.Capability{Name: "kernel-result-schema"}, Serve: resultSchema, Unrecorded: true},
	}, commonTools...)
)

func reserve(name string, serve func(*caller, *eval.Thread, value.Value) (value.Value, error)) *toolgate.Tool {
	return &toolgate.Tool{
		Capability: provider.Capability{Name: name},
		Serve:      func(t *eval.Thread, args value.Value) (value.Value, error) { return serve(callerOf(t), t, args) },
	}
}

func isReserved(name string) bool {
	return slices.ContainsFunc(workflowTools, func(tool *toolgate.Tool) bool { return tool.Name == name })
}

// unpack returns what the map m has for each of keys, and Unbound for one it
// lacks. It fails if m is no map, has another key, or spells one twice.
func unpack(t *eval.Thread, m value.Value, keys ...string) (values []value.Value, ok bool) {
	values = slices.Repeat([]value.Value{value.Unbound()}, len(keys))
	if !m.Is(value.KindMap) {
		return values, false
	}
	for key, v := range t.Unordered(m) {
		i := -1
		if key.IsName() {
			i = slices.Index(keys, key.Text())
		}
		if i < 0 || !values[i].IsUnbound() {
			return values, false
		}
		values[i] = v
	}
	return values, true
}

// name returns the text of a string or keyword, and "" for anything else.
func name(v value.Value) string {
	if !v.IsName() {
		return ""
	}
	return v.Text()
}

func noArguments(args value.Value) error {
	if args.Len() > 0 {
		return refusal(toolgate.InvalidArguments)
	}
	return nil
}

func (c *caller) runtimeUsage(t *eval.Thread, args value.Value) (value.Value, error) {
	if err := noArguments(args); err != nil {
		return value.Nil, err
	}
	u := c.usage()
	u.Remaining, u.Retries = c.timing(u.Remaining), 0 // a replay has no retries, and must see the same
	usage, err := codec.ParseJSON(&t.Heap, string(u.JSON()), codec.ParseOptions{})
	if err != nil {
		return value.Nil, err
	}
	// Its own keys are keywords. Those that are names of tools and missions stay strings.
	usage, calls := keywordKeys(t, usage), value.FrozenKeyword("capability_calls")
	byEnvironment, _ := t.Lookup(usage, calls)
	return t.Assoc(usage, calls, keywordKeys(t, byEnvironment)), nil
}

func keywordKeys(t *eval.Thread, m value.Value) value.Value {
	b := t.NewMapBuilder(value.EmptyMap)
	for key, v := range t.Unordered(m) {
		b.Put(key.As(value.KindKeyword), v)
	}
	m, _ = b.Done() // CallTool checks the meter
	return m
}

func (c *caller) runtimeRemaining(_ *eval.Thread, args value.Value) (value.Value, error) {
	return value.Int(c.timing(c.remaining()).Milliseconds()), noArguments(args)
}

func (c *caller) capList(t *eval.Thread, args value.Value) (value.Value, error) {
	if err := noArguments(args); err != nil {
		return value.Nil, err
	}
	return toolgate.Vector(&t.Heap, c.api().VisibleTools(), func(tool *toolgate.Tool) value.Value { return describeTool(t, tool) }), nil
}

func (c *caller) capDescribe(t *eval.Thread, args value.Value) (value.Value, error) {
	a, valid := unpack(t, args, "name")
	if !valid || !a[0].IsName() {
		return value.Nil, refusal(toolgate.InvalidArguments)
	}
	if tool := c.tools[a[0].Text()]; tool != nil && tool.ModelVisible {
		return describeTool(t, tool), nil
	}
	return value.Nil, nil
}

func describeTool(t *eval.Thread, tool *toolgate.Tool) value.Value {
	schema := func(json []byte) value.Value {
		if json == nil {
			return value.Nil
		}
		json, _ = canon.JSON(json) // as a record has it, and NewTool has read it
		v, _ := codec.ParseJSON(&t.Heap, string(json), codec.ParseOptions{})
		return v
	}
	return toolgate.NewFields(&t.Heap).Text("name", tool.Name).Text("description", strings.ToValidUTF8(tool.Description, "\ufffd")).
		Tag("effect", string(tool.Effect)).Bool("model_visible", tool.ModelVisible).
		Set("input_schema", schema(tool.InputSchema)).Set("output_schema", schema(tool.OutputSchema)).Done()
}

// mission finds the mission that an argument names. reason is for an argument that is no name.
func (c *caller) mission(v value.Value, reason string) (*environment, error) {
	if !v.IsName() {
		return nil, refusal(reason)
	}
	if env := c.missions[v.Text()]; env != nil {
		return env, nil
	}
	return nil, refusal("unknown_mission")
}

func missionText(text func(*environment) string) func(*caller, *eval.Thread, value.Value) (value.Value, error) {
	return func(c *caller, t *eval.Thread, args value.Value) (value.Value, error) {
		a, valid := unpack(t, args, "mission")
		if !valid {
			return value.Nil, refusal(toolgate.InvalidArguments)
		}
		env, err := c.mission(a[0], toolgate.InvalidArguments)
		if err != nil {
			return value.Nil, err
		}
		return ok(t, t.NewString(text(env))), nil
	}
}

func (c *caller) resultContract(t *eval.Thread, args value.Value) (value.Value, error) {
	const reported = 16
	a, valid := unpack(t, args, "value")
	if !valid || a[0].IsUnbound() {
		return value.Nil, refusal(toolgate.InvalidArguments)
	}
	answer := toolgate.NewFields(&t.Heap).Bool("enforced?", c.result != nil)
	if c.result == nil {
		return ok(t, answer.Bool("valid?", true).Done()), nil
	}
	v, broken, err := c.checkResult(t, a[0], reported)
	if t.Err() != nil {
		return value.Nil, t.Err()
	}
	answer.Bool("valid?", err == nil && broken == nil)
	if err != nil || broken != nil {
		c.noteRejection(broken)
		answer.Set("details", toolgate.NewFields(&t.Heap).Bool("json_value", err == nil).Tag("value_kind", contract.JSONKind(v)).
			Set("violations", toolgate.Vector(&t.Heap, broken, func(v contract.Violation) value.Value { return violation(t, &v) })).Done())
	}
	return ok(t, answer.Done()), nil
}

// resultSchema gives the text of the result contract, or nil. It leaves no event, so that older records of agents still match.
func resultSchema(t *eval.Thread, _ value.Value) (value.Value, error) {
	if schema := callerOf(t).result; schema != nil {
		return t.NewString(schema.JSON()), t.Err()
	}
	return value.Nil, nil
}

// checkResult returns v as the run would publish it, and how that breaks the contract.
func (c *caller) checkResult(t *eval.Thread, v value.Value, reported int) (value.Value, []contract.Violation, error) {
	json, err := codec.AppendJSON(&t.Heap, nil, v, codec.Result, c.limits[limits.TerminalResultBytes])
	if err != nil {
		return v, nil, err
	}
	return c.result.CheckJSON(&t.Heap, json, reported)
}

func violation(t *eval.Thread, v *contract.Violation) value.Value {
	m := toolgate.NewFields(&t.Heap).Tag("kind", v.Keyword).Set("segments", v.Path.Vector(&t.Heap)).Text("problem", v.Error())
	if keys := v.Keys; keys != nil {
		m.Set("missing_required", toolgate.Vector(&t.Heap, keys.Missing, value.FrozenString))
		if keys.Allowed != nil {
			m.Set("allowed_keys", toolgate.Vector(&t.Heap, keys.Allowed, value.FrozenString)).Int("undeclared_key_count", int64(keys.Undeclared))
		}
	}
	return m.Done()
}

func (c *caller) annotate(t *eval.Thread, args value.Value) (value.Value, error) {
	a, valid := unpack(t, args, "type", "data")
	if !valid || a[0].IsUnbound() || a[1].IsUnbound() {
		return value.Nil, refusal(toolgate.InvalidArguments)
	}
	switch kind, data := name(a[0]), a[1]; kind {
	case "progress":
		a, valid = unpack(t, data, "stage")
		valid = valid && c.Recorder.Progress(name(a[0]))
	case "agent-action":
		valid = c.agentAction(t, data)
	default:
		valid = false
	}
	if !valid {
		return value.Nil, &toolgate.Failure{Kind: "invalid_annotation", Reason: "invalid_workflow_annotation"}
	}
	return toolgate.NewFields(&t.Heap).Tag("status", "ok").Done(), nil
}

// agentAction records that annotation, and reports whether data is one.
func (c *caller) agentAction(t *eval.Thread, data value.Value) bool {
	a, valid := unpack(t, data, "turn", "kind", "phase", "phase_turn", "mission")
	var phase *record.AgentPhase
	switch {
	case !valid || !a[0].IsInt():
		return false
	case a[2].IsUnbound() && a[3].IsUnbound() && a[4].IsUnbound():
	case !a[2].IsInt() || !a[3].IsInt() || c.missions[name(a[4])] == nil: // a trace holds no free text
		return false
	default:
		phase = &record.AgentPhase{Phase: a[2].Int(), PhaseTurn: a[3].Int(), Mission: name(a[4])}
	}
	kind := name(a[1])
	valid = c.Recorder.AgentAction(a[0].Int(), kind, phase)
	if valid && (kind == "protocol-error" || kind == "model-output-truncated") {
		c.countUnusable()
	}
	return valid
}
