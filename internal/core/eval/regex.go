package eval

import (
	"errors"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/regex"
	"github.com/ptc/ptc/internal/core/value"
)

// A Regex is the value of a #"..." literal or of re-pattern.
type Regex struct{ *regex.Regexp }

const regexSize = 8

// NewRegex compiles a pattern. A malformed one is a runtime_error; any other error is a limit.
func NewRegex(h *value.Heap, pattern string) (value.Value, error) {
	re, err := regex.Compile(&h.Meter, pattern)
	if bad, ok := errors.AsType[*regex.SyntaxError](err); ok {
		return value.Nil, fault.New(fault.RuntimeError, "malformed regular expression: %s", bad.Message).WithClass(fault.PatternSyntax).
			WithDetail("at %q", value.Clip(pattern[bad.Offset:], 40))
	}
	if err != nil {
		return value.Nil, err
	}
	return h.NewObject(&Regex{re}, regexSize), h.Err()
}

// TypeName implements value.Object.
func (*Regex) TypeName() string { return "regex" }

// Print implements value.Object.
func (r *Regex) Print() (prefix, text, suffix string) { return `#"`, r.String(), `"` }

// Trace implements value.Object.
func (r *Regex) Trace(w *value.Walker) { w.Add(regexSize + r.Bytes()) }
