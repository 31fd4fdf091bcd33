package stdlib

import (
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var functions = []eval.Builtin{{
	Name:     "apply",
	Args:     "[f args] [f x & xs-then-args]",
	Doc:      "Calls f with any single arguments, followed by the items of the last one.",
	Examples: examples{{Source: `(apply max 1 [5 2])`, Want: `5`}},
	Fn:       applyFunc,
	Traits:   callsFirst,
}, {
	Name:     "identity",
	Args:     "[x]",
	Doc:      "Returns x.",
	Examples: examples{{Source: `(filter identity [1 nil])`, Want: `[1]`}},
	Fn:       firstArg,
}, {
	Name:     "memoize",
	Args:     "[f]",
	Doc:      "Returns a function that calls f once for each set of arguments, and remembers the results. They count toward the heap.",
	Examples: examples{{Source: `(def fib (memoize (fn [n] (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))))) (fib 50)`, Want: `12586269025`}},
	Fn:       memoize,
}, {
	Name:     "constantly",
	Args:     "[x]",
	Doc:      "Returns a function that takes any arguments and gives x.",
	Examples: examples{{Source: `(map (constantly 0) [1 2])`, Want: `[0 0]`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return constantFunc.Bind(&t.Heap, a) },
}, {
	Name:     "comp",
	Args:     "[& fs]",
	Doc:      "Returns the composition of functions, of which the last is called first; or of transducers, which run from the first.",
	Examples: examples{{Source: `((comp str inc) 1)`, Want: `"2"`}},
	Fn:       compose,
	Traits:   eval.Traits{Stage: eval.Comp},
}, {
	Name:     "partial",
	Args:     "[f & args]",
	Doc:      "Returns f with its first arguments filled in.",
	Examples: examples{{Source: `((partial + 1) 2)`, Want: `3`}},
	Fn:       wrapper(&partialFunc),
	Traits:   eval.Traits{Stage: eval.Partial},
}, {
	Name:     "fnil",
	Args:     "[f x & more]",
	Doc:      "Returns f with a default for each of its first arguments, used when that is nil.",
	Examples: examples{{Source: `(update {} :n (fnil inc 0))`, Want: `{:n 1}`}},
	Fn:       wrapper(&nilFiller),
	Traits:   eval.Traits{Early: earlyNilFiller},
}, {
	Name:     "complement",
	Args:     "[f]",
	Doc:      "Returns a function that is true where f is not.",
	Examples: examples{{Source: `((complement even?) 1)`, Want: `true`}},
	Fn:       wrapper(&negation),
	Traits:   eval.Traits{Stage: eval.Complement},
}, {
	Name:     "juxt",
	Args:     "[f & fs]",
	Doc:      "Returns a function that gives the vector of what each function makes of its arguments.",
	Examples: examples{{Source: `((juxt :a :b) {:a 1 :b 2})`, Want: `[1 2]`}},
	Fn:       combinator(&juxtaposition),
	Traits:   eval.Traits{Stage: eval.Juxt},
}, {
	Name:     "every-pred",
	Args:     "[pred & preds]",
	Doc:      "Returns a function that tells whether every test holds for all its arguments.",
	Examples: examples{{Source: `((every-pred pos? even?) 2 4)`, Want: `true`}},
	Fn:       combinator(&allTests),
}, {
	Name:     "some-fn",
	Args:     "[f & fs]",
	Doc:      "Returns a function that gives the first true result of any function on any of its arguments.",
	Examples: examples{{Source: `((some-fn :nick :name) {:name "Ada"})`, Want: `"Ada"`}},
	Fn:       combinator(&anyTest),
}, {
	Name:     "trampoline",
	Args:     "[f & args]",
	Doc:      "Calls f with args, and then each result that is a function, with none.",
	Examples: examples{{Source: `(trampoline (fn [n] (fn [] (inc n))) 1)`, Want: `2`}},
	Fn:       trampoline,
	Traits:   hasEffects,
}}

func firstArg(_ *eval.Thread, a eval.Args) (value.Value, error) { return a[0], nil }

func applyFunc(t *eval.Thread, a eval.Args) (value.Value, error) {
	last := len(a) - 1
	f, err := a.Func(0)
	if err == nil {
		_, err = a.Seq(last)
	}
	if err != nil {
		return value.Nil, err
	}
	rest, err := t.Items(a[last])
	if err != nil {
		return value.Nil, err
	}
	return t.Apply(f, a[1:last], rest)
}

func trampoline(t *eval.Thread, a eval.Args) (value.Value, error) {
	v, err := t.Apply(a[0], a[1:], nil)
	for err == nil && v.IsFunction() {
		v, err = t.Apply(v, nil, nil)
	}
	return v, err
}

// combinator returns a builtin that binds its arguments, all functions, to made.
func combinator(made *eval.Builtin) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		for i := range a {
			if _, err := a.Func(i); err != nil {
				return value.Nil, err
			}
		}
		return made.Bind(&t.Heap, a)
	}
}

