package stdlib_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// needVectors are the builtins whose examples need an index or an array, or the end of a vector, or to be told one from a stream.
var needVectors = strings.Fields(`vector? reversible? associative? type get-in peek pop conj cat assoc subvec avg-by tree-seq describe
	transient persistent! pop! String/format BigInteger.`)

// Each vector in each example is made a stream in turn, and the answer must stay.
func TestStreamsStandForVectors(t *testing.T) {
	for _, topic := range stdlib.Table().Topics() {
		for _, b := range topic.Builtins {
			for _, example := range b.Examples {
				for _, source := range withStreams(t, example.Source) {
					for _, plain := range []bool{false, true} {
						if got := printed(source, plain); got != example.Want && !slices.Contains(needVectors, b.Name) {
							t.Errorf("%s gives %s, want %s", source, got, example.Want)
						}
					}
				}
			}
		}
	}
}

// withStreams returns source once for each vector in it that is data, with a stream of one item a link in its place.
func withStreams(t *testing.T, source string) (variants []string) {
	forms, err := new(syntax.Room).Read(value.NewHeap(t.Context(), meter.Limits{}), &fault.Source{Text: source})
	if err != nil {
		t.Fatal(err)
	}
	var visit func(forms []syntax.Form)
	visit = func(forms []syntax.Form) {
		for _, f := range forms {
			switch {
			case f.Head() == "quote":
			case f.Head() == "fn" || f.Head() == "let" || f.Head() == "defmethod":
				visit(f.Items[len(f.Items)-1:])
			default:
				if f.Kind == syntax.Vector {
					variants = append(variants, source[:f.Start]+"(for [item (lazy-seq "+source[f.Start:f.End]+")] item)"+source[f.End:])
				}
				visit(f.Items)
			}
		}
	}
	visit(forms)
	return variants
}

func printed(source string, plain bool) string {
	ctx, settings := context.Background(), &eval.Settings{Plain: plain}
	program, err := compile.Program(ctx, source, settings)
	if err != nil {
		return err.Error()
	}
	result, err := machine.Run(ctx, program, value.Nil, settings)
	if err != nil {
		return err.Error()
	}
	text, _ := codec.Printed(value.NewHeap(ctx, meter.Limits{}), result.Value, 1<<20)
	return text
}
