package stdlib

import (
	"math"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

func javaRandom() []eval.Builtin {
	return []eval.Builtin{{
		Name: "Random.", Args: "[] [seed]", Fn: newRandom,
		Doc:      "Returns a source of random numbers, which for a seed are the same as Java's.",
		Examples: examples{{Source: `(.nextInt (Random. 42) 100)`, Want: `30`}},
		Traits:   hasEffects,
	}, {
		Name: ".nextInt", Args: "[random] [random bound]", Fn: methodOf(randomClass, nextInt),
		Doc:      "Returns an integer of 32 bits, or from 0 up to bound.",
		Examples: examples{{Source: `(.nextInt (Random. 42))`, Want: `-1170105035`}},
		Traits:   hasEffects,
	}, {
		Name: ".nextLong", Args: "[random]", Fn: methodOf(randomClass, nextLong),
		Doc:      "Returns an integer of 64 bits.",
		Examples: examples{{Source: `(.nextLong (Random. 42))`, Want: `-5025562857975149833`}},
		Traits:   hasEffects,
	}, {
		Name: ".nextDouble", Args: "[random]", Fn: methodOf(randomClass, nextDouble),
		Doc:      "Returns a float from 0 up to 1.",
		Examples: examples{{Source: `(.nextDouble (Random. 42))`, Want: `0.7275636800328681`}},
		Traits:   hasEffects,
	}, {
		Name: ".nextBoolean", Args: "[random]", Fn: methodOf(randomClass, nextBoolean),
		Doc:      "Returns true or false.",
		Examples: examples{{Source: `(.nextBoolean (Random. 42))`, Want: `true`}},
		Traits:   hasEffects,
	}}
}

// A Random's state is the 48 bits of the generator that Java's specification gives.
const (
	randomClass      = "java.util.Random"
	randomMultiplier = 0x5DEECE66D
	randomMask       = 1<<48 - 1
)

func newRandom(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 0 {
		a = eval.Args{value.Int(t.Random().Int64())}
	}
	seed, err := javaLongArgument(a, 0)
	return newJavaObject(t, randomClass, value.Int((seed^randomMultiplier)&randomMask)), err
}

func nextBits(t *eval.Thread, o *javaObject, n int) int64 {
	state := t.Edit(o.cell)
	*state = value.Int((state.Int()*randomMultiplier + 11) & randomMask)
	return int64(int32(state.Int() >> (48 - n)))
}

func nextInt(t *eval.Thread, o *javaObject, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return value.Int(nextBits(t, o, 32)), nil
	}
	bound, err := javaLongArgument(a, 1)
	switch {
	case err != nil:
		return value.Nil, err
	case bound <= 0 || bound > math.MaxInt32:
		return value.Nil, badJavaValue(a[1], "the bound must be positive, and fit 32 bits").WithClass(fault.IllegalArgument)
	case bound&(bound-1) == 0:
		return value.Int(bound * nextBits(t, o, 31) >> 31), nil
	}
	for t.Step(1) == nil {
		if n := nextBits(t, o, 31); n-n%bound+bound-1 <= math.MaxInt32 {
			return value.Int(n % bound), nil
		}
	}
	return value.Nil, t.Err()
}

func nextLong(t *eval.Thread, o *javaObject, _ eval.Args) (value.Value, error) {
	return value.Int(nextBits(t, o, 32)<<32 + nextBits(t, o, 32)), nil
}

func nextDouble(t *eval.Thread, o *javaObject, _ eval.Args) (value.Value, error) {
	return value.Float(float64(nextBits(t, o, 26)<<27+nextBits(t, o, 27)) / (1 << 53)), nil
}

func nextBoolean(t *eval.Thread, o *javaObject, _ eval.Args) (value.Value, error) {
	return value.Bool(nextBits(t, o, 1) != 0), nil
}
