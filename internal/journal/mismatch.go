package journal

import (
	"bytes"

	"github.com/ptc/ptc/internal/core/fault"
)

// differs words the first difference between two attempts.
func (c *call) differs(tool string, arguments []byte) *fault.Error {
	why := c.mismatch("is of %s, and the journal holds one of %s", callee(tool), callee(c.tool))
	if tool != c.tool {
		return why
	}
	why = c.mismatch("has other arguments for %s than the journal holds", callee(tool))
	if c.digest == "" {
		then, now := aroundDifference(c.arguments, arguments)
		why.Detail = "they were " + then + ", and are " + now
	}
	return why
}

func (c *call) missed() *fault.Error {
	return c.mismatch("is of %s in the journal, and the run did not get there", callee(c.tool))
}

func (c *call) mismatch(format string, args ...any) *fault.Error {
	why := fault.New(fault.Diverged, "call %d of %s "+format, append([]any{c.number, c.of.id}, args...)...)
	return why.WithHint("nothing was called; go on with the program, the tools and the release that began the run")
}

func (j *Journal) firstUnmatched() *fault.Error {
	var first *call
	for _, e := range j.evaluations {
		if e.asked < e.stored && (first == nil || e.calls[e.asked].order < first.order) {
			first = e.calls[e.asked]
		}
	}
	return first.missed()
}

func callee(tool string) string {
	if tool == "Thread/sleep" {
		return tool
	}
	return "tool/" + tool
}

// aroundDifference returns the parts of two texts in which they first differ.
func aroundDifference(a, b []byte) (_, _ string) {
	const before, length = 40, 120
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	from := max(same-before, 0)
	part := func(text []byte) string {
		s := string(bytes.ToValidUTF8(text[from:min(from+length, len(text))], nil))
		if from > 0 {
			s = "…" + s
		}
		if from+length < len(text) {
			s += "…"
		}
		return s
	}
	return part(a), part(b)
}
