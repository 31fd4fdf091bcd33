package stdlib

import (
	"math/bits"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var transforms = []eval.Builtin{{
	Name:     "map",
	Args:     "[f] [f coll & colls]",
	Doc:      "Returns f of each item. With several collections, f takes one item of each until the shortest ends.",
	Examples: examples{{Source: `(map inc [1 2])`, Want: `[2 3]`}, {Source: `(map + [1 2] [10 20 30])`, Want: `[11 22]`}},
	Fn:       mapItems,
	Traits:   eachItem(eval.Map),
}, {
	Name:     "mapv",
	Args:     "[f coll & colls]",
	Doc:      "Is map, which returns a vector too.",
	Examples: examples{{Source: `(mapv :id [{:id 1} {"id" 2}])`, Want: `[1 2]`}},
	Fn:       mapItems,
	Traits:   eagerly(eachItem(eval.Map)),
}, {
	Name:     "map-indexed",
	Args:     "[f] [f coll]",
	Doc:      "Returns f of each index and its item.",
	Examples: examples{{Source: `(map-indexed vector [:a :b])`, Want: `[[0 :a] [1 :b]]`}},
	Fn:       indexedMapper("map-indexed", true),
	Traits:   eachItem(eval.MapIndexed),
}, {
	Name:     "mapcat",
	Args:     "[f] [f coll & colls]",
	Doc:      "Joins the collections that map would return.",
	Examples: examples{{Source: `(mapcat :tags [{:tags [1 2]} {} {:tags [3]}])`, Want: `[1 2 3]`}},
	Fn:       mapcat,
	Traits:   eachItem(eval.Mapcat),
}, {
	Name:     "filter",
	Args:     "[pred] [pred coll]",
	Doc:      "Returns the items for which pred is true.",
	Examples: examples{{Source: `(filter odd? [1 2 3])`, Want: `[1 3]`}},
	Fn:       filterer("filter", true),
	Traits:   eachItem(eval.Filter),
}, {
	Name:     "filterv",
	Args:     "[pred coll]",
	Doc:      "Is filter, which returns a vector too.",
	Examples: examples{{Source: `(filterv #{"a"} "banana")`, Want: `["a" "a" "a"]`}},
	Fn:       filterer("filter", true),
	Traits:   eagerly(eachItem(eval.Filter)),
}, {
	Name:     "remove",
	Args:     "[pred] [pred coll]",
	Doc:      "Returns the items for which pred is false or nil.",
	Examples: examples{{Source: `(remove nil? [1 nil false])`, Want: `[1 false]`}},
	Fn:       filterer("remove", false),
	Traits:   eachItem(eval.Remove),
}, {
	Name:     "keep",
	Args:     "[f] [f coll]",
	Doc:      "Returns f of each item, leaving out nil.",
	Examples: examples{{Source: `(keep :a [{:a 1} {} {:a false}])`, Want: `[1 false]`}},
	Fn:       keepItems,
	Traits:   eachItem(eval.Keep),
}, {
	Name:     "keep-indexed",
	Args:     "[f] [f coll]",
	Doc:      "Returns f of each index and its item, leaving out nil.",
	Examples: examples{{Source: `(keep-indexed #(when (odd? %1) %2) [:a :b :c :d])`, Want: `[:b :d]`}},
	Fn:       indexedMapper("keep-indexed", false),
	Traits:   eachItem(eval.KeepIndexed),
}, {
	Name:     "some",
	Args:     "[pred coll]",
	Doc:      "Returns the first true result of pred on an item, or nil.",
	Examples: examples{{Source: `(some :a [{} {:a 5}])`, Want: `5`}},
	Fn:       someItem,
	Traits:   eachItem(eval.Some),
}, {
	Name:     "every?",
	Args:     "[pred coll]",
	Doc:      "Tells whether pred is true for all items.",
	Examples: examples{{Source: `(every? odd? [1 3])`, Want: `true`}},
	Fn:       quantifier(false, false),
	Traits:   eachItem(eval.Every),
}, {
	Name:     "not-every?",
	Args:     "[pred coll]",
	Doc:      "Tells whether pred fails for some item.",
	Examples: examples{{Source: `(not-every? odd? [1 2])`, Want: `true`}},
	Fn:       quantifier(false, true),
	Traits:   eachItem(eval.NotEvery),
}, {
	Name:     "not-any?",
	Args:     "[pred coll]",
	Doc:      "Tells whether pred fails for all items.",
	Examples: examples{{Source: `(not-any? odd? [2 4])`, Want: `true`}},
	Fn:       quantifier(true, false),
	Traits:   eachItem(eval.NotAny),
}, {
	Name:     "distinct",
	Args:     "[] [coll]",
	Doc:      "Returns the items without repeats, in the order they first appear.",
	Examples: examples{{Source: `(distinct [2 1 2 1.0])`, Want: `[2 1 1.0]`}},
	Fn:       distinct,
}, {
	Name:     "distinct-by",
	Args:     "[key coll]",
	Doc:      "Returns the first item for each key, which is a function, a map key or a path.",
	Examples: examples{{Source: `(distinct-by count ["a" "b" "cd"])`, Want: `["a" "cd"]`}},
	Fn:       distinctBy,
	Traits:   callsFirst,
}, {
	Name:     "distinct?",
	Args:     "[x & more]",
	Doc:      "Tells whether no argument is repeated.",
	Examples: examples{{Source: `(distinct? 1 2 1)`, Want: `false`}},
	Fn:       allDistinct,
}, {
	Name:     "dedupe",
	Args:     "[] [coll]",
	Doc:      "Returns the items without those that repeat the one before.",
	Examples: examples{{Source: `(dedupe [1 1 2 1])`, Want: `[1 2 1]`}},
	Fn:       dedupe,
}}

// funcStage is newStage for a builtin whose first argument is a function.
func funcStage(t *eval.Thread, name string, a eval.Args) (value.Value, error) {
	if err := itemFuncArg(a); err != nil {
		return value.Nil, err
	}
	return newStage(t, name, a)
}

func mapItems(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return funcStage(t, "map", a)
	}
	f, coll, err := funcAndSeq(a)
	if err != nil {
		return value.Nil, err
	}
	if len(a) > 2 {
		return mapAcross(t, a)
	}
	if f.IsFunction() && coll.IsFlat() {
		out, results := t.MakeVector(coll.Len())
		t.Hold(out)
		return out, t.Map(f, coll.Flat()[:len(results)], results)
	}
	out, err := t.NewBuilder(t.Count(coll))
	if err != nil {
		return value.Nil, err
	}
	sel := selectorOf(f)
	for x := range t.All(coll) {
		if x, err = sel.of(t, x); err != nil {
			return value.Nil, err
		}
		out.Add(x)
	}
	return out.Done()
}

