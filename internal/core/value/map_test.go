package value

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

// A mapPair is a map or set, and what it should hold: for the index of each key, its value.
type mapPair struct {
	m     Value
	want  map[int]Value
	order []int // in which the keys came
}

func (p mapPair) check(t *testing.T, h *Heap, pool []Value) {
	t.Helper()
	var keys []Value
	for i, key := range pool {
		want, present := p.want[i]
		got, found := h.Lookup(p.m, key)
		if found != present || found && p.m.isMap() && !Identical(got, want) {
			t.Fatalf("%s gives %s, %v; want %s, %v", show(key), show(got), found, show(want), present)
		}
		if present {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, h.KeyOrder)
	if sorted, _ := h.InKeyOrder(p.m); p.m.IsWritten() && !slices.EqualFunc(sorted.keys(), keys, h.SameKey) {
		t.Fatalf("%s is sorted wrongly", show(p.m))
	}
	if p.m.IsWritten() {
		for i, key := range p.order {
			keys[i] = pool[key]
		}
	}
	first, _ := h.Nth(p.m, 0) // before there is a view
	gotKeys, gotVals := h.Entries(p.m)
	if p.m.Len() != len(keys) || !slices.EqualFunc(gotKeys, keys, h.SameKey) {
		t.Fatalf("%s has the wrong keys or order", show(p.m))
	}
	for i, key := range gotKeys {
		if val, _ := h.Lookup(p.m, key); !h.SameKey(val, gotVals[i]) {
			t.Fatalf("the view is stale at %s", show(key))
		}
	}
	if len(keys) > 0 && !h.SameKey(first, h.entry(p.m, gotKeys[0], gotVals[0])) {
		t.Fatalf("the first item is %s", show(first))
	}
}

// keyPool returns distinct keys, of one sort or of all.
func keyPool(g gen) []Value {
	sorts := []func(i int) Value{
		func(i int) Value { return Int(int64(i)) },
		func(i int) Value { return g.h.NewString(fmt.Sprint("k", i/2)).As(KindString + Kind(i%2)) },
		func(i int) Value { return g.h.NewObject(clash(i), 8) },
		func(i int) Value { return g.h.Pair(Float(float64(i)), EmptyMap) },
	}
	if g.IntN(3) > 0 {
		sorts = sorts[g.IntN(len(sorts)):][:1]
	}
	pool := make([]Value, pick(g, 5, 12, 24, 100))
	for i := range pool {
		pool[i] = sorts[i%len(sorts)](i)
	}
	return pool
}

func TestMapsAndSetsFollowAModel(t *testing.T) {
	forSeeds(t, 80, func(t *testing.T, g gen) {
		h, pool := g.h, keyPool(g)
		keys := pool[:g.IntN(min(len(pool), MaxShape+1))]
		template, _ := h.NewShape(EmptyWrittenMap, keys)
		m, vals := h.MakeRecord(template)
		row := mapPair{m, map[int]Value{}, nil}
		for i := range keys {
			vals[i], row.want[i], row.order = Int(int64(i)), Int(int64(i)), append(row.order, i)
		}
		held := []mapPair{{EmptyMap, map[int]Value{}, nil}, {EmptySet, map[int]Value{}, nil}, row}
		for range 60 {
			from := pick(g, held[len(held)-1], pick(g, held...))
			p := mapPair{from.m.Shared(), maps.Clone(from.want), slices.Clone(from.order)}
			puts := pick(g, 1, 6, 9)
			for range pick(g, 1, 1, 4, 60) {
				i, val := g.IntN(len(pool)), Int(g.Int64())
				if g.IntN(10) < puts {
					p.m, p.want[i] = h.Put(p.m, pool[i], val), val
					if !slices.Contains(p.order, i) {
						p.order = append(p.order, i)
					}
				} else {
					p.m = h.Delete(p.m, pool[i])
					delete(p.want, i)
					p.order = slices.DeleteFunc(p.order, func(key int) bool { return key == i })
				}
				if g.IntN(30) == 0 {
					p.check(t, h, pool)
				}
			}
			held = append(held, p)
			if g.IntN(20) == 0 {
				_ = h.Freeze(p.m)
			}
		}
		var roots []Value
		for _, p := range held {
			p.check(t, h, pool)
			roots = append(roots, p.m)
		}
		if live := measure(h, roots...); live > h.ChargedBytes() {
			t.Errorf("%d bytes are live, but %d were charged", live, h.ChargedBytes())
		}
	})
}

// An accumulator may own its children. Giving it up must give them up too.
func TestNestedClaimsEndWithTheirParent(t *testing.T) {
	forSeeds(t, 20, func(t *testing.T, g gen) {
		h, m, width := g.h, EmptyMap, pick[int64](g, 1, 3, maxOtherKeys)
		var held []Value
		var want []string
		for i := range int64(600) {
			key := Int(g.Int64N(width))
			child, ok := h.Lookup(m, key)
			if !ok {
				child = EmptyVector
			} else if !m.IsOwned() {
				child = child.Shared()
			}
			var slot *Value
			m, slot = h.Slot(m, key)
			*slot = h.SetAt(child, g.IntN(child.Len()+1), Int(i))
			if g.IntN(40) == 0 {
				m = m.Shared()
				held, want = append(held, m), append(want, show(m))
			}
		}
		for i, m := range held {
			if show(m) != want[i] {
				t.Fatalf("version %d has changed", i)
			}
		}
	})
}

func TestFlexibleKeys(t *testing.T) {
	spellings := []Value{FrozenKeyword("a-b"), FrozenString("a-b"), FrozenKeyword("a_b"), FrozenString("a_b")}
	tries := [][]int{{0, 1, 2, 3}, {1, 0}, {2, 3}, {3, 2}}
	h := testHeap()
	for asked, key := range spellings {
		site := &Site{Key: key}
		for present := range 2 << len(spellings) {
			m := EmptyMap
			for i := range 20 * (present >> len(spellings)) {
				m = h.Assoc(m, Int(int64(i)), Nil)
			}
			want := Nil
			for _, i := range slices.Backward(tries[asked]) {
				if present>>i&1 == 1 {
					want = Int(int64(i))
				}
			}
			for i, spelling := range spellings {
				if present>>i&1 == 1 {
					m = h.Assoc(m, spelling, Int(int64(i)))
				}
			}
			stale := site.Cached(m)
			got, _ := h.Get(m, key)
			field, _ := h.Field(site, m)
			cached := site.Cached(m)
			if !Identical(got, want) || !Identical(field, want) || stale != nil && !Identical(*stale, want) ||
				m.isRecord() && !want.IsNil() && (cached == nil || !Identical(*cached, want)) {
				t.Errorf("%s of %s: got %s and %s, want %s", show(key), show(m), show(got), show(field), show(want))
			}
		}
	}
}

func TestNestingSetsIsLinear(t *testing.T) {
	h, v := testHeap(), Nil
	for range 1000 {
		v = h.Assoc(EmptySet, v, Nil)
	}
	if h.Steps() > 10_000 {
		t.Errorf("took %d steps", h.Steps())
	}
}

func TestRowsBuiltKeyByKeyShareAShape(t *testing.T) {
	forSeeds(t, 40, func(t *testing.T, g gen) {
		var rows [2]Value
		prefix := g.Int64()
		for i := range rows {
			rows[i] = EmptyMap
			for k := range 12 {
				rows[i] = g.h.Put(rows[i], g.h.NewKeyword(fmt.Sprint(prefix, "-", k)), Int(int64(i)))
			}
		}
		if rows[0].shape() != rows[1].shape() {
			t.Error("each row has its own")
		}
	})
}

// Rows of one shape are compared without sorting their keys, and must get the same answer.
func TestRowsAreOrderedAsSortedMapsAre(t *testing.T) {
	forSeeds(t, 100, func(t *testing.T, g gen) {
		h, keys := g.h, keyPool(g)[:5]
		g.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		template, _ := h.NewShape(EmptyWrittenMap, keys)
		var rows, sorted [2]Value
		for r := range rows {
			var vals []Value
			rows[r], vals = h.MakeRecord(template)
			sorted[r] = EmptyMap
			for i, key := range keys {
				vals[i] = Int(g.Int64N(2))
				sorted[r] = h.Assoc(sorted[r], key, vals[i])
			}
		}
		if got, want := h.KeyOrder(rows[0], rows[1]), h.KeyOrder(sorted[0], sorted[1]); got != want {
			t.Errorf("%s against %s: got %d, want %d", show(rows[0]), show(rows[1]), got, want)
		}
	})
}

func TestNewTableIsWhatPutMakes(t *testing.T) {
	forSeeds(t, 100, func(t *testing.T, g gen) {
		h, want := g.h, EmptyMap
		var keys, vals []Value
		for _, key := range keyPool(g) {
			if _, ok := h.Lookup(want, key); !ok {
				val := Int(int64(len(keys)))
				want, keys, vals = h.Assoc(want, key, val), append(keys, key), append(vals, val)
			}
		}
		got, err := h.NewTable(keys, vals)
		if err != nil || !h.Equal(want, got) || show(got) != show(want) {
			t.Fatalf("got %s, %v; want %s", show(got), err, show(want))
		}
		for _, key := range keys {
			if got = h.Delete(got, key); got.Len() != len(keys)-1 {
				t.Fatalf("%s was not deleted", show(key))
			}
			keys = keys[1:]
		}
	})
}
