package stdlib

import (
	"math"
	"slices"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// The bounds of an outline.
const (
	outlineItems    = 1000
	outlineKeys     = 100
	outlinePaths    = 300
	outlineDepth    = 5
	outlineExamples = 3
	outlineChars    = 120
	outlineDistinct = 50
)

// An outliner gathers what describe reports. Its methods ignore the meter's
// errors, since every loop here is bounded; describeData returns them.
type outliner struct {
	t       *eval.Thread
	room    value.Reservation
	sample  int
	depth   int // of paths; 0 for none
	row     int // the item being scanned, from 1
	capsHit []string
}

func describeData(t *eval.Thread, a eval.Args) (value.Value, error) {
	o := outliner{t: t, room: t.NewReservation(), sample: outlineExamples}
	if len(a) > 1 {
		if err := o.configure(a); err != nil {
			return value.Nil, err
		}
	}
	x, out := t.Whole(a[0], 0), newKeywordMap(t)
	out.set("type", t.NewString(x.TypeName()))
	if x.IsCollection() {
		o.collection(out, x)
	} else {
		var f outlineField
		o.observe(&f, x)
		o.report(out, &f)
		out.set("sample", o.example(x))
	}
	if len(o.capsHit) > 0 {
		slices.Sort(o.capsHit)
		caps, _ := stringVector(t, o.capsHit)
		out.set("caps_hit", caps)
		out.set("truncated", value.True)
	}
	return out.Done()
}

func (o *outliner) configure(a eval.Args) error {
	options, err := a.Map(1)
	if err != nil {
		return err
	}
	number := func(name string, fallback, least, most int64) int {
		v, _ := o.t.Get(options, value.FrozenKeyword(name))
		if v.IsInt() {
			fallback = v.Int()
		} else if !v.IsNil() {
			err = eval.Mismatch(v, ":"+name+" must be an integer")
		}
		return int(max(least, min(fallback, most)))
	}
	o.sample, o.depth = number("sample", outlineExamples, 0, outlineExamples), number("depth", 1, 1, outlineDepth)
	if paths, _ := o.t.Get(options, value.FrozenKeyword("paths")); !paths.Truthy() {
		o.depth = 0
	}
	return err
}

func (o *outliner) hit(bound string) {
	if !slices.Contains(o.capsHit, bound) {
		o.capsHit = append(o.capsHit, bound)
	}
}

func (o *outliner) collection(out keywordMap, x value.Value) {
	t, isMap := o.t, x.Is(value.KindMap)
	keys := fieldTable{limit: outlineKeys, bound: "max_keys", depth: 1}
	paths := fieldTable{limit: outlinePaths, bound: "max_paths", depth: o.depth}
	var itemTypes typeCounts
	items, hasMaps := x, false
	if isMap {
		items = t.NewVector(x)
	}
	for item := range t.All(items) {
		if o.row == outlineItems {
			o.hit("max_items")
			break
		}
		o.row++
		itemTypes.add(item)
		if item.Is(value.KindMap) && !x.Is(value.KindSet) {
			hasMaps = true
			o.scan(&keys, "", item, 1)
			o.scan(&paths, "", item, 1)
		}
	}
	out.setInt("count", x.Len())
	if !isMap {
		out.setInt("scanned", o.row)
		out.set("item_types", itemTypes.value(t))
	}
	if hasMaps {
		out.set("key_types", keys.keyTypes.value(t))
		out.set("keys", o.reportAll(&keys, !isMap))
	}
	if o.depth > 0 {
		out.set("paths", o.reportAll(&paths, true))
	}
}

// typeCounts counts values by the name of their type.
type typeCounts []typeCount

type typeCount struct {
	name string
	n    int64
}

func (c *typeCounts) add(v value.Value) {
	name := v.TypeName()
	i := slices.IndexFunc(*c, func(c typeCount) bool { return c.name == name })
	if i < 0 {
		i, *c = len(*c), append(*c, typeCount{name: name})
	}
	(*c)[i].n++
}

func (c *typeCounts) value(t *eval.Thread) value.Value {
	m := t.NewMapBuilder(value.EmptyMap)
	for _, c := range *c {
		m.Put(t.NewString(c.name), value.Int(c.n))
	}
	v, _ := m.Done()
	return v
}

// A fieldTable holds the fields found under each key or path.
type fieldTable struct {
	limit, depth int
	bound        string // the name of the limit

	byName   map[string]*outlineField
	fields   []*outlineField
	keyTypes typeCounts
}

// An outlineField sums up the values found in one place.
type outlineField struct {
	name             string
	present, lastRow int

	types              typeCounts
	examples, distinct []value.Value
	sized, nonEmpty    int
	hasCollection      bool // whose distinct values are not counted
	least, most        value.Value
}

func (o *outliner) scan(table *fieldTable, prefix string, m value.Value, depth int) {
	if depth > table.depth {
		return
	}
	keys, vals := o.t.Keys(m), o.t.Vals(m)
	if keys.Len() > table.limit {
		o.hit(table.bound)
	}
	for i := 0; i < min(keys.Len(), table.limit) && o.t.Step(4) == nil; i++ {
		f := o.field(table, prefix, keys.At(i))
		if f == nil || f.lastRow == o.row { // two keys may have one text
			continue
		}
		f.present, f.lastRow = f.present+1, o.row
		o.observe(f, vals.At(i))
		if vals.At(i).Is(value.KindMap) {
			o.scan(table, f.name+".", vals.At(i), depth+1)
		}
	}
}

// field finds or adds the field of a key. It is nil if the table is full.
func (o *outliner) field(table *fieldTable, prefix string, key value.Value) *outlineField {
	name := prefix + o.text(key)
	o.t.Charge(2 * len(name))
	if f := table.byName[name]; f != nil {
		return f
	}
	if len(table.fields) == table.limit || o.room.Add(512+len(name)) != nil {
		o.hit(table.bound)
		return nil
	}
	if table.byName == nil {
		table.byName = map[string]*outlineField{}
	}
	f := &outlineField{name: name}
	table.byName[name], table.fields = f, append(table.fields, f)
	table.keyTypes.add(key)
	return f
}

// text returns a string itself, or the preview of anything else, cut to outlineChars.
func (o *outliner) text(v value.Value) string {
	var s string
	if v.Is(value.KindString) {
		s = v.Text()
	} else {
		s, _ = codec.Preview(&o.t.Heap, v)
	}
	if len(codec.Head(&o.t.Heap, s, outlineChars)) == len(s) {
		return s
	}
	return codec.Head(&o.t.Heap, s, outlineChars-1) + "…"
}

// example returns v, or a short text of it if it may be large.
func (o *outliner) example(v value.Value) value.Value {
	if v.IsCollection() || v.Is(value.KindString) && v.Len() > outlineChars {
		return o.t.NewString(o.text(v))
	}
	return v
}

func (o *outliner) observe(f *outlineField, v value.Value) {
	t := o.t
	addNew := func(list *[]value.Value, x value.Value) {
		t.Tick(len(*list) / 4)
		if !slices.ContainsFunc(*list, func(y value.Value) bool { return t.SameKey(x, y) }) && o.room.Add(4*value.Size) == nil {
			*list = append(*list, x)
			t.Hold(x)
		}
	}
	f.types.add(v)
	if len(f.examples) < o.sample {
		addNew(&f.examples, o.example(v))
	}
	f.hasCollection = f.hasCollection || v.IsCollection()
	if !v.IsCollection() && len(f.distinct) <= outlineDistinct {
		addNew(&f.distinct, v)
	}
	if v.IsCollection() || v.Is(value.KindString) {
		f.sized++
		f.nonEmpty += min(v.Len(), 1)
	}
	if n := o.numberIn(v); n.IsNumber() && !math.IsNaN(n.ToFloat()) {
		if order, _ := t.Compare(n, f.least); f.least.IsNil() || order < 0 {
			f.least = n
		}
		if order, _ := t.Compare(n, f.most); order > 0 { // nil is less than any number
			f.most = n
		}
	}
}

// numberIn returns what a string spells in JSON, if that may be a number; else v.
func (o *outliner) numberIn(v value.Value) value.Value {
	if v.Is(value.KindString) && v.Len() > 0 && v.Len() <= outlineChars {
		if c := v.Text()[0]; c == '-' || '0' <= c && c <= '9' {
			v, _ = codec.ParseJSONOrNil(&o.t.Heap, v.Text(), codec.ParseOptions{})
		}
	}
	return v
}

func (o *outliner) reportAll(table *fieldTable, withShare bool) value.Value {
	all := o.t.NewMapBuilder(value.EmptyMap)
	for _, f := range table.fields {
		out := newKeywordMap(o.t)
		o.report(out, f)
		if withShare {
			out.setInt("present", f.present)
			out.set("pct", value.Float(math.Round(1000*float64(f.present)/float64(o.row))/10))
		}
		v, _ := out.Done()
		all.Put(o.t.NewString(f.name), v)
	}
	v, _ := all.Done()
	return v
}

func (o *outliner) report(out keywordMap, f *outlineField) {
	out.set("types", f.types.value(o.t))
	out.set("examples", o.t.NewVector(f.examples...))
	if f.sized > 0 {
		out.setInt("non_empty", f.nonEmpty)
	}
	if len(f.distinct) > 0 && !f.hasCollection {
		out.setInt("distinct_count", min(len(f.distinct), outlineDistinct))
	}
	if len(f.distinct) > outlineDistinct {
		out.set("distinct_capped", value.True)
	}
	if !f.least.IsNil() {
		span := newKeywordMap(o.t)
		span.set("min", f.least)
		span.set("max", f.most)
		v, _ := span.Done()
		out.set("range", v)
	}
}
