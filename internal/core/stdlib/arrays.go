package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// An array that can change is a transient vector. Those that programs make only to pass to Java are plain vectors.
var arrays = []eval.Builtin{{
	Name: "long-array", Args: "[size-or-coll] [size init-or-coll]", Fn: arrayMaker(value.Int(0), "long"), Traits: hasEffects,
	Doc:      "Returns an array of integers, which aset can change. It is a transient vector, so return its vec.",
	Examples: examples{{Source: `(vec (long-array 3 [7]))`, Want: `[7 0 0]`}},
}, {
	Name: "int-array", Args: "[size-or-coll] [size init-or-coll]", Fn: arrayMaker(value.Int(0), "int"), Traits: hasEffects,
	Doc:      "Is long-array.",
	Examples: examples{{Source: `(vec (int-array 2 -1))`, Want: `[-1 -1]`}},
}, {
	Name: "double-array", Args: "[size-or-coll] [size init-or-coll]", Fn: arrayMaker(value.Float(0), "double"), Traits: hasEffects,
	Doc:      "Is long-array for floats.",
	Examples: examples{{Source: `(vec (double-array [1 2]))`, Want: `[1.0 2.0]`}},
}, {
	Name: "boolean-array", Args: "[size-or-coll] [size init-or-coll]", Fn: arrayMaker(value.False, "boolean"), Traits: hasEffects,
	Doc:      "Is long-array for booleans.",
	Examples: examples{{Source: `(vec (boolean-array 2))`, Want: `[false false]`}},
}, {
	Name: "object-array", Args: "[size-or-coll]", Fn: arrayOrVector(value.Nil), Traits: hasEffects,
	Doc:      "Returns an array of so many nils, or the vec of a collection.",
	Examples: examples{{Source: `(object-array [1])`, Want: `[1]`}},
}, {
	Name: "char-array", Args: "[size-or-coll]", Fn: arrayOrVector(value.FrozenString("\x00")), Traits: hasEffects,
	Doc:      "Is object-array for characters.",
	Examples: examples{{Source: `(char-array "ab")`, Want: `["a" "b"]`}},
}, {
	Name: "byte-array", Args: "[size-or-coll]", Fn: arrayOrVector(value.Int(0)), Traits: hasEffects,
	Doc:      "Is object-array for bytes.",
	Examples: examples{{Source: `(byte-array [104 105])`, Want: `[104 105]`}},
}, {
	Name: "make-array", Args: "[type size & sizes]", Fn: makeArray, Traits: eval.Traits{Effects: true, TakesClass: true},
	Doc:      "Returns an array, or with more sizes an array of arrays. Its items start as 0, 0.0 or false for a type such as Long/TYPE, and else as nil.",
	Examples: examples{{Source: `(mapv vec (make-array Long/TYPE 2 1))`, Want: `[[0] [0]]`}},
}, {
	Name: "to-array", Args: "[coll]", Fn: vectorOf,
	Doc:      "Is vec.",
	Examples: examples{{Source: `(to-array [1 "a"])`, Want: `[1 "a"]`}},
}, {
	Name: "into-array", Args: "[coll] [type coll]", Traits: eval.Traits{TakesClass: true},
	Doc:      "Is vec.",
	Examples: examples{{Source: `(into-array String ["a"])`, Want: `["a"]`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return vectorOf(t, a[len(a)-1:]) },
}, {
	Name: "aclone", Args: "[array]", Fn: cloneArray, Traits: hasEffects,
	Doc:      "Returns a copy of an array or a vector, which aset can change.",
	Examples: examples{{Source: `(let [a (aclone (char-array "ab"))] (aset a 0 \x) (apply str a))`, Want: `"xb"`}},
}, {
	Name: "alength", Args: "[array]", Fn: arrayLength,
	Doc:      "Is count.",
	Examples: examples{{Source: `(alength (.getBytes "é"))`, Want: `2`}},
}, {
	Name: "aget", Args: "[array index & indexes]", Fn: arrayItem, Traits: hasEffects,
	Doc:      "Returns the item at index, which must be in range. More indexes go into an array of arrays.",
	Examples: examples{{Source: `(aget (.split "a,b" ",") 1)`, Want: `"b"`}},
}, {
	Name: "aset", Args: "[array index x & more]", Fn: setArrayItem, Traits: hasEffects,
	Doc:      "Sets the item that aget would find to the last argument, and returns that.",
	Examples: examples{{Source: `(let [a (long-array 2)] (aset a 1 5) (vec a))`, Want: `[0 5]`}},
}, {
	Name: "aset-long", Args: "[array index x & more]", Fn: convertingLast("long", setArrayItem), Traits: hasEffects,
	Doc:      "Is aset of the long of the value.",
	Examples: examples{{Source: `(aset-long (long-array 1) 0 5)`, Want: `5`}},
}, {
	Name: "aset-int", Args: "[array index x & more]", Fn: convertingLast("int", setArrayItem), Traits: hasEffects,
	Doc:      "Is aset of the int of the value.",
	Examples: examples{{Source: `(aset-int (int-array 1) 0 5)`, Want: `5`}},
}, {
	Name: "aset-double", Args: "[array index x & more]", Fn: convertingLast("double", setArrayItem), Traits: hasEffects,
	Doc:      "Is aset of the double of the value.",
	Examples: examples{{Source: `(aset-double (double-array 1) 0 0.5)`, Want: `0.5`}},
}, {
	Name: "aset-boolean", Args: "[array index x & more]", Fn: convertingLast("boolean", setArrayItem), Traits: hasEffects,
	Doc:      "Is aset of the boolean of the value.",
	Examples: examples{{Source: `(aset-boolean (boolean-array 1) 0 true)`, Want: `true`}},
}}

// A primitive type is known only by what its arrays start with.
func arrayTypes() []eval.Builtin {
	return []eval.Builtin{{
		Name: "Long/TYPE", Const: value.FrozenString("long"),
		Doc:      "The type of integers, for make-array.",
		Examples: examples{{Source: `(vec (make-array Long/TYPE 1))`, Want: `[0]`}},
	}, {
		Name: "Integer/TYPE", Const: value.FrozenString("int"),
		Doc:      "Is Long/TYPE.",
		Examples: examples{{Source: `(vec (make-array Integer/TYPE 1))`, Want: `[0]`}},
	}, {
		Name: "Double/TYPE", Const: value.FrozenString("double"),
		Doc:      "The type of floats, for make-array.",
		Examples: examples{{Source: `(vec (make-array Double/TYPE 1))`, Want: `[0.0]`}},
	}, {
		Name: "Boolean/TYPE", Const: value.FrozenString("boolean"),
		Doc:      "The type of booleans, for make-array.",
		Examples: examples{{Source: `(vec (make-array Boolean/TYPE 1))`, Want: `[false]`}},
	}}
}

func vectorOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	items, err := sameAs("vec")(t, a)
	return items.Shared(), err
}