// mapAcross is map over several collections.
func mapAcross(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := alignArgs(t, a, 1)
	if err != nil {
		return value.Nil, err
	}
	scratch, row := t.MakeVector(len(a) - 1)
	t.Hold(scratch)
	out, _ := t.NewBuilder(n)
	for i := 0; i < n && t.Step(len(row)) == nil; i++ {
		for j := range row {
			row[j] = a[1+j].At(i)
		}
		x, err := t.Apply(a[0], row, nil)
		if err != nil {
			return value.Nil, err
		}
		out.Add(x)
	}
	return out.Done()
}

func indexedMapper(name string, keepNil bool) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if len(a) == 1 {
			return funcStage(t, name, a)
		}
		f, coll, err := funcAndSeq(a)
		if err != nil {
			return value.Nil, err
		}
		size, index := 0, int64(0)
		if keepNil {
			size = t.Count(coll)
		}
		out, _ := t.NewBuilder(size)
		for x := range t.All(coll) {
			if x, err = t.Call2(f, value.Int(index), x); err != nil {
				return value.Nil, err
			}
			index++
			if keepNil || !x.IsNil() {
				out.Add(x)
			}
		}
		return out.Done()
	}
}

func mapcat(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return funcStage(t, "mapcat", a)
	}
	f, coll, err := funcAndSeq(a)
	if err != nil {
		return value.Nil, err
	}
	sel := selectorOf(f)
	if len(a) > 2 {
		if coll, err = mapAcross(t, a); err != nil {
			return value.Nil, err
		}
		t.Hold(coll)
		sel = wholeItem()
	}
	out, _ := t.NewBuilder(0)
	done := 0
	for x := range t.All(coll) {
		done++
		if x, err = sel.of(t, x); err != nil {
			return value.Nil, err
		}
		if x.IsStream() {
			t.Hold(x)
			return mapcatRest(t, &out, x, sel.site.Key, itemsFrom(t, coll, done))
		}
		if x = t.Snapshot(x); !x.IsSeqable() {
			return value.Nil, notAPiece(x)
		}
		addItems(t, &out, x)
	}
	return out.Done()
}

// mapcatRest ends a mapcat that has come to a stream. That may be endless, so the other items wait until they are needed.
func mapcatRest(t *eval.Thread, out *value.Builder, piece, f, others value.Value) (value.Value, error) {
	t.Hold(others)
	if f.IsNil() {
		f = t.Builtins.Lookup("identity").Value()
	}
	later, err := t.Lazily("mapcat", eval.Args{f, t.Chain(others, value.Nil)})
	if err != nil {
		return value.Nil, err
	}
	t.Hold(later)
	earlier, _ := out.Done()
	return t.Lazily("concat", eval.Args{earlier, piece, later})
}

func filterer(name string, wanted bool) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if len(a) == 1 {
			return funcStage(t, name, a)
		}
		return filterItems(t, a, wanted)
	}
}

