package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var iterators = []eval.Builtin{{
	Name: "iterator-seq", Args: "[items]", Fn: collectionMethod("seq"),
	Doc:      "Is seq.",
	Examples: examples{{Source: `(iterator-seq (.iterator []))`, Want: `nil`}},
}}

func javaCollections() []eval.Builtin {
	return []eval.Builtin{{
		Name: ".size", Args: "[coll]", Fn: collectionMethod("count"),
		Doc:      "Is count.",
		Examples: examples{{Source: `(.size [1 2])`, Want: `2`}},
	}, {
		Name: ".get", Args: "[coll key] [date field]", Fn: javaGet,
		Doc:      "Is get, but an index must be in range. It also reads a ChronoField or one of IsoFields from a date.",
		Examples: examples{{Source: `(.get [:a :b] 1)`, Want: `:b`}},
	}, {
		Name: ".containsKey", Args: "[m key]", Fn: collectionMethod("contains?"),
		Doc:      "Is contains?.",
		Examples: examples{{Source: `(.containsKey {:a 1} :a)`, Want: `true`}},
	}, {
		Name: ".getOrDefault", Args: "[m key default]", Fn: collectionMethod("get"),
		Doc:      "Is get.",
		Examples: examples{{Source: `(.getOrDefault {:a 1} :b 2)`, Want: `2`}},
	}, {
		Name: ".getKey", Args: "[entry]", Fn: collectionMethod("key"),
		Doc:      "Is key.",
		Examples: examples{{Source: `(.getKey (first {:a 1}))`, Want: `:a`}},
	}, {
		Name: ".keySet", Args: "[m]", Fn: viewMethod("keys"),
		Doc:      "Is keys.",
		Examples: examples{{Source: `(.keySet {:a 1})`, Want: `[:a]`}},
	}, {
		Name: ".values", Args: "[m]", Fn: viewMethod("vals"),
		Doc:      "Is vals.",
		Examples: examples{{Source: `(.values {:a 1})`, Want: `[1]`}},
	}, {
		Name: ".subList", Args: "[v start end]", Fn: collectionMethod("subvec"),
		Doc:      "Is subvec.",
		Examples: examples{{Source: `(.subList [1 2 3] 1 2)`, Want: `[2]`}},
	}, {
		Name: ".toList", Args: "[coll]", Fn: collectionMethod("vec"),
		Doc:      "Is vec: where Java gives a stream, a method gives a vector.",
		Examples: examples{{Source: `(.toList (.lines "a"))`, Want: `["a"]`}},
	}, {
		Name: ".toArray", Args: "[coll]", Fn: collectionMethod("vec"),
		Doc:      "Is vec.",
		Examples: examples{{Source: `(.toArray (.chars "a"))`, Want: `[97]`}},
	}, {
		Name: ".iterator", Args: "[coll]", Fn: collectionMethod("vec"),
		Doc:      "Is vec, for iterator-seq.",
		Examples: examples{{Source: `(iterator-seq (.iterator (.lines "a")))`, Want: `["a"]`}},
	}}
}

func collectionMethod(name string) eval.Func {
	return textMethod("a collection", value.Value.IsCollection, func(t *eval.Thread, a eval.Args) (value.Value, error) {
		v, err := sameAs(name)(t, a)
		return v.Shared(), err
	})
}

func javaGet(t *eval.Thread, a eval.Args) (value.Value, error) {
	if isDate(a[0]) {
		return fieldOfDate(t, a)
	}
	if a[0].Is(value.KindVector) {
		if !a[1].IsInt() {
			return value.Nil, wantJavaType(a, 1, "an integer")
		}
		if a[1].Int() < 0 || a[1].Int() >= int64(a[0].Len()) {
			return value.Nil, badJavaValue(a[1], "the index is out of range").WithClass(fault.IndexOutOfBounds)
		}
	}
	return collectionMethod("get")(t, a)
}

// viewMethod makes a method that gives what a builtin finds in a collection, as a vector.
func viewMethod(name string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
		if a[0], err = collectionMethod(name)(t, a); err != nil {
			return value.Nil, err
		}
		return vectorOf(t, a)
	}
}
