package stdlib

import (
	"fmt"
	"math"
	"time"
	"unicode"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var chance = []eval.Builtin{{
	Name: "rand", Args: "[] [n]", Fn: randomFloat,
	Doc:      "Returns a random float from 0 up to n, or up to 1.",
	Examples: examples{{Source: `(< -1 (rand 5) 5)`, Want: `true`}},
	Traits:   hasEffects,
}, {
	Name: "rand-int", Args: "[n]", Fn: randomInt,
	Doc:      "Returns a random integer from 0 up to n.",
	Examples: examples{{Source: `(rand-int 1)`, Want: `0`}},
	Traits:   hasEffects,
}, {
	Name: "rand-nth", Args: "[coll]", Fn: randomItem,
	Doc:      "Returns a random item of coll.",
	Examples: examples{{Source: `(rand-nth [:a :a])`, Want: `:a`}},
	Traits:   hasEffects,
}, {
	Name: "shuffle", Args: "[coll]", Fn: shuffled,
	Doc:      "Returns the items of coll in a random order.",
	Examples: examples{{Source: `(sort (shuffle [3 1 2]))`, Want: `[1 2 3]`}},
	Traits:   hasEffects,
}, {
	Name: "random-sample", Args: "[probability coll]", Fn: randomSample,
	Doc:      "Keeps each item of coll with that probability.",
	Examples: examples{{Source: `(random-sample 1 [1 2])`, Want: `[1 2]`}},
	Traits:   hasEffects,
}, {
	Name: "random-uuid", Args: "[]", Fn: randomUUID,
	Doc:      "Returns a random UUID, which is a string.",
	Examples: examples{{Source: `(count (str (random-uuid)))`, Want: `36`}},
	Traits:   hasEffects,
}, {
	Name: "parse-uuid", Args: "[s]", Fn: parseUUID,
	Doc:      "Returns s in lower case if it is a UUID, and else nil.",
	Examples: examples{{Source: `(parse-uuid "12")`, Want: `nil`}},
}, {
	Name: "uuid?", Args: "[x]", Fn: valueTest(isUUID),
	Doc:      "Tests whether x is a string in the form of a UUID.",
	Examples: examples{{Source: `(uuid? (random-uuid))`, Want: `true`}},
}}

func javaChance() []eval.Builtin {
	return []eval.Builtin{{
		Name: "UUID/randomUUID", Args: "[]", Fn: randomUUID,
		Doc:      "Is random-uuid.",
		Examples: examples{{Source: `(uuid? (UUID/randomUUID))`, Want: `true`}},
		Traits:   hasEffects,
	}, {
		Name: "UUID/fromString", Args: "[s]", Fn: uuidFromString,
		Doc:      "Is parse-uuid, but fails if s is no UUID.",
		Examples: examples{{Source: `(str (UUID/fromString "123E4567-E89B-12D3-A456-426614174000"))`, Want: `"123e4567-e89b-12d3-a456-426614174000"`}},
	}, {
		Name: "Math/random", Args: "[]", Fn: randomFloat,
		Doc:      "Is rand.",
		Examples: examples{{Source: `(< (Math/random) 1)`, Want: `true`}},
		Traits:   hasEffects,
	}, {
		Name: "Thread/sleep", Args: "[ms]", Fn: sleep,
		Doc:      "Waits for ms milliseconds, which count toward the timeout.",
		Examples: examples{{Source: `(Thread/sleep 1)`, Want: `nil`}},
		Traits:   hasEffects,
	}}
}

func randomFloat(t *eval.Thread, a eval.Args) (value.Value, error) {
	scale := 1.0
	if len(a) == 1 {
		if !a[0].IsNumber() {
			return value.Nil, wantNumber(a, 0)
		}
		scale = a[0].ToFloat()
	}
	return value.Float(scale * t.Random().Float64()), nil
}

func randomInt(t *eval.Thread, a eval.Args) (value.Value, error) {
	x, err := randomFloat(t, a)
	if err != nil {
		return value.Nil, err
	}
	n, ok := truncate64(x)
	if !ok {
		return value.Nil, fault.New(fault.RuntimeError, "the bound does not fit 64 bits").WithClass(fault.IllegalArgument)
	}
	return value.Int(n), nil
}

func randomItem(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	if err != nil || coll.IsNil() {
		return value.Nil, err
	}
	n := t.Count(coll)
	if n == 0 {
		return value.Nil, fault.New(fault.RuntimeError, "the collection is empty").WithClass(fault.IndexOutOfBounds)
	}
	item, _ := t.Nth(coll, t.Random().Int64N(int64(n)))
	return item.Shared(), nil
}

func shuffled(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	if err != nil {
		return value.Nil, err
	}
	out, err := t.NewBuilder(t.Count(coll))
	if err != nil {
		return value.Nil, err
	}
	addItems(t, &out, coll)
	items := out.Items()
	for i := len(items) - 1; i > 0 && t.Step(1) == nil; i-- {
		j := t.Random().IntN(i + 1)
		items[i], items[j] = items[j], items[i]
	}
	return out.Done()
}

func randomSample(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].IsNumber() {
		return value.Nil, wantNumber(a, 0)
	}
	coll, err := a.Seq(1)
	if err != nil {
		return value.Nil, err
	}
	out, err := t.NewBuilder(0)
	if err != nil {
		return value.Nil, err
	}
	probability := a[0].ToFloat()
	for x := range t.All(coll) {
		if t.Random().Float64() < probability {
			out.Add(x)
		}
	}
	return out.Done()
}

func randomUUID(t *eval.Thread, _ eval.Args) (value.Value, error) {
	t.Tick(textSteps)
	high := t.Random().Uint64()&^0xf000 | 0x4000 // version 4
	low := t.Random().Uint64()>>2 | 1<<63        // variant 1
	return t.NewString(fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", high>>32, uint16(high>>16), uint16(high), low>>48, low&(1<<48-1))), nil
}

func isUUID(v value.Value) bool {
	const shape = "00000000-0000-0000-0000-000000000000"
	if !v.Is(value.KindString) || v.Len() != len(shape) {
		return false
	}
	for i, c := range v.Text() {
		if shape[i] == '-' && c != '-' || shape[i] == '0' && !unicode.Is(unicode.ASCII_Hex_Digit, c) {
			return false
		}
	}
	return true
}

func parseUUID(t *eval.Thread, a eval.Args) (value.Value, error) {
	_, err := a.Str(0)
	if err != nil || !isUUID(a[0]) {
		return value.Nil, err
	}
	return lowerCase.convert(&t.Heap, a[0])
}

func uuidFromString(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Is(value.KindString) && !isUUID(a[0]) {
		return value.Nil, badJavaValue(a[0], "the text is not a UUID").WithClass(fault.IllegalArgument)
	}
	return parseUUID(t, a)
}

// sleepSteps pays for a timer, and for waking the thread again.
const sleepSteps = 500

func sleep(t *eval.Thread, a eval.Args) (value.Value, error) {
	ms, err := javaLongArgument(a, 0)
	if err != nil {
		return value.Nil, err
	}
	if ms < 0 {
		return value.Nil, badJavaValue(a[0], "the time is negative").WithClass(fault.IllegalArgument)
	}
	wait := time.Duration(min(ms, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
	t.Tick(sleepSteps)
	if t.Sleep != nil {
		return value.Nil, t.Sleep(t, wait)
	}
	return value.Nil, t.Wait(wait)
}
