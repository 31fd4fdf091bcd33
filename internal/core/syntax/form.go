// Package syntax reads source text into forms, and prints them again.
//
// The reader pays the meter as it goes and bounds its own depth. 'x becomes
// (quote x), and #(…) stays a Lambda, so that it can be printed as written.
package syntax

import "github.com/ptc/ptc/internal/core/value"

// A Kind says what a Form is.
type Kind uint8

// The kinds.
const (
	Literal Kind = iota // nil, a boolean, number, string or keyword
	Symbol
	Regex
	List
	Vector
	Map // its items are keys and values in turn
	Set
	Lambda // #(…); its items are those of the list
)

// A Form is one expression of the source.
type Form struct {
	Kind       Kind
	Private    bool        // marked ^:private; other metadata is dropped
	Start, End int32       // byte offsets, the end excluded
	Value      value.Value // of a literal; the text of a symbol or regex
	Items      []Form
}

// Var is the head of the list that #'x reads as. No source can spell it.
const Var = "#'"

// formSize is the bytes of a Form.
const formSize = 56

// Name returns the name of a symbol, or "".
func (f *Form) Name() string {
	if f.Kind != Symbol {
		return ""
	}
	return f.Value.Text()
}

// Keyword returns the name of a keyword, or "".
func (f *Form) Keyword() string {
	if f.Kind != Literal || !f.Value.Is(value.KindKeyword) {
		return ""
	}
	return f.Value.Text()
}

// IsString reports whether f is a string.
func (f *Form) IsString() bool { return f.Kind == Literal && f.Value.Is(value.KindString) }

// Head returns the name of the symbol that opens a list, or "".
func (f *Form) Head() string {
	if f.Kind != List || len(f.Items) == 0 {
		return ""
	}
	return f.Items[0].Name()
}

// What names f's kind for a message: "a vector".
func (f *Form) What() string {
	switch {
	case f.Kind != Literal:
		return [...]string{"", "a symbol", "a regex", "a list", "a vector", "a map", "a set", "a #(…) function"}[f.Kind]
	case f.Value.IsNil():
		return "nil"
	case f.Value.IsNumber():
		return "a number"
	}
	return "a " + f.Value.TypeName()
}