// filterItems takes (pred coll), and returns the items on which pred is as true as wanted.
func filterItems(t *eval.Thread, a eval.Args, wanted bool) (value.Value, error) {
	pred, coll, err := funcAndSeq(a)
	if err != nil {
		return value.Nil, err
	}
	if !pred.IsName() && coll.IsFlat() {
		return filterFlat(t, pred, coll, wanted)
	}
	sel := selectorOf(pred)
	out, _ := t.NewBuilder(0)
	for x := range t.All(coll) {
		verdict, err := sel.of(t, x)
		if err != nil {
			return value.Nil, err
		}
		if verdict.Truthy() == wanted {
			out.Add(x)
		}
	}
	return out.Done()
}

// filterFlat notes a bit for each item first, so that the result is allocated once, at its size.
func filterFlat(t *eval.Thread, pred, coll value.Value, wanted bool) (value.Value, error) {
	items := coll.Flat()
	var few [8]uint64
	kept, count := few[:], 0
	if words := (len(items) + 63) / 64; words > len(few) {
		if err := t.Reserve(words, 8); err != nil {
			return value.Nil, err
		}
		kept = make([]uint64, words)
	}
	for i := 0; 64*i < len(items); i++ {
		part := items[64*i : min(64*i+64, len(items))]
		word, err := t.Test(pred, part)
		if err != nil {
			return value.Nil, err
		}
		if !wanted {
			word ^= 1<<len(part) - 1
		}
		kept[i], count = word, count+bits.OnesCount64(word)
	}
	if count == len(items) {
		return coll.AsVector(), nil
	}
	out, slots := t.MakeVector(count)
	for i := 0; len(slots) > 0; i++ {
		for word := kept[i]; word != 0; word &= word - 1 {
			slots[0], slots = items[i*64+bits.TrailingZeros64(word)], slots[1:]
		}
	}
	return out, nil
}

func keepItems(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return funcStage(t, "keep", a)
	}
	f, coll, err := funcAndSeq(a)
	if err != nil {
		return value.Nil, err
	}
	sel := selectorOf(f)
	out, _ := t.NewBuilder(0)
	for x := range t.All(coll) {
		if x, err = sel.of(t, x); err != nil {
			return value.Nil, err
		}
		if !x.IsNil() {
			out.Add(x)
		}
	}
	return out.Done()
}

// seekVerdict takes (pred coll), and looks for the first item on which pred is
// as true as wanted. It returns pred's result and the item's index, or -1.
func seekVerdict(t *eval.Thread, a eval.Args, wanted bool) (_ value.Value, index int, _ error) {
	pred, coll, err := funcAndSeq(a)
	if err != nil {
		return value.Nil, -1, err
	}
	sel := selectorOf(pred)
	for x := range t.All(coll) {
		if verdict, err := sel.of(t, x); err != nil || verdict.Truthy() == wanted {
			return verdict, index, err
		}
		index++
	}
	return value.Nil, -1, t.Err()
}

func someItem(t *eval.Thread, a eval.Args) (value.Value, error) {
	verdict, _, err := seekVerdict(t, a, true)
	return verdict, err
}

// quantifier returns a builtin whose answer is ifFound when some item's verdict is the one sought.
func quantifier(sought, ifFound bool) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		_, index, err := seekVerdict(t, a, sought)
		return value.Bool(index >= 0 == ifFound), err
	}
}

func distinct(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 0 {
		return newStage(t, "distinct", a)
	}
	coll, err := a.Seq(0)
	if err != nil {
		return value.Nil, err
	}
	seen := newKeyIndex(t)
	for x := range t.All(coll) {
		seen.number(x)
	}
	return seen.keys.Done()
}

func distinctBy(t *eval.Thread, a eval.Args) (value.Value, error) {
	sel, coll, err := keyAndSeq(a)
	if err != nil {
		return value.Nil, err
	}
	seen := newKeyIndex(t)
	out, _ := t.NewBuilder(0)
	for x := range t.All(coll) {
		key, err := sel.of(t, x)
		if err != nil {
			return value.Nil, err
		}
		if _, isNew := seen.number(key); isNew {
			out.Add(x)
		}
	}
	return out.Done()
}

func allDistinct(t *eval.Thread, a eval.Args) (value.Value, error) {
	seen := newKeyIndex(t)
	for _, x := range a {
		if _, isNew := seen.number(x); !isNew || t.Step(1) != nil {
			return value.False, t.Err()
		}
	}
	return value.True, nil
}

func dedupe(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 0 {
		return newStage(t, "dedupe", a)
	}
	coll, err := a.Seq(0)
	if err != nil {
		return value.Nil, err
	}
	out, _ := t.NewBuilder(0)
	for x := range t.All(coll) {
		if n := out.Len(); n == 0 || !t.SameKey(out.Items()[n-1], x) {
			out.Add(x)
		}
	}
	return out.Done()
}
