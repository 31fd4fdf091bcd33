// Package reply words the outcome of a program for the model of an MCP client, within a budget.
package reply

import (
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/run/units"
)

// What a reply may spend of a model's context. The prints get what the value leaves.
const (
	maxReplyBytes = 24_000
	MaxValueBytes = 20_000
	MaxErrorBytes = 4_000
)

// Text words an outcome. Values are printed as the language writes
// them, since JSON would hide which keys and tags are keywords.
func Text(e *kernel.Evaluation) string {
	var parts []string
	switch {
	case e.Findings != nil:
		for _, found := range e.Findings {
			parts = append(parts, explained(found))
		}
		parts = append(parts, aftermath(e))
	case e.Err != nil:
		parts = append(parts, explained(e.Err), aftermath(e))
	case e.Verdict == kernel.Failed:
		text, _ := fit(e.Value, MaxValueBytes)
		parts = append(parts, "failed: "+text, aftermath(e))
	default:
		text, rest := fit(e.Value, MaxValueBytes)
		if len(e.Prints) > 0 {
			text = "value: " + text
		}
		parts = append(parts, text)
		if rest != "" {
			parts = append(parts, cutNote(e, rest))
		}
		if e.Clue != "" {
			parts = append(parts, "hint: "+Cut(e.Clue, MaxErrorBytes))
		}
	}
	text := strings.Join(parts, "\n")
	if len(e.Prints) == 0 {
		return text
	}
	all := strings.Join(e.Prints, "\n")
	printed := Cut(all, max(maxReplyBytes-len(text), maxReplyBytes-MaxValueBytes))
	if printed != all || strings.Contains(all, fmt.Sprintf("... (%d/", MaxValueBytes)) {
		printed += "\nTo see the rest, make it the program's value: that is kept whole as *1, and can be read in parts."
	}
	return "printed:\n" + printed + "\n" + text
}

func explained(e *fault.Error) string {
	return "error: " + Cut(strings.TrimSpace(e.Explain(true)), MaxErrorBytes)
}

func cutNote(e *kernel.Evaluation, rest string) string {
	if e.Verdict == kernel.Returned {
		return "The value is cut at each …. Without return it would have been kept whole as *1."
	}
	return "The value is cut at each …, and kept whole as *1. Filter it, or get the rest with " + rest + "."
}

func aftermath(e *kernel.Evaluation) string {
	if !e.Compiled {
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
	return text
}

// Cut returns text, or so many bytes of it and a note.
func Cut(text string, bytes int) string {
	if head := units.Clip(text, bytes); len(text) > bytes {
		return fmt.Sprintf("%s... [%d more bytes were cut]", head, len(text)-len(head))
	}
	return text
}

// Result returns the result of a tool that has only a text.
func Result(text string, failed bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}
}