// blankItems returns a vector of as many copies of x as argument i says, and its slots.
func blankItems(t *eval.Thread, a eval.Args, i int, x value.Value) (value.Value, []value.Value, error) {
	n, err := a.Int(i)
	if err != nil {
		return value.Nil, nil, err
	}
	if n < 0 {
		return value.Nil, nil, badJavaValue(a[i], "the size of an array cannot be negative")
	}
	items, slots := t.MakeVector(n)
	for j := 0; j < len(slots) && t.Step(1) == nil; j++ {
		slots[j] = x
	}
	t.Hold(items)
	return items, slots, t.Err()
}

// arrayMaker returns a builtin that makes an array, whose items are zero or what the named builtin makes of those given.
func arrayMaker(zero value.Value, convert string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
		size, source, fill := eval.Args{a[0]}, value.Nil, zero
		switch init := a[len(a)-1]; {
		case len(a) == 1 && init.IsNumber():
		case len(a) == 1:
			source, err = a.Seq(0)
			size[0] = value.Int(int64(t.Count(source)))
		case init.IsNumber() || isBoolean(init):
			fill, err = sameAs(convert)(t, eval.Args{init})
		case init.IsStream() && a[0].IsInt():
			source, err = t.Realize(init, int(min(a[0].Int(), value.MaxLen)))
		default:
			source, err = a.Seq(1)
		}
		if err != nil {
			return value.Nil, err
		}
		t.Hold(fill)
		items, slots, err := blankItems(t, size, 0, fill)
		converted, arg := t.Builtins.Lookup(convert).Fn, eval.Args{value.Nil}
		for x := range t.All(source) {
			if len(slots) == 0 || err != nil {
				break
			}
			arg[0] = x
			slots[0], err = converted(t, arg)
			slots = slots[1:]
		}
		return t.NewCell(value.Transient, items), err
	}
}

