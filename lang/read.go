package lang

import (
	"context"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// A Form is one expression of a source, as written.
type Form struct {
	form   syntax.Form
	source *fault.Source
}

// The kinds that only a Form has.
const (
	List  Kind = "list" // in parentheses, or #(…)
	Regex Kind = "regex"
)

// Read returns the forms of a source, and runs nothing. Its time and memory are
// linear in the source. The error is an *Error.
func Read(ctx context.Context, source string) ([]Form, error) {
	whole := Form{source: &fault.Source{Text: source}}
	var err error
	if whole.form.Items, err = syntax.Read(value.NewHeap(ctx, meter.Limits{}), whole.source); err != nil {
		return nil, ErrorOf(err)
	}
	return whole.Items(), nil
}

// Kind returns what f is.
func (f Form) Kind() Kind {
	if f.form.Kind == syntax.Literal {
		return Value(f.form.Value).Kind()
	}
	return [...]Kind{syntax.Symbol: Symbol, syntax.Regex: Regex, syntax.List: List, syntax.Lambda: List,
		syntax.Vector: Vector, syntax.Map: Map, syntax.Set: Set}[f.form.Kind]
}

// Items returns the forms inside f. A map's are its keys and values in turn.
func (f Form) Items() []Form {
	items := make([]Form, len(f.form.Items))
	for i := range items {
		items[i] = Form{f.form.Items[i], f.source}
	}
	return items
}

// Position returns where f starts.
func (f Form) Position() Position {
	return positionOf(fault.Place{Source: f.source, Offset: int(f.form.Start)})
}

// String returns f as source, without comments or spare space.
func (f Form) String() string { return syntax.Print([]syntax.Form{f.form}) }
