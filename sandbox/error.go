package sandbox

import (
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
)

// An Error is a module's failure to load or to answer. The Module stays usable
// after a failed call. Its texts are short and safe for a terminal, but the
// guest had a hand in them: believe nothing they say.
type Error struct {
	Reason   Reason
	Message  string
	ExitCode uint32 // for Exit
	Stderr   string // how the guest's stderr began; empty if its process was lost
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return e.Message
	}
	return e.Message + ": " + e.Stderr
}

// A Reason names a kind of failure. More may be added.
type Reason string

// The reasons.
const (
	InvalidModule Reason = "invalid_module" // malformed, too large, or no WASI command
	Exit          Reason = "exit"           // a status other than 0: the tool's own refusal
	Trap          Reason = "trap"           // an illegal instruction or access, or a full call stack
	Timeout       Reason = "timeout"        // over Config.Timeout or Config.LoadTimeout
	MemoryLimit   Reason = "memory_limit"   // it failed for want of memory
	OutputLimit   Reason = "output_limit"   // too much on stdout or stderr
	InvalidResult Reason = "invalid_result" // stdout is not one JSON value
	Crash         Reason = "crash"          // its process ended for another cause
)

// keptTextBytes is how much we keep of any text that a guest had a hand in.
const keptTextBytes = 2048

func fail(reason Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: tidy(fmt.Sprintf(format, args...))}
}

// tidy bounds s and makes it printable.
func tidy(s string) string {
	cut := func(s string) string { return s[:min(len(s), keptTextBytes)] }
	return strings.TrimSpace(strings.ToValidUTF8(cut(fault.Printable(cut(s))), ""))
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

// A head keeps the start of what is written to it.
type head struct{ kept []byte }

func (h *head) Write(b []byte) (int, error) {
	h.kept = append(h.kept, b[:min(len(b), keptTextBytes-len(h.kept))]...)
	return len(b), nil
}
