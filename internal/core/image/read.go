package image

import (
	"encoding/binary"
	"math"
	"math/big"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

// A Reader reads what a Writer wrote.
type Reader struct {
	// Build makes the value of a form, and returns the places of its later parts, which are so many.
	// If it is nil, only plain data is read.
	Build func(kind string, parts []value.Value, later int) (v value.Value, places []value.Value, err error)

	h    *value.Heap
	rest []byte
	err  error
	// isFrozen says that the value in hand is inside one that is marked so.
	isFrozen bool
	// owed counts the values that have been given room and are yet to be read. Each takes a
	// byte at least, so no count can claim more memory than the length of the stream allows.
	owed int
	// These are parts of what is held, and smaller than it, so they are not billed.
	seen  []value.Value
	rows  []value.Value // templates
	queue [][]value.Value
}

// NewReader returns a Reader of a stream.
func NewReader(h *value.Heap, stream []byte) *Reader { return &Reader{h: h, rest: stream} }

// IsDone reports whether the whole stream has been read.
func (r *Reader) IsDone() bool { return len(r.rest) == 0 }

// Read returns the next value, which the caller must hold while it reads more. After an error r is of no further use.
func (r *Reader) Read() (value.Value, error) {
	defer r.h.Release(len(r.h.Held))
	v := r.value(0)
	if len(r.queue) > 0 {
		r.h.Hold(v)
	}
	for len(r.queue) > 0 && r.ok() {
		places := r.queue[0]
		r.queue = r.queue[1:]
		r.fill(places, 0)
	}
	if !r.ok() {
		return value.Nil, r.err
	}
	return v, nil
}

func (r *Reader) ok() bool {
	if r.err == nil {
		r.err = r.h.Err()
	}
	return r.err == nil
}

// require refuses the stream unless something is true, and reports whether to go on.
func (r *Reader) require(isSound bool) bool {
	if r.ok() && !isSound {
		r.err = ErrDamaged
	}
	return r.err == nil
}

func (r *Reader) bytes(n uint64) []byte {
	if !r.require(n <= uint64(len(r.rest))) {
		return nil
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

func (r *Reader) byte() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *Reader) uint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if !r.require(size > 0) {
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *Reader) int() int64 {
	n := r.uint()
	return int64(n>>1) ^ -int64(n&1)
}

// owe returns n, if the stream has room for that many values more; or else 0.
func (r *Reader) owe(n uint64) int {
	if !r.require(n <= value.MaxLen && int(n) <= len(r.rest)-r.owed) {
		return 0
	}
	r.owed += int(n)
	return int(n)
}

func (r *Reader) fill(places []value.Value, depth int) {
	for i := 0; i < len(places) && r.err == nil; i++ {
		r.owed--
		places[i] = r.value(depth)
	}
}

// items returns a vector of the next n values, which is left held.
func (r *Reader) items(n uint64, depth int) (value.Value, []value.Value) {
	v, slots := r.h.MakeVector(r.owe(n))
	r.h.Hold(v)
	r.fill(slots, depth)
	return v, slots
}

func (r *Reader) text() []byte {
	b := r.bytes(r.uint())
	_ = r.h.Scan(len(b))
	if !r.require(utf8.Valid(b)) {
		return nil
	}
	return b
}

func (r *Reader) string() value.Value {
	b := r.text()
	if r.isFrozen && r.require(len(b) <= value.MaxLen) {
		return value.FrozenString(string(b)) // as a host's is, so that a session's loan weighs the same
	}
	return r.h.StringOf(b)
}

func (r *Reader) earlier(among []value.Value) value.Value {
	if n := r.uint(); r.require(n < uint64(len(among))) {
		return among[n]
	}
	return value.Nil
}

func (r *Reader) value(depth int) value.Value {
	_ = r.h.Descend(depth)
	tag := r.byte() // tagNil, after any error
	switch tag {
	case tagNil:
		return value.Nil
	case tagFalse, tagTrue:
		return value.Bool(tag == tagTrue)
	case tagInt:
		return value.Int(r.int())
	case tagFloat:
		if b := r.bytes(8); b != nil {
			return value.Float(math.Float64frombits(binary.LittleEndian.Uint64(b)))
		}
		return value.Nil
	case tagAgain:
		return r.earlier(r.seen)
	case tagFrozen:
		return r.frozen(depth)
	}
	held := len(r.h.Held)
	v := r.first(tag, depth+1)
	r.h.Release(held)
	if r.seen == nil {
		r.seen = make([]value.Value, 0, 8)
	}
	r.seen = append(r.seen, v)
	return v
}

func (r *Reader) frozen(depth int) value.Value {
	if !r.require(r.Build != nil && !r.isFrozen) {
		return value.Nil
	}
	defer r.h.Unmetered()()
	waiting := len(r.queue)
	r.isFrozen = true
	v := r.value(depth)
	r.isFrozen = false
	if r.require(len(r.queue) == waiting) && !v.IsFrozen() { // nothing may be written once it is frozen
		_ = r.h.Freeze(v)
	}
	return v
}

// first reads a value that gets a number.
func (r *Reader) first(tag byte, depth int) value.Value {
	h := r.h
	switch tag {
	case tagString:
		return r.string()
	case tagKeyword:
		return r.string().As(value.KindKeyword)
	case tagSymbol:
		return r.string().As(value.KindSymbol)
	case tagBigInt:
		return value.BigInt(r.bigInt())
	case tagDecimal:
		scale := r.int()
		if !r.require(-value.MaxScale <= scale && scale <= value.MaxScale) {
			return value.Nil
		}
		v, _ := h.NewDecimal(r.bigInt(), int(scale))
		return v
	case tagVector:
		v, _ := r.items(r.uint(), depth)
		return v
	case tagList:
		v, _ := r.items(r.uint(), depth)
		return v.AsList()
	case tagEntry:
		return r.entry(depth)
	case tagEntryList:
		return r.entry(depth).AsList()
	case tagSet:
		return r.table(value.EmptySet, depth)
	case tagMap:
		return r.table(value.EmptyMap, depth)
	case tagRow:
		return r.row(r.template(depth), depth)
	case tagRowAgain:
		return r.row(r.earlier(r.rows), depth)
	case tagForm:
		return r.form(depth)
	case tagStream:
		return r.stream(depth)
	}
	return r.object(tag)
}

func (r *Reader) stream(depth int) value.Value {
	role, items := int(r.byte()), r.value(depth)
	if !r.require(r.Build != nil && !r.isFrozen && role < len(streamRoles) && items.Is(value.KindVector)) {
		return value.Nil
	}
	r.h.Hold(items)
	return r.h.NewCell(streamRoles[role], items)
}

func (r *Reader) bigInt() *big.Int {
	head, x := r.uint(), new(big.Int)
	b := r.bytes(head / 2)
	if r.require(len(b) <= value.MaxIntBits/8) && r.h.Scan(len(b)) == nil && r.h.AdmitInt(8*len(b)) == nil {
		x.SetBytes(b)
	}
	if head%2 == 1 {
		x.Neg(x)
	}
	return x
}

func (r *Reader) entry(depth int) value.Value {
	v := r.h.NewEntry(value.Nil, value.Nil)
	r.h.Hold(v)
	r.fill(v.Flat()[:r.owe(2)], depth)
	return v
}

// inOrder returns an empty map or set with an order that needs no comparator.
func (r *Reader) inOrder(empty value.Value, order byte) value.Value {
	switch {
	case order == sorted:
		return empty.AsSorted()
	case order == asWritten && empty.Is(value.KindMap):
		return value.EmptyWrittenMap
	}
	r.require(order == byKey)
	return empty
}

func (r *Reader) table(empty value.Value, depth int) value.Value {
	h, order, isMap := r.h, r.byte(), empty.Is(value.KindMap)
	if order == ranked {
		return r.ranked(empty.Kind(), depth)
	}
	out := h.NewMapBuilder(r.inOrder(empty, order))
	held := h.Hold(value.Nil)
	for i, n := uint64(0), r.uint(); i < n && r.err == nil; i++ {
		key, val := r.value(depth), value.Nil
		h.Held[held] = key
		if isMap {
			val = r.value(depth)
		}
		if r.ok() {
			out.Put(key, val)
			r.require(uint64(out.Len()) == i+1)
		}
	}
	m, _ := out.Done()
	return m
}

func (r *Reader) ranked(kind value.Kind, depth int) value.Value {
	comparator := r.value(depth)
	r.h.Hold(comparator)
	n := min(r.uint(), value.MaxLen+1)
	if kind == value.KindMap {
		n *= 2
	}
	_, entries := r.items(n, depth)
	if !r.require(r.Build != nil || comparator.Is(value.KindMap)) {
		return value.Nil
	}
	return r.h.RankedOf(kind, comparator, entries)
}

func (r *Reader) template(depth int) value.Value {
	empty := r.inOrder(value.EmptyMap, r.byte())
	_, keys := r.items(r.uint(), depth)
	if !r.ok() {
		return value.Nil
	}
	template, ok := r.h.NewShape(empty, keys)
	for i := 1; i < len(keys) && ok && !empty.IsWritten(); i++ {
		ok = r.h.KeyOrder(keys[i-1], keys[i]) <= 0
	}
	if r.require(ok) {
		r.rows = append(r.rows, template)
	}
	return template
}

func (r *Reader) row(template value.Value, depth int) value.Value {
	if !r.ok() {
		return value.Nil
	}
	m, vals := r.h.MakeRecord(template)
	r.h.Hold(m)
	r.fill(vals[:r.owe(uint64(len(vals)))], depth)
	return m
}

func (r *Reader) object(tag byte) value.Value {
	switch tag {
	case tagTime:
		class, seconds, nanos := r.uint(), r.int(), r.uint()
		if !r.require(class < uint64(len(classes)) && nanos < 1e9) {
			return value.Nil
		}
		t := javatime.Time{Class: classes[class], Seconds: seconds, Nanos: int32(nanos)}
		if t.Class&javatime.Zoned != 0 {
			t.Zone = r.zone()
		}
		return r.h.NewObject(t, t.Bytes())
	case tagZone:
		return r.h.NewObject(r.zone(), javatime.ZoneSize)
	case tagPeriod:
		return r.h.NewObject(javatime.Period{Years: r.int(), Months: r.int(), Days: r.int()}, javatime.Size)
	case tagLabel:
		if typeName, text := r.text(), r.text(); r.h.Alloc(len(typeName)+len(text)) == nil {
			return r.h.NewLabel(string(typeName), string(text))
		}
	}
	r.require(false)
	return value.Nil
}

func (r *Reader) zone() *javatime.Zone {
	const longestID = 64
	if id := r.text(); r.require(len(id) <= longestID) {
		if zone, ok := javatime.ZoneOf(string(id)); r.require(ok) {
			return zone
		}
	}
	return javatime.FixedZone(0)
}

func (r *Reader) form(depth int) value.Value {
	if !r.require(r.Build != nil) {
		return value.Nil
	}
	kind := r.value(depth)
	_, parts := r.items(r.uint(), depth)
	later := r.owe(r.uint())
	if !r.require(kind.Is(value.KindKeyword)) {
		return value.Nil
	}
	v, places, err := r.Build(kind.Text(), parts, later)
	r.err = err
	if r.require(len(places) == later) && later > 0 {
		r.queue = append(r.queue, places)
	}
	return v
}
