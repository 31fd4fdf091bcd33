package batch

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// The keys of a line that are ours, and that the workflow does not see.
const (
	expectKey = "$expect"
	checkKey  = "$check"
)

// An expectation is what a line asks of its result.
type expectation struct {
	value    value.Value
	hasValue bool
	check    *bytecode.Unit
}

// parse returns a line's input, and keeps the rest. A check that cannot compile is found before the run has cost anything.
func (e *expectation) parse(ctx context.Context, m *manifest.Manifest, line []byte) (value.Value, error) {
	return m.ParseInputWith(ctx, line, func(h *value.Heap, object value.Value) (input value.Value, err error) {
		input = object
		for key, v := range h.Unordered(object) {
			switch name := key.Text(); {
			case !strings.HasPrefix(name, "$"):
				continue
			case name == expectKey:
				e.value, e.hasValue = v, true
			case name == checkKey:
				if e.check, err = compileCheck(ctx, v); err != nil {
					return value.Nil, err
				}
			default: // a slip here would pass every run
				if near := fault.Nearest(strings.ToLower(name), []string{expectKey, checkKey}); near != "" {
					return value.Nil, badLine("the line has a key that is nearly %q", near).WithHint("spell it so, or rename it")
				}
				continue
			}
			input = h.Dissoc(input, key)
		}
		return input, nil
	})
}

func compileCheck(ctx context.Context, source value.Value) (*bytecode.Unit, error) {
	if !source.Is(value.KindString) {
		return nil, badLine("%q must be a string of PTC-Lisp", checkKey).WithHint("for a plain value, use %q", expectKey)
	}
	program, err := compile.Program(ctx, source.Text(), &eval.Settings{Name: checkKey})
	switch {
	case err != nil:
		return nil, diag.Wrap(diag.InputInvalid, fault.From(err)).In(diag.InputSource())
	case len(program.Parts().Tools) > 0:
		return nil, badLine("%q cannot call tools", checkKey)
	}
	return program, nil
}

func badLine(format string, args ...any) *diag.Diagnostic {
	return diag.New(diag.InputInvalid, format, args...).In(diag.InputSource())
}

// judge returns the kind of a miss and its explanation, or nothing. It sees the result as JSON has it.
func (e *expectation) judge(ctx context.Context, input value.Value, resultJSON []byte) (kind, why string) {
	if !e.hasValue && e.check == nil {
		return "", ""
	}
	h := value.NewHeap(ctx, meter.Limits{}) // the run's limits have bounded the result
	result, err := codec.ParseJSON(h, string(resultJSON), codec.ParseOptions{})
	if err != nil {
		return "check_error", err.Error()
	}
	if e.hasValue && !h.Equal(e.value, result) {
		return "unexpected_value", difference(h, "", e.value, result)
	}
	if e.check == nil {
		return "", ""
	}
	data := h.Assoc(h.Assoc(value.EmptyMap, value.FrozenString("input"), input), value.FrozenString("result"), result)
	_ = h.Freeze(data) // it has no limit to trip
	var holds bool
	_, err = machine.Run(ctx, e.check, data, &eval.Settings{
		StrictData: true,
		Deliver: func(t *eval.Thread, v value.Value, status eval.Status) (err error) {
			if status == eval.Failed {
				return nil
			}
			if v.IsFunction() || v.Is(value.KindKeyword) || v.Is(value.KindSet) {
				v, err = t.Call1(v, result)
			}
			holds = v.Truthy()
			return err
		},
	})
	switch {
	case err != nil:
		return "check_error", fault.From(err).Explain(true)
	case !holds:
		return "check_false", "the check does not hold of " + preview(h, result)
	}
	return "", ""
}

// difference describes the first place where two JSON values that are not equal part.
func difference(h *value.Heap, at string, want, got value.Value) string {
	switch {
	case want.Is(value.KindMap) && got.Is(value.KindMap):
		keys, wanted := h.Sorted(want)
		for i, key := range keys {
			switch v, has := h.Lookup(got, key); {
			case !has:
				return fmt.Sprintf("%s/%s is missing", at, key.Text())
			case !h.Equal(wanted[i], v):
				return difference(h, at+"/"+key.Text(), wanted[i], v)
			}
		}
		keys, _ = h.Sorted(got)
		for _, key := range keys {
			if _, has := h.Lookup(want, key); !has {
				return fmt.Sprintf("%s/%s was not expected", at, key.Text())
			}
		}
	case want.Is(value.KindVector) && got.Is(value.KindVector) && want.Len() == got.Len():
		for i := range want.Len() {
			if !h.Equal(want.At(i), got.At(i)) {
				return difference(h, at+"/"+strconv.Itoa(i), want.At(i), got.At(i))
			}
		}
	}
	if at != "" {
		at = "at " + at + ", "
	}
	return fmt.Sprintf("%sexpected %s and got %s", at, preview(h, want), preview(h, got))
}

func preview(h *value.Heap, v value.Value) string {
	text, _ := codec.AppendCanonical(h, nil, v, codec.Reply, manifest.MaxInputBytes) // it came from JSON within that size
	return excerpt(text)
}