// wrapper is combinator for a builtin of one function and other values.
func wrapper(made *eval.Builtin) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if _, err := a.Func(0); err != nil {
			return value.Nil, err
		}
		return made.Bind(&t.Heap, a)
	}
}

func compose(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case len(a) == 0:
		return t.Builtins.Lookup("identity").Value(), nil
	case slices.ContainsFunc(a, isTransducer):
		return joinStages(t, a)
	}
	return combinator(&composition)(t, a)
}

// callWith is Apply, by the quicker ways where there are any.
func callWith(t *eval.Thread, f value.Value, args eval.Args) (value.Value, error) {
	switch {
	case len(args) == 1 && f.Is(value.KindKeyword): // without the machine, sorting by a juxt of keys is 10% quicker
		v, _ := t.Get(args[0], f)
		return v, t.Step(1)
	case len(args) == 1:
		return t.Call1(f, args[0])
	case len(args) == 2:
		return t.Call2(f, args[0], args[1])
	}
	return t.Apply(f, args, nil)
}

// What the builtins above return. Each finds its parts in a[0], and its own arguments after that.
var (
	constantFunc = eval.Builtin{Fn: func(_ *eval.Thread, a eval.Args) (value.Value, error) { return a[0].Capture(0), nil }}

	composition = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		fs := a[0].Captures()
		v, err := callWith(t, fs[len(fs)-1], a[1:])
		for i := len(fs) - 2; i >= 0 && err == nil; i-- {
			v, err = t.Call1(fs[i], v)
		}
		return v, err
	}}

	partialFunc = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		parts := a[0].Captures()
		if len(parts) == 2 && len(a) == 2 { // 8% of the segments workload
			return t.Call2(parts[0], parts[1], a[1])
		}
		t.Tick(len(parts) / 8)
		return t.Apply(parts[0], parts[1:], a[1:])
	}}

	nilFiller = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		parts := a[0].Captures()
		for i := 1; i < min(len(a), len(parts)); i++ {
			if a[i].IsNil() {
				a[i] = parts[i]
			}
		}
		return callWith(t, parts[0], a[1:])
	}}

	negation = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		v, err := callWith(t, a[0].Capture(0), a[1:])
		return value.Bool(!v.Truthy()), err
	}}

	juxtaposition = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
		fs := a[0].Captures()
		v, results := t.MakeVector(len(fs))
		t.Hold(v)
		for i := 0; i < len(results) && err == nil; i++ {
			results[i], err = callWith(t, fs[i], a[1:])
		}
		return v, err
	}}

	allTests = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		v, err := firstVerdict(t, a, false)
		return value.Bool(len(a) == 1 || v.Truthy()), err
	}}

	anyTest = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) { return firstVerdict(t, a, true) }}
)

// firstVerdict calls each function on each argument, and returns the first result of that truth, or else the last.
func firstVerdict(t *eval.Thread, a eval.Args, truth bool) (v value.Value, err error) {
	t.Tick(len(a[0].Captures()) / 8)
	for _, f := range a[0].Captures() {
		for _, x := range a[1:] {
			if v, err = t.Call1(f, x); err != nil || v.Truthy() == truth {
				return v, err
			}
		}
	}
	return v, nil
}

// earlyNilFiller makes (fnil conj []) once, and not at each update.
func earlyNilFiller(h *value.Heap, args []value.Value) (value.Value, bool) {
	if len(args) != 2 || !args[0].Is(value.KindBuiltin) {
		return value.Nil, false
	}
	f, err := nilFiller.Bind(h, args)
	return f, err == nil
}

// NilFilled returns the arguments of the fnil that made v, if one did.
func NilFilled(v value.Value) ([]value.Value, bool) {
	if !v.Is(value.KindNative) || eval.BuiltinOf(v) != &nilFiller {
		return nil, false
	}
	return v.Captures(), true
}
