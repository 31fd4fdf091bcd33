package image_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/image"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

var samples = []string{
	`nil`, `[true false 0 -1 9223372036854775807 -9223372036854775808 1.5 -0.0 ##NaN ##Inf]`,
	`[123456789012345678901234567890N -123456789012345678901234567890N 1.50M -0.001M 0M 1E+5M]`,
	`["" "a" "blåbær" :a :a/b 'a (apply str (repeat 50 "é"))]`,
	`[{} #{} [] (sorted-map) (sorted-set) {:b 1 :a 2} (sorted-map :b 1 :a 2) (frequencies [:b :a]) #{3 1 "a" [1]}]`,
	`(mapv (fn [i] {:id i :more {:id 0 :more nil}}) (range 5))`,
	`[(set (range 100)) (into (sorted-map) (map vector (range 40) (range))) (into {:z 0} (map vector (range 40 0 -1) (range)))]`,
	`[(sorted-set-by > 1 3 2) {{:a 1} 1 {:a 2} 2}]`,
	`[(LocalDate/parse "2024-02-29") (Instant/parse "2024-02-29T10:00:00.5Z") (Duration/ofMillis -1500) (Period/of 1 2 3) (ZoneId/of "UTC+2")
	  (ZonedDateTime/parse "2024-10-27T02:30+01:00[Europe/Oslo]") (OffsetDateTime/parse "2024-01-01T00:00Z") LocalTime/NOON (java.util.Date. 5)]`,
	`inc`,
}

func newHeap(bytes int64) *value.Heap {
	return value.NewHeap(context.Background(), meter.Limits{HeapBytes: bytes, Steps: 10_000_000})
}

func valueOf(t testing.TB, source string) value.Value {
	t.Helper()
	settings := new(eval.Settings)
	unit, err := compile.Program(t.Context(), source, settings)
	if err != nil {
		t.Fatal(err)
	}
	r, err := machine.Run(t.Context(), unit, value.Nil, settings)
	if err != nil {
		t.Fatal(err)
	}
	return r.Value
}

func bytesOf(t testing.TB, v value.Value) []byte {
	t.Helper()
	data, err := image.AppendData(newHeap(0), []byte("before"), v)
	if err != nil {
		t.Fatal(err)
	}
	return data[len("before"):]
}

// isCopy reports whether a and b are alike in all that a program can see.
func isCopy(h *value.Heap, a, b value.Value) bool {
	switch {
	case a.Kind() != b.Kind():
		return false
	case a.IsFloat():
		return math.Float64bits(a.Float()) == math.Float64bits(b.Float())
	case a.Is(value.KindObject):
		_, x, _ := a.Object().Print()
		_, y, _ := b.Object().Print()
		return x == y && a.TypeName() == b.TypeName()
	case !a.IsCollection():
		return h.SameKey(a, b)
	case a.IsList() != b.IsList() || a.IsEntry() != b.IsEntry() || a.IsSorted() != b.IsSorted() || a.IsWritten() != b.IsWritten():
		return false
	}
	return slices.EqualFunc(slices.Collect(h.All(a)), slices.Collect(h.All(b)), func(x, y value.Value) bool { return isCopy(h, x, y) })
}

func TestDataComesBackExactly(t *testing.T) {
	h := newHeap(0)
	entry := h.NewEntry(value.Int(1), value.EmptyList)
	values := []value.Value{entry, entry.AsList(), h.NewVector(entry, entry).AsList()}
	for _, source := range samples {
		values = append(values, valueOf(t, source))
	}
	for _, v := range values {
		got, err := image.ReadData(h, bytesOf(t, v))
		if err != nil || !isCopy(newHeap(0), v, got) || got.IsCollection() && got.IsFrozen() {
			t.Errorf("%s came back as %s, %v", v.Brief(), got.Brief(), err)
		}
	}
	if len(h.Held) > 0 {
		t.Errorf("%d values are still held", len(h.Held))
	}
}

func TestSharedPartsAreWrittenOnce(t *testing.T) {
	h, v := newHeap(0), value.Int(1)
	for range 200 {
		v = h.Pair(v, v)
	}
	data := bytesOf(t, v)
	got, err := image.ReadData(h, data)
	if err != nil || len(data) > 1200 || !value.Identical(got.At(0), got.At(1)) {
		t.Errorf("%d bytes, %v", len(data), err)
	}
}

func TestLimitsAndRefusals(t *testing.T) {
	h, deep := newHeap(0), value.Nil
	for range meter.MaxDataDepth + 1 {
		deep = h.NewVector(deep)
	}
	large := valueOf(t, `(mapv str (range 10000))`)
	write := func(h *value.Heap, v value.Value) error {
		_, err := image.AppendData(h, nil, v)
		return err
	}
	_, readErr := image.ReadData(newHeap(10_000), bytesOf(t, large))
	for i, c := range []struct {
		err  error
		want fault.Reason
	}{
		{write(newHeap(0), deep), fault.DepthExceeded},
		{write(newHeap(0), h.NewCell(value.Atom, value.Nil)), fault.TypeError},
		{write(newHeap(10_000), large), fault.MemoryExceeded},
		{readErr, fault.MemoryExceeded},
	} {
		if e, ok := errors.AsType[*fault.Error](c.err); !ok || e.Reason != c.want {
			t.Errorf("case %d: got %v, want %s", i, c.err, c.want)
		}
	}
}

func TestDamageIsRefused(t *testing.T) {
	for _, source := range samples {
		data := bytesOf(t, valueOf(t, source))
		for i := range data {
			changed := slices.Clone(data)
			changed[i] ^= 1 << (i % 8)
			for _, bad := range [][]byte{changed, data[:i]} {
				if _, err := image.ReadData(newHeap(0), bad); !errors.Is(err, image.ErrDamaged) {
					t.Fatalf("%s, at byte %d: %v", source, i, err)
				}
			}
		}
	}
	if _, err := image.ReadData(newHeap(0), image.Seal([]byte{2, 0}, 0)); !errors.Is(err, image.ErrVersion) {
		t.Error(err)
	}
}

// FuzzReadData gives each stream the right checksum, so that the reader itself must find what is wrong.
func FuzzReadData(f *testing.F) {
	for _, source := range samples {
		body, _ := image.Unseal(bytesOf(f, valueOf(f, source)))
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		h := value.NewHeap(t.Context(), meter.Limits{HeapBytes: 1 << 22, Steps: 200_000})
		v, err := image.ReadData(h, image.Seal(slices.Clone(body), 0))
		if err != nil {
			return
		}
		data, err := image.AppendData(h, nil, v)
		if err == nil {
			_, err = image.ReadData(h, data)
		}
		_, _ = h.Export(v, 1<<16)
		if err != nil && h.Err() == nil {
			t.Fatal(err)
		}
	})
}

func BenchmarkReadSmall(b *testing.B) {
	data := bytesOf(b, valueOf(b, `{:id 7 :name "Ada" :tags ["a" "b"]}`))
	h := value.NewHeap(b.Context(), meter.Limits{})
	for b.Loop() {
		if _, err := image.ReadData(h, data); err != nil {
			b.Fatal(err)
		}
	}
}
