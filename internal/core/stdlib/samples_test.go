//go:build unix && !race

package stdlib_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// The quota tests know no builtin by name. They find the types that each one
// takes by trying small values, and then call it with awkward ones of those types.

// A family is the sources of values of one type. The first is small and ordinary.
type family []string

const samplePrelude = `
(defn times [n s] (str/join (repeat n s)))
(defn nest [n f x] (reduce (fn [x _] (f x)) x (range n)))
`

// A sample is a frozen value and its source.
type sample struct {
	source string
	value  value.Value
}

// A call is the arguments of a builtin.
type call []sample

func (c call) String() string {
	var sources []string
	for _, s := range c[:min(len(c), 5)] {
		sources = append(sources, s.source)
	}
	if len(c) > 5 {
		sources = append(sources, "…")
	}
	return strings.Join(sources, " ")
}

// args returns the values of c, made again on t's heap where that is cheap: a
// frozen map is sorted already, and a piece of a frozen text is never copied.
func (c call) args(t *eval.Thread) []value.Value {
	held, args := t.MakeVector(len(c))
	t.Hold(held)
	for i, s := range c {
		switch v := s.value; {
		case i > 4: // the rest of a long call
			args[i] = v
		case v.Is(value.KindString):
			args[i] = t.NewString(v.Text())
		case v.IsFlat():
			args[i] = t.NewVector(v.Flat()...)
		case v.IsCollection() && !v.Is(value.KindVector) && v.Len() > value.MaxShape:
			key := v.SomeKeys(1)[0]
			val, _ := t.Lookup(v, key)
			args[i] = t.Assoc(t.Dissoc(v, key), key, val)
		default:
			args[i] = v
		}
	}
	return args
}

// A rig runs Go code inside evaluations.
type rig struct {
	t        *testing.T
	empty    *bytecode.Unit
	families [][]sample
	known    map[*eval.Builtin][]signature
}

var roomy = meter.Limits{Timeout: time.Hour, HeapBytes: 1 << 30}

func newRig(t *testing.T, families []family) *rig {
	r := &rig{t: t, known: map[*eval.Builtin][]signature{}}
	r.empty = r.compile("nil")
	for _, f := range families {
		var samples []sample
		for _, source := range f {
			r.run(r.compile(samplePrelude+source), roomy, func(th *eval.Thread, v value.Value) {
				samples = append(samples, sample{source, v})
				if err := th.Freeze(v); err != nil {
					t.Fatalf("%s: %v", source, err)
				}
			})
		}
		r.families = append(r.families, samples)
	}
	return r
}

func (r *rig) compile(source string) *bytecode.Unit {
	program, err := compile.Program(r.t.Context(), source, &eval.Settings{Limits: roomy})
	if err != nil {
		r.t.Fatalf("%s: %v", source, err)
	}
	return program
}

func (r *rig) run(program *bytecode.Unit, limits meter.Limits, use func(t *eval.Thread, result value.Value)) {
	deliver := func(t *eval.Thread, v value.Value, _ eval.Status) error { use(t, v); return nil }
	sleep := func(*eval.Thread, time.Duration) error { return nil }
	if _, err := machine.Run(context.Background(), program, value.Nil, &eval.Settings{Limits: limits, Deliver: deliver, Sleep: sleep}); err != nil {
		r.t.Fatal(err)
	}
}

// apply calls b, and fails the test if it panics.
func (r *rig) apply(t *eval.Thread, b *eval.Builtin, c call, args []value.Value) (value.Value, error) {
	returned := false
	defer func() {
		if !returned {
			r.t.Errorf("(%s %v) panics", b.Name, c)
		}
	}()
	v, err := t.Apply(b.Value(), args, nil)
	returned = true
	return v, err
}

func allBuiltins() iter.Seq[*eval.Builtin] {
	return func(yield func(*eval.Builtin) bool) {
		for _, topic := range stdlib.Table().Topics() {
			for i := range topic.Builtins {
				if b := &topic.Builtins[i]; b.Fn != nil && !yield(b) {
					return
				}
			}
		}
	}
}

// A signature is the family of each argument.
type signature []int

// signatures returns the ways to call b with up to four arguments that its type checks let pass.
func (r *rig) signatures(b *eval.Builtin) (found []signature) {
	if found, ok := r.known[b]; ok {
		return found
	}
	limits := roomy
	limits.Steps = 1 << 20
	for n := range 5 {
		// A fourth argument is tried only where it is not just more of the same.
		if !b.Accepts(n) || n == 4 && b.Accepts(5) && len(found) > 0 {
			continue
		}
		for s, more := make(signature, n), true; more; {
			r.run(r.empty, limits, func(t *eval.Thread, _ value.Value) {
				args := make([]value.Value, n)
				for ; more && t.Err() == nil; more = s.advance(len(r.families)) {
					for i, f := range s {
						args[i] = r.families[f][0].value
					}
					if _, err := t.Apply(b.Value(), args, nil); !isMisuse(err) {
						found = append(found, slices.Clone(s))
					}
				}
			})
		}
	}
	r.known[b] = found
	return found
}

func (s signature) advance(families int) bool {
	for i := range s {
		if s[i] = (s[i] + 1) % families; s[i] > 0 {
			return true
		}
	}
	return false
}

func isMisuse(err error) bool {
	e, ok := errors.AsType[*fault.Error](err)
	return ok && slices.Contains([]fault.Reason{fault.TypeError, fault.JavaTypeError, fault.NotCallable, fault.ArityError}, e.Reason)
}

// calls returns calls of b that put each sample in each place where its type can stand, that many times.
// The other arguments are drawn at random, from a seed that only b's name decides.
func (r *rig) calls(b *eval.Builtin, rounds int) (calls []call) {
	var seed [32]byte
	copy(seed[:], b.Name)
	random := rand.New(rand.NewChaCha8(seed))
	signatures := r.signatures(b)
	for range rounds {
		random.Shuffle(len(signatures), func(i, j int) { signatures[i], signatures[j] = signatures[j], signatures[i] })
		covered := map[[3]int]bool{}
		for _, s := range signatures {
			for at, f := range s {
				if place := [3]int{len(s), at, f}; !covered[place] {
					covered[place] = true
					calls = append(calls, r.vary(random, s, at)...)
				}
			}
		}
	}
	return calls
}

// longCalls returns calls of a variadic b in which each sample that can come last does so a thousand times.
func (r *rig) longCalls(b *eval.Builtin) (calls []call) {
	if !b.Accepts(1000) {
		return nil
	}
	covered := map[int]bool{}
	for _, s := range r.signatures(b) {
		if len(s) < 3 || covered[s[len(s)-1]] {
			continue
		}
		covered[s[len(s)-1]] = true
		for _, last := range r.families[s[len(s)-1]] {
			c := slices.Repeat(call{last}, 1000+len(s))
			for i, f := range s[:len(s)-1] {
				c[i] = r.families[f][0]
			}
			calls = append(calls, c)
		}
	}
	return calls
}

func (r *rig) vary(random *rand.Rand, s signature, at int) (calls []call) {
	for _, varied := range r.families[s[at]] {
		c := make(call, len(s))
		for i, f := range s {
			family := r.families[f]
			switch {
			case i == at, f == s[at] && random.IntN(2) == 0:
				c[i] = varied
			case random.IntN(2) == 0:
				c[i] = family[0]
			default:
				c[i] = family[random.IntN(len(family))]
			}
		}
		calls = append(calls, c)
	}
	return calls
}

func describeCall(b *eval.Builtin, c call) string { return fmt.Sprintf("(%s %v)", b.Name, c) }
