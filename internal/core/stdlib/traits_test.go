//go:build unix && !race

package stdlib_test

import (
	"errors"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// The compiler believes a builtin's traits, so one that does more than it declares could make a program wrong.
func TestBuiltinsDoNoMoreThanTheyDeclare(t *testing.T) {
	const transducer = `(map inc)`
	r := newRig(t, []family{{`2`}, {`"a"`}, {`:a`}, {`[1 2 3]`, `[[1 2] [3 4]]`}, {`{:a 1 :b 2}`}, {`#{1 2}`}, {plainFunction}, {transducer}, {`#"\w"`}})
	for b := range allBuiltins() {
		var did eval.Traits
		givesCollection := false
		for _, c := range append(r.calls(b, 1), call{}) {
			r.run(r.empty, meter.Limits{Timeout: time.Hour, Steps: probeSteps}, func(t *eval.Thread, _ value.Value) {
				t.Clock = func() time.Time { did.Effects = true; return time.Time{} }
				t.Seed = func() string { did.Effects = true; return "" }
				args := c.args(t)
				for i := range args {
					spy := (&eval.Builtin{Fn: func(_ *eval.Thread, a eval.Args) (value.Value, error) {
						did.Calls |= 1 << i
						return value.Int(1), nil
					}}).Value()
					switch c[i].source {
					case plainFunction:
						args[i] = spy
					case transducer:
						args[i], _ = t.Call1(t.Builtins.Lookup("map").Value(), spy)
					}
				}
				v, err := r.apply(t, b, c, args)
				_, exits := errors.AsType[*eval.Exit](err)
				did.Effects = did.Effects || exits || !t.Prints.Lines.Empty()
				givesCollection = givesCollection || v.IsCollection()
			})
		}
		switch {
		case b.Effects:
		case did.Effects:
			t.Errorf("%s has effects", b.Name)
		case did.Calls&^b.Calls != 0:
			t.Errorf("%s calls the arguments %b, and declares %b", b.Name, did.Calls, b.Calls)
		case givesCollection && b.Use == eval.Inspects:
			t.Errorf("%s returns a collection", b.Name)
		}
	}
}
