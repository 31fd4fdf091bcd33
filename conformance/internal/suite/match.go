package suite

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A reply is one line from the program.
type reply = map[string]any

// reasons returns the errors that a turn accepts, if it expects one.
func (t Turn) reasons() []any {
	reasons, _ := t.Expect["reasons"].([]any)
	return reasons
}

// judge says how a reply departs from what the turn expects, or returns "".
func (t Turn) judge(got reply) string {
	failure, _ := got["error"].(map[string]any)
	want := map[string]any{"status": "ok"}
	maps.Copy(want, t.Expect)
	if reasons := t.reasons(); reasons != nil {
		if reason, _ := failure["reason"].(string); !slices.Contains(reasons, any(reason)) {
			return fmt.Sprintf("want an error of %s, got %s", brief(reasons), outcome(got))
		}
		want["status"] = "error"
		delete(want, "reasons")
	}
	if got["status"] != want["status"] {
		return fmt.Sprintf("want %s, got %s", outcome(want), outcome(got))
	}
	return Mismatch(want, got, "reply")
}

func outcome(r reply) string {
	for _, field := range []string{"error", "printed", "value"} {
		if shown, ok := r[field]; ok {
			return fmt.Sprint(r["status"], " ", brief(shown))
		}
	}
	return fmt.Sprint(r["status"])
}

// Mismatch says where got, found at the given path, departs from the pattern
// want, or returns "". Both are JSON values whose numbers are json.Number.
func Mismatch(want, got any, at string) string {
	switch want := want.(type) {
	case map[string]any:
		return objectMismatch(want, got, at)
	case anyOrder:
		if printed, ok := got.(string); ok && want.matches(printed) {
			return ""
		}
		return differs(string(want), got, at)
	case []any:
		items, ok := got.([]any)
		if !ok || len(items) != len(want) {
			return differs(want, got, at)
		}
		for i := range want {
			if problem := Mismatch(want[i], items[i], fmt.Sprintf("%s[%d]", at, i)); problem != "" {
				return problem
			}
		}
		return ""
	}
	return differs(want, got, at)
}

func objectMismatch(want map[string]any, got any, at string) string {
	if _, ok := want["$any"]; ok {
		return ""
	}
	if exact, ok := want["$exact"]; ok {
		return differs(exact, got, at)
	}
	if part, ok := want["$has"].(string); ok {
		if text, ok := got.(string); ok && strings.Contains(text, part) {
			return ""
		}
		return fmt.Sprintf("%s: %s lacks %q", at, brief(got), part)
	}
	fields, ok := got.(map[string]any)
	if !ok {
		return differs(want, got, at)
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		field, present := fields[key]
		switch absent := same(want[key], map[string]any{"$absent": true}); {
		case absent && present:
			return fmt.Sprintf("%s.%s: should be absent", at, key)
		case absent:
		case !present:
			return fmt.Sprintf("%s.%s: missing", at, key)
		default:
			if problem := Mismatch(want[key], field, at+"."+key); problem != "" {
				return problem
			}
		}
	}
	return ""
}

func differs(want, got any, at string) string {
	if same(want, got) {
		return ""
	}
	return fmt.Sprintf("%s: want %s, got %s", at, brief(want), brief(got))
}

// same is JSON equality, in which 1.0 is 1e0 but not 1.
func same(a, b any) bool {
	switch a := a.(type) {
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, same)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, same)
	case json.Number:
		if b, ok := b.(json.Number); ok && isFloat(a) && isFloat(b) {
			x, _ := a.Float64()
			y, _ := b.Float64()
			return x == y
		}
	}
	return a == b
}

func isFloat(n json.Number) bool { return strings.ContainsAny(string(n), ".eE") }

// brief shows a text as it is and any other JSON value as JSON, on one short line.
func brief(v any) string {
	const most = 200
	text, ok := v.(string)
	if !ok {
		data, _ := json.Marshal(v) // it came from JSON
		text = string(data)
	}
	text = value.Clip(text, most)
	return "`" + strings.ReplaceAll(fault.Printable(text), "\n", `\n`) + "`"
}
