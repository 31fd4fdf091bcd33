package stdlib

import (
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var multimethods = []eval.Builtin{{
	Name: "instance?", Args: "[class x]", Fn: isInstance,
	Doc:      "Tests whether x is of a class, such as String, Number or clojure.lang.IPersistentMap. The name of a class stands only here and in defmethod.",
	Examples: examples{{Source: `(instance? Number 1.5)`, Want: `true`}},
	Traits:   eval.Traits{TakesClass: true},
}, {
	Name: "class", Args: "[x]", Fn: classOf,
	Doc:      "Returns the class of x, for a multimethod to dispatch on.",
	Examples: examples{{Source: `(class "a")`, Want: `java.lang.String`}},
}, {
	Name: ".getName", Args: "[class]",
	Doc:      "Returns the name of a class.",
	Examples: examples{{Source: `(.getName (class 1))`, Want: `"java.lang.Long"`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return className(t, a, strings.Clone) },
}, {
	Name: ".getSimpleName", Args: "[class]",
	Doc:      "Returns the name of a class, without its package.",
	Examples: examples{{Source: `(.getSimpleName (class 1))`, Want: `"Long"`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return className(t, a, withoutPackage) },
}, {
	Name: "methods", Args: "[multi]", Fn: methodTable, Traits: hasEffects,
	Doc:      "Returns the methods of a multimethod, by their dispatch values.",
	Examples: examples{{Source: `(do (defmulti f :kind) (defmethod f :a [_] 1) (keys (methods f)))`, Want: `[:a]`}},
}, {
	Name: "get-method", Args: "[multi value]", Fn: getMethod, Traits: hasEffects,
	Doc:      "Returns the method that a dispatch value would get, or nil.",
	Examples: examples{{Source: `(do (defmulti f :kind) (defmethod f :a [_] 1) ((get-method f :a) {}))`, Want: `1`}},
}, {
	Name: "remove-method", Args: "[multi value]", Fn: removeMethod, Traits: hasEffects,
	Doc:      "Removes the method of a dispatch value, and returns the multimethod.",
	Examples: examples{{Source: `(do (defmulti f :kind) (defmethod f :a [_] 1) (methods (remove-method f :a)))`, Want: `{}`}},
}}

// The captures of a multimethod.
const (
	multiName = iota
	multiDispatch
	multiDefault
	multiMethods // an atom
)

var (
	// DefMulti takes the name, the dispatch function, the default's value, and what the name has meant so far.
	// As in Clojure, methods outlive another defmulti of their name; but its function takes effect.
	DefMulti = eval.Builtin{Name: "defmulti", Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if !eval.Callable(a[multiDispatch]) {
			return value.Nil, eval.Mismatch(a[multiDispatch], "what it dispatches on must be a function")
		}
		if methods, err := methodsOf(a[multiMethods:]); err == nil {
			a[multiMethods] = methods
		} else {
			a[multiMethods] = t.NewCell(value.Atom, value.EmptyWrittenMap)
		}
		return multimethod.Bind(&t.Heap, a)
	}}

	// DefMethod takes a multimethod, a dispatch value and a function.
	DefMethod = eval.Builtin{Name: "defmethod", Traits: hasEffects, Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		methods, err := methodsOf(a[:1])
		if err == nil {
			*t.Edit(methods) = t.Assoc(t.Content(methods), a[1], a[2])
		}
		return a[0], err
	}}

	multimethod = eval.Builtin{Fn: callMethod}
)

func methodsOf(a eval.Args) (value.Value, error) {
	if !a[0].Is(value.KindNative) || eval.BuiltinOf(a[0]) != &multimethod {
		return value.Nil, a.Want(0, "a multimethod")
	}
	return a[0].Capture(multiMethods), nil
}

func methodTable(t *eval.Thread, a eval.Args) (value.Value, error) {
	methods, err := methodsOf(a)
	if err != nil {
		return value.Nil, err
	}
	return t.Content(methods), nil
}

func removeMethod(t *eval.Thread, a eval.Args) (value.Value, error) {
	methods, err := methodsOf(a)
	if err == nil {
		*t.Edit(methods) = t.Dissoc(t.Content(methods), a[1])
	}
	return a[0], err
}

func callMethod(t *eval.Thread, a eval.Args) (value.Value, error) {
	multi, args := a[0], a[1:]
	on, err := t.Apply(multi.Capture(multiDispatch), args, nil)
	if err != nil {
		return value.Nil, err
	}
	t.Hold(on)
	methods := t.Content(multi.Capture(multiMethods))
	method, found := t.Lookup(methods, on)
	if !found && builtinName(multi.Capture(multiDispatch)) == "type" { // which gives a keyword, where Clojure's gives a class
		on, _ = classOf(t, args)
		t.Hold(on)
	}
	if !found {
		method, found = widerMethod(t, multi, on)
	}
	if !found {
		name := multi.Capture(multiName).Text()
		return value.Nil, fault.New(fault.RuntimeError, "%s has no method for this value", value.Clip(name, 80)).
			WithClass(fault.IllegalArgument).WithDetail("%s", on.Brief()).WithHint("add one, or a method for :default").
			WithCaughtText("No method in multimethod '" + value.Clip(name, 80) + "' for dispatch value: " + briefStr(on))
	}
	return t.Apply(method, args, nil)
}

func getMethod(t *eval.Thread, a eval.Args) (value.Value, error) {
	methods, err := methodsOf(a)
	if err != nil {
		return value.Nil, err
	}
	method, found := t.Lookup(t.Content(methods), a[1])
	if !found {
		method, _ = widerMethod(t, a[0], a[1])
	}
	return method, t.Err()
}

// widerMethod returns the method for a dispatch value that has none of its own: that of a class, or else the default.
func widerMethod(t *eval.Thread, multi, on value.Value) (value.Value, bool) {
	methods := t.Content(multi.Capture(multiMethods))
	if method, found := methodForClass(t, methods, on); found {
		return method, true
	}
	return t.Lookup(methods, multi.Capture(multiDefault))
}

// methodForClass returns the method of the narrowest classes that cover a dispatch value.
func methodForClass(t *eval.Thread, methods, on value.Value) (best value.Value, found bool) {
	if !on.Is(value.KindObject) && !on.Is(value.KindVector) {
		return value.Nil, false
	}
	least := 0
	for key, method := range t.InTurn(methods) {
		if width, ok := covers(t, key, on); ok && (!found || width < least) {
			best, found, least = method, true, width
		}
	}
	return best, found
}

// covers is isa? for a class or a vector with classes in it. The wider they are, the greater the number.
func covers(t *eval.Thread, key, on value.Value) (width int, ok bool) {
	if !key.Is(value.KindVector) || !on.Is(value.KindVector) || key.Len() != on.Len() {
		return coversOne(t, key, on)
	}
	for i := 0; i < key.Len() && t.Step(1) == nil; i++ {
		more, ok := coversOne(t, key.At(i), on.At(i))
		if !ok {
			return 0, false
		}
		width += more
	}
	return width, true
}

func coversOne(t *eval.Thread, key, on value.Value) (width int, ok bool) {
	wide, isClass := key.Object().(*classValue)
	narrow, isOnClass := on.Object().(*classValue)
	if !isClass || !isOnClass {
		return 0, t.SameKey(key, on)
	}
	t.Tick(2 * len(classes))
	return wide.width(), wide.holds(narrow.sample)
}
