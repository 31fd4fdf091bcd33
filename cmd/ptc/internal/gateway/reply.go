package gateway

import (
	"context"
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/run/units"
)

// What a reply may spend of a model's context. The prints get what the value leaves.
const (
	maxReplyBytes = 24_000
	maxValueBytes = 20_000
	maxErrorBytes = 4_000
)

// reply words an outcome for a model. Values are printed as the language writes
// them, since JSON would hide which keys and tags are keywords.
func reply(w *world, p *program, e *kernel.Evaluation) string {
	var parts []string
	switch {
	case e.Findings != nil:
		for _, found := range e.Findings {
			parts = append(parts, explained(found))
		}
		parts = append(parts, aftermath(w, p, e))
	case e.Err != nil:
		parts = append(parts, explained(reworded(e.Err)), aftermath(w, p, e))
	case e.Verdict == kernel.Failed:
		text, _ := fit(e.Value, maxValueBytes)
		parts = append(parts, "failed: "+text, aftermath(w, p, e))
	default:
		text, rest := fit(e.Value, maxValueBytes)
		if len(e.Prints) > 0 {
			text = "value: " + text
		}
		if parts = append(parts, text); rest != "" {
			parts = append(parts, cutNote(e, rest))
		}
	}
	text := strings.Join(parts, "\n")
	if len(e.Prints) == 0 {
		return text
	}
	all := strings.Join(e.Prints, "\n")
	printed := cut(all, max(maxReplyBytes-len(text), maxReplyBytes-maxValueBytes))
	if printed != all || strings.Contains(all, fmt.Sprintf("... (%d/", maxValueBytes)) {
		printed += "\nTo see the rest, make it the program's value: that is kept whole as *1, and can be read in parts."
	}
	return "printed:\n" + printed + "\n" + text
}

func explained(e *fault.Error) string {
	return "error: " + cut(strings.TrimSpace(e.Explain(true)), maxErrorBytes)
}

// reworded gives the journal's errors the advice that fits a model.
func reworded(e *fault.Error) *fault.Error {
	switch e.Reason {
	case fault.Suspended:
		return fault.New(fault.NoJournal, "the program has read too much to wait for approval of a write").WithHint("read in one program, and write in the next")
	case fault.Diverged:
		return e.WithHint("what it relies on, such as *1 or a definition, has changed while it waited; the approved calls were not made, so send it again")
	}
	return e
}

func cutNote(e *kernel.Evaluation, rest string) string {
	if e.Verdict == kernel.Returned {
		return "The value is cut at each …. Without return it would have been kept whole as *1."
	}
	return "The value is cut at each …, and kept whole as *1. Filter it, or get the rest with " + rest + "."
}

func aftermath(w *world, p *program, e *kernel.Evaluation) string {
	text := ""
	for _, trouble := range w.missing(p.source) {
		text += "Not available: " + troubleText(trouble) + "\n"
	}
	if !e.Ran {
		return text + "Nothing ran."
	}
	text += "Nothing that it defined was kept."
	switch e.Verdict {
	case kernel.MemoryExceeded:
		text += " (def name nil) frees an earlier definition."
	case kernel.HistoryExceeded:
		text += " End with a smaller value."
	default:
	}
	return text
}

func cut(text string, bytes int) string {
	if head := units.Clip(text, bytes); len(text) > bytes {
		return fmt.Sprintf("%s... [%d more bytes were cut]", head, len(text)-len(head))
	}
	return text
}

// scratchHeap returns a heap for values that the kernel has bounded.
func scratchHeap() *value.Heap { return value.NewHeap(context.Background(), meter.Limits{}) }
