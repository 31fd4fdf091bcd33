package kernel

import (
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// unlessTerminal returns the error for source that parses, and is not one return or fail form.
func unlessTerminal(source string) *fault.Error {
	forms, err := syntax.Read(value.ScratchHeap(), &fault.Source{Text: source}) // admit has bounded it
	if err != nil || len(forms) == 1 && (forms[0].Head() == "return" || forms[0].Head() == "fail") {
		return nil
	}
	return fault.New("terminal_source_required", "the program must be a single return or fail form")
}
