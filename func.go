package ptc

import (
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/goval"
)

// A Func is a Go function that programs call as (NAME args…), as they would a builtin.
type Func struct {
	_         [0]func() // so that == is never promised
	name, doc string
	fn        *goval.Func
	err       error // for New to report
}

// NewFunc returns the Func that calls fn, an ordinary function with one result, or a result and an error.
// It may be variadic, and may take the run's context first. Its arguments are decoded as a tool's are, and its result is converted as data is.
//
// fn runs on the program's goroutine, so it must be quick: a run cannot end while fn is running. It must also be pure,
// since a call whose result nobody needs may be left out. Make anything else a Tool.
// Its error, or its panic, is a runtime_error that the program can catch and read.
func NewFunc(name string, fn any) Func {
	f := Func{name: name}
	f.fn, f.err = goval.NewFunc(name, fn)
	return f
}

// WithDoc returns f with a text that tells a model what it does.
func (f Func) WithDoc(text string) Func {
	f.doc = text
	return f
}

func builtinsOf(funcs []Func) (map[string]*eval.Builtin, error) {
	if len(funcs) == 0 {
		return nil, nil
	}
	builtins := make(map[string]*eval.Builtin, len(funcs))
	for i, f := range funcs {
		switch {
		case !validFuncName(f.name):
			return nil, fmt.Errorf("ptc: func %d has the name %q; a name is a letter and then letters, digits, _ - ? or !, and is not that of a special form", i, f.name)
		case f.err != nil:
			return nil, fmt.Errorf("ptc: the func %s %w", f.name, f.err)
		case builtins[f.name] != nil:
			return nil, fmt.Errorf("ptc: two funcs have the name %s", f.name)
		}
		builtins[f.name] = &f.fn.Builtin
	}
	return builtins, nil
}

func validFuncName(name string) bool {
	plain := strings.NewReplacer("?", "", "!", "").Replace(name)
	if !validName(plain) || name[0]|0x20 < 'a' || name[0]|0x20 > 'z' {
		return false
	}
	return name != "nil" && name != "true" && name != "false" && expand.Definable(name)
}
