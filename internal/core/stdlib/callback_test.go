//go:build unix && !race

package stdlib_test

import (
	"iter"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// A callback may recurse, so whatever a builtin keeps while it waits for one
// is multiplied by the depth of the recursion. These tests look from inside callbacks.

const plainFunction = `(fn [& xs] (first xs))`

// callbacks yields each call in which a builtin is given the plain function.
func (r *rig) callbacks() iter.Seq2[*eval.Builtin, call] {
	isPlain := func(s sample) bool { return s.source == plainFunction }
	return func(yield func(*eval.Builtin, call) bool) {
		for b := range allBuiltins() {
			for _, c := range r.calls(b, *rounds) {
				if slices.ContainsFunc(c, isPlain) && !yield(b, c) {
					return
				}
			}
		}
	}
}

// spyOn calls b with spy in place of the plain function, and then calls any function that b has made.
func (r *rig) spyOn(b *eval.Builtin, c call, spy eval.Func) {
	r.run(r.empty, meter.Limits{Timeout: time.Hour, HeapBytes: 1 << 30, Steps: probeSteps}, func(t *eval.Thread, _ value.Value) {
		args := c.args(t)
		for i := range args {
			if c[i].source == plainFunction {
				args[i] = (&eval.Builtin{Fn: spy}).Value()
			}
		}
		if v, _ := r.apply(t, b, c, args); v.Is(value.KindNative) {
			_, _ = t.Call2(v, value.Int(1), value.Int(2))
		}
	})
}

// testStack bounds the Go stack under a callback, whatever the data.
func (r *rig) testStack(t *testing.T) {
	const most = 6 << 10 // the rig's own frames included
	for b, c := range r.callbacks() {
		// The distance is wrong if Go moves the stack meanwhile, so a suspect gets more tries.
		depth := r.stackDepth(b, c)
		for try := 0; try < 8 && depth > most; try++ {
			depth = r.stackDepth(b, c)
		}
		if depth > most {
			t.Errorf("%s calls back under %d bytes of stack", describeCall(b, c), depth)
		}
	}
}

func (r *rig) stackDepth(b *eval.Builtin, c call) (deepest uintptr) {
	base := stackAddress()
	r.spyOn(b, c, func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		deepest = max(deepest, base-stackAddress())
		if len(a) == 0 {
			return value.Nil, nil
		}
		return a[0], nil
	})
	return deepest
}

//go:noinline
func stackAddress() uintptr {
	var local byte
	return uintptr(unsafe.Pointer(&local))
}

// TestBuiltinsShowWhatTheyHold has callbacks return large, new values. All that
// Go then keeps alive must be found by the heap walk.
func TestBuiltinsShowWhatTheyHold(t *testing.T) {
	const size = 64 << 10
	r := newRig(t, []family{{`2`}, {`"abcd"`}, {`:a`}, {`[1 2 3 4]`, `[[1 2] [3 4] [5 6]]`}, {`{:a 1 :b 2 :c 3}`}, {`#{1 2 3}`}, {plainFunction}, {`#"\w"`}})
	text := func(t *eval.Thread, n int) value.Value { return t.NewString(strings.Repeat(string(rune('a'+n)), size)) }
	results := map[string]func(t *eval.Thread, n int) value.Value{
		"text": text,
		"pair": func(t *eval.Thread, n int) value.Value { return t.NewVector(value.Int(int64(n)), text(t, n)) },
		"integer": func(_ *eval.Thread, n int) value.Value {
			return value.BigInt(new(big.Int).Lsh(big.NewInt(int64(n)), 8*size))
		},
	}
	for b, c := range r.callbacks() {
		for kind, result := range results {
			var calls int
			var unseen, atFirst int64
			r.spyOn(b, c, func(t *eval.Thread, _ eval.Args) (value.Value, error) {
				calls++
				switch calls {
				case 1:
					atFirst = unseenBytes(t)
				case 2, 3:
					unseen = max(unseen, unseenBytes(t)-atFirst)
				default:
					return value.Nil, &eval.Exit{}
				}
				return result(t, calls), nil
			})
			if unseen > size*3/4 {
				t.Errorf("%s hides %d bytes when its function returns a %s", describeCall(b, c), unseen, kind)
			}
		}
	}
}

// unseenBytes returns what Go keeps alive, less what the walk finds.
func unseenBytes(t *eval.Thread) int64 {
	seen := t.LiveBytes()
	return goBytes() - seen
}

func goBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