func arrayOrVector(zero value.Value) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if !a[0].IsNumber() {
			return vectorOf(t, a)
		}
		items, _, err := blankItems(t, a, 0, zero)
		return t.NewCell(value.Transient, items), err
	}
}

func makeArray(t *eval.Thread, a eval.Args) (value.Value, error) {
	const mostDimensions = 255 // as in Java
	zero := value.Nil
	switch _, isClass := a[0].Object().(*classValue); {
	case len(a)-1 > mostDimensions:
		return value.Nil, fault.New(fault.JavaDomainError, "an array may have at most %d dimensions", mostDimensions)
	case isOneOf(a[0], "long", "int"):
		zero = value.Int(0)
	case isOneOf(a[0], "double"):
		zero = value.Float(0)
	case isOneOf(a[0], "boolean"):
		zero = value.False
	case !isClass:
		return value.Nil, a.Want(0, "a type, such as Long/TYPE")
	}
	return nestedArray(t, a, 1, zero)
}

// nestedArray returns an array whose sizes are the arguments from i on.
func nestedArray(t *eval.Thread, a eval.Args, i int, zero value.Value) (value.Value, error) {
	defer t.Release(len(t.Held))
	items, slots, err := blankItems(t, a, i, zero)
	for j := 0; j < len(slots) && i+1 < len(a) && err == nil; j++ {
		slots[j], err = nestedArray(t, a, i+1, zero)
	}
	if err != nil {
		return value.Nil, err
	}
	return t.NewCell(value.Transient, items), t.Step(1)
}

// arrayItems returns the vector that an array is or holds, for a read that keeps no more than an item.
func arrayItems(t *eval.Thread, array value.Value) (value.Value, error) {
	if array.Role() == value.Transient {
		array = ReadTransient(t, array, eval.ReadsIndex)
	}
	if !array.Is(value.KindVector) {
		return value.Nil, wantJavaType(eval.Args{array}, 0, "an array or a vector")
	}
	return array, nil
}

func arrayLength(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Role() == value.Transient {
		return value.Int(int64(t.Content(a[0]).Len())), nil
	}
	return collectionMethod("count")(t, a)
}

func cloneArray(t *eval.Thread, a eval.Args) (value.Value, error) {
	items, err := arrayItems(t, t.Snapshot(a[0]))
	if err != nil {
		return value.Nil, err
	}
	return t.NewCell(value.Transient, items.AsVector()), nil
}

// arrayIndex returns the items of an array, and argument i as an index of them.
func arrayIndex(t *eval.Thread, array value.Value, a eval.Args, i int) (items value.Value, index int, err error) {
	switch items, err = arrayItems(t, array); {
	case err != nil:
		return value.Nil, 0, err
	case !a[i].IsInt():
		return value.Nil, 0, wantJavaType(a, i, "an integer")
	case a[i].Int() < 0 || a[i].Int() >= int64(items.Len()):
		return value.Nil, 0, badJavaValue(a[i], "the index is out of range").WithClass(fault.IndexOutOfBounds)
	}
	return items, int(a[i].Int()), t.Step(1)
}

func arrayItem(t *eval.Thread, a eval.Args) (value.Value, error) {
	x := a[0]
	for i := 1; i < len(a); i++ {
		items, index, err := arrayIndex(t, x, a, i)
		if err != nil {
			return value.Nil, err
		}
		x = items.At(index)
	}
	return x.Shared(), nil
}

func setArrayItem(t *eval.Thread, a eval.Args) (value.Value, error) {
	last := len(a) - 1
	array, err := arrayItem(t, a[:last-1])
	if err != nil {
		return value.Nil, err
	}
	if array.Role() != value.Transient {
		return value.Nil, wantJavaType(eval.Args{array}, 0, "an array that can change").WithHint("aclone makes one of a vector")
	}
	_, index, err := arrayIndex(t, array, a, last-1)
	if err != nil {
		return value.Nil, err
	}
	place, x := t.Edit(array), a[last].Shared()
	*place = t.SetAt(place.AsVector(), index, x)
	return x, t.Err()
}

// convertingLast gives fn what the named builtin makes of the last argument.
func convertingLast(convert string, fn eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
		last := len(a) - 1
		if a[last], err = sameAs(convert)(t, eval.Args{a[last]}); err != nil {
			return value.Nil, err
		}
		return fn(t, a)
	}
}
