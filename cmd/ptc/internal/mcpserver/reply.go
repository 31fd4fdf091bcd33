package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/run/kernel"
)

// What a reply may spend of a model's context.
const (
	maxValueBytes = 16_000
	maxPrintChars = 8_000
	maxErrorChars = 4_000
)

// reply words an outcome for a model. Values are printed as the language writes
// them, since JSON would hide which keys and tags are keywords.
func reply(e *kernel.Evaluation) string {
	var parts []string
	if len(e.Prints) > 0 {
		parts = append(parts, "printed:\n"+cut(strings.Join(e.Prints, "\n"), maxPrintChars))
	}
	switch {
	case e.Findings != nil:
		for _, found := range e.Findings {
			parts = append(parts, "error: "+cut(strings.TrimSpace(found.Explain(true)), maxErrorChars))
		}
		parts = append(parts, aftermath(e))
	case e.Err != nil:
		parts = append(parts, "error: "+cut(strings.TrimSpace(e.Err.Explain(true)), maxErrorChars), aftermath(e))
	case e.Verdict == kernel.Failed:
		text, _ := kernel.Printed(e.Value, maxValueBytes)
		parts = append(parts, "failed: "+text, aftermath(e))
	default:
		text, whole := kernel.Printed(e.Value, maxValueBytes)
		if parts != nil {
			text = "value: " + text
		}
		parts = append(parts, text)
		if !whole {
			parts = append(parts, previewNote(e))
		}
	}
	if e.Refusal != "" { // the envelope names no key, and the program may have dropped it
		parts = append(parts, "A call was not sent. "+cut(e.Refusal, maxErrorChars))
	}
	return strings.Join(parts, "\n")
}

func previewNote(e *kernel.Evaluation) string {
	kept := "It is kept as *1: filter it, or read it in parts with take, drop or subs."
	if e.Verdict == kernel.Returned {
		kept = "Without return it would have been kept as *1."
	}
	return fmt.Sprintf("That is a preview: the value prints as more than %d bytes. %s", maxValueBytes, kept)
}

func aftermath(e *kernel.Evaluation) string {
	if !e.Ran {
		return "Nothing ran."
	}
	text := "Nothing that it defined was kept."
	switch e.Verdict {
	case kernel.MemoryExceeded:
		text += " (def name nil) frees an earlier definition."
	case kernel.HistoryExceeded:
		text += " End with a smaller value."
	default:
	}
	if e.Wrote {
		text += " Its tool calls may have changed something: check before you repeat them."
	}
	return text
}

func cut(text string, chars int) string {
	if head := codec.Head(scratchHeap(), text, chars); len(head) < len(text) {
		return fmt.Sprintf("%s... [%d more bytes were cut]", head, len(text)-len(head))
	}
	return text
}

// scratchHeap returns a heap for values that the kernel has bounded.
func scratchHeap() *value.Heap { return value.NewHeap(context.Background(), meter.Limits{}) }
