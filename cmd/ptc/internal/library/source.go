package library

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

const maxNameBytes = 64

// A function is a source that exports one defn into lib.
type function struct {
	name, doc string
	text      string // with each def made private, so that two functions' constants cannot collide
}

func parse(ctx context.Context, source string) (function, error) {
	src := &fault.Source{Text: source}
	forms, err := syntax.Read(value.NewHeap(ctx, meter.Limits{HeapBytes: 1000 * maxFileBytes}), src)
	if err != nil {
		return function{}, errors.New(sentence(fault.From(err)))
	}
	var f function
	var text strings.Builder
	copied := 0
	for _, form := range forms {
		fail := func(format string, args ...any) (function, error) {
			return function{}, errors.New(sentence(fault.New(fault.InvalidForm, format, args...).At(fault.Place{Source: src, Offset: int(form.Start)})))
		}
		if len(form.Items) < 2 || form.Items[1].Private {
			continue // the compiler judges the rest
		}
		switch head, name := form.Head(), form.Items[1].Name(); {
		case head == "ns" && name != namespace:
			return fail("a saved function is in the namespace %s, and needs no ns form", namespace)
		case head == "def":
			end := int(form.Items[0].End)
			text.WriteString(source[copied:end] + " ^:private")
			copied = end
		case head != "defn":
		case f.name != "":
			return fail("one function is saved at a time, so write defn- for whichever of %s and %s is a helper", f.name, name)
		case !isName(name):
			return fail("the name %.80q must be up to %d lower-case letters, digits and marks among - _ ? ! >, and start with a letter", name, maxNameBytes)
		default:
			f.name = name
			if len(form.Items) > 3 && form.Items[2].IsString() {
				f.doc = strings.TrimSpace(form.Items[2].Value.Text())
			}
		}
	}
	if f.name == "" {
		return f, fmt.Errorf("the source has no %s at its top level", shape)
	}
	f.text = strings.TrimSuffix(text.String()+source[copied:], "\n") + "\n"
	return f, nil
}

// isName accepts only what is also a plain file name, and a different one where case is ignored.
func isName(s string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return len(s) <= maxNameBytes && strings.IndexAny(s, letters) == 0 && strings.Trim(s, letters+"0123456789-_?!>") == ""
}
