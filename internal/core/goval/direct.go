package goval

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// A direct calls a function of one or two scalars with no reflection, in a third of the time.
// If an argument is not just what it takes, it does nothing and returns false.
type direct func(h *value.Heap, a eval.Args) (value.Value, bool)

type scalar interface {
	int | int64 | float64 | string | bool
}

func directOf(fn any) direct {
	for _, find := range [...]func(any) direct{giving[int], giving[int64], giving[float64], giving[string], giving[bool]} {
		if d := find(fn); d != nil {
			return d
		}
	}
	return nil
}

func giving[R scalar](fn any) direct {
	for _, find := range [...]func(any) direct{taking[int, R], taking[int64, R], taking[float64, R], taking[string, R]} {
		if d := find(fn); d != nil {
			return d
		}
	}
	return nil
}

func taking[A, R scalar](fn any) direct {
	switch fn := fn.(type) {
	case func(A) R:
		return func(h *value.Heap, a eval.Args) (value.Value, bool) {
			x, ok := scalarOf[A](h, a[0])
			if !ok {
				return value.Nil, false
			}
			return valueOf(h, fn(x)), true
		}
	case func(A, int) R:
		return ofTwo(fn)
	case func(A, int64) R:
		return ofTwo(fn)
	case func(A, float64) R:
		return ofTwo(fn)
	case func(A, string) R:
		return ofTwo(fn)
	}
	return nil
}

func ofTwo[A, B, R scalar](fn func(A, B) R) direct {
	return func(h *value.Heap, a eval.Args) (value.Value, bool) {
		x, isFirst := scalarOf[A](h, a[0])
		y, isSecond := scalarOf[B](h, a[1])
		if !isFirst || !isSecond {
			return value.Nil, false
		}
		return valueOf(h, fn(x, y)), true
	}
}

func scalarOf[T scalar](h *value.Heap, v value.Value) (x T, ok bool) {
	switch p := any(&x).(type) {
	case *int:
		*p, ok = int(v.Int()), v.IsInt()
	case *int64:
		*p, ok = v.Int(), v.IsInt()
	case *float64:
		*p = v.Widen()
		ok = v.IsSmallNumber()
	case *string:
		if ok = v.IsName() && h.Scan(v.Len()) == nil; ok {
			*p = v.Text()
		}
	}
	return x, ok
}

func valueOf[T scalar](h *value.Heap, x T) value.Value {
	switch p := any(&x).(type) {
	case *int:
		return value.Int(int64(*p))
	case *int64:
		return value.Int(*p)
	case *float64:
		return value.Float(*p)
	case *bool:
		return value.Bool(*p)
	}
	c := converter{h: h}
	v, ok := c.text(*any(&x).(*string))
	if !ok && h.Err() == nil {
		_ = h.Trip(c.refusal) // it is longer than any text can be
	}
	return v
}
