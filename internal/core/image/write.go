package image

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

// A Writer writes values that may share parts. It holds its own memory in the heap, for the caller to release.
type Writer struct {
	// Describe returns the form of what is not plain data. If it is nil, such a value is refused, and frozen data is not marked.
	Describe func(v value.Value) (Form, error)
	// Size and FrozenSize are about the least that the copies take on a heap. Past a limit that is not 0, Write returns ErrTooLarge.
	Size, FrozenSize   int64
	Limit, FrozenLimit int64

	h      *value.Heap
	out    []byte
	paid   int // the length of out that room covers
	room   value.Reservation
	err    error
	count  int // of the values that have a number
	seen   map[identity]number
	texts  map[shortText]int
	rows   map[rowKeys]int
	queue  [][]value.Value
	frozen bool // the value in hand is inside one that is marked so
	inKey  bool
	// streams counts those met, to tell which values have one inside.
	streams int
}

// ErrTooLarge says that a Writer has passed a limit.
var ErrTooLarge = errors.New("the values are too large")

// A key is hashed and compared as soon as it is read, before any cell is filled. So a stream
// in it is written whole, and a value with a stream inside has another number there.
type identity struct {
	value.Identity
	inKey bool
}

type number struct {
	n         int
	hasStream bool
}

// A shortText is shared by its content, since programs and decoders make the same names again and again.
type shortText struct {
	text   string
	kind   value.Kind
	frozen bool
}

type rowKeys struct {
	keys   value.Identity
	order  byte
	frozen bool
}

const (
	longestShared = 32
	memoSize      = 64 // an entry of one of the Writer's maps
)

// NewWriter returns a Writer that appends to dst.
func NewWriter(h *value.Heap, dst []byte) *Writer {
	return &Writer{h: h, out: dst, paid: len(dst), room: h.NewReservation()}
}

// Bytes returns dst with all that has been written.
func (w *Writer) Bytes() []byte { return w.out }

// Write writes v, which the caller holds, and all that it reaches. After an error w is of no further use.
func (w *Writer) Write(v value.Value) error {
	w.value(v, 0)
	for len(w.queue) > 0 && w.ok() {
		later := w.queue[0]
		w.queue = w.queue[1:]
		w.values(later, 0)
	}
	w.ok()
	return w.err
}

func (w *Writer) ok() bool {
	if w.err == nil {
		w.err = w.h.Err()
	}
	return w.err == nil
}

// grow counts bytes of the copy, and reports whether to go on.
func (w *Writer) grow(bytes int) bool {
	size, limit := &w.Size, w.Limit
	if w.frozen {
		size, limit = &w.FrozenSize, w.FrozenLimit
	}
	if *size += int64(bytes); limit > 0 && *size > limit && w.err == nil {
		w.err = ErrTooLarge
	}
	return w.ok()
}

// pay pays for the output so far and n bytes more.
func (w *Writer) pay(n int) bool {
	if more := len(w.out) + n - w.paid; more > 0 {
		w.paid += more
		_ = w.room.Add(more)
	}
	return w.ok()
}

func (w *Writer) byte(b byte)         { w.out = append(w.out, b) }
func (w *Writer) uint(n int)          { w.out = binary.AppendUvarint(w.out, uint64(n)) }
func (w *Writer) int(n int64)         { w.out = binary.AppendVarint(w.out, n) }
func (w *Writer) tag(tag byte, n int) { w.out = binary.AppendUvarint(append(w.out, tag), uint64(n)) }

func (w *Writer) text(s string) {
	if w.h.Scan(len(s)) == nil && w.grow(8+len(s)) && w.pay(len(s)) {
		w.uint(len(s))
		w.out = append(w.out, s...)
	}
}

func (w *Writer) values(values []value.Value, depth int) {
	for i := 0; i < len(values) && w.err == nil; i++ {
		w.value(values[i], depth)
	}
}

func (w *Writer) value(v value.Value, depth int) {
	_ = w.h.Descend(depth)
	if !w.pay(1) {
		return
	}
	switch kind := v.Kind(); {
	case v.IsNil():
		w.byte(tagNil)
	case kind == value.KindBool && v.Truthy():
		w.byte(tagTrue)
	case kind == value.KindBool:
		w.byte(tagFalse)
	case kind == value.KindInt:
		w.byte(tagInt)
		w.int(v.Int())
	case kind == value.KindFloat:
		w.out = binary.LittleEndian.AppendUint64(append(w.out, tagFloat), math.Float64bits(v.Float()))
	case (v.IsName() || kind == value.KindSymbol) && v.Len() <= longestShared:
		w.short(v)
	default:
		w.shared(v, depth)
	}
}

func (w *Writer) short(v value.Value) {
	key := shortText{v.Text(), v.Kind(), w.Describe != nil && v.IsFrozen()}
	if n, ok := w.texts[key]; ok {
		w.tag(tagAgain, n)
		return
	}
	if w.texts == nil {
		w.texts = map[shortText]int{}
	}
	w.first(v, 0)
	w.texts[key] = w.next()
}

func (w *Writer) shared(v value.Value, depth int) {
	id := identity{Identity: v.Identity()}
	known, ok := w.seen[id]
	if w.inKey && (!ok || known.hasStream) {
		known, ok = w.seen[identity{id.Identity, true}]
	}
	before := w.streams
	if known.hasStream || v.IsStream() {
		w.streams++
	}
	if ok {
		w.tag(tagAgain, known.n)
		return
	}
	w.first(v, depth)
	if w.seen == nil {
		w.seen = map[identity]number{}
	}
	hasStream := w.streams > before
	id.inKey = w.inKey && hasStream
	w.seen[id] = number{w.next(), hasStream}
}

func (w *Writer) next() int {
	_ = w.room.Add(memoSize)
	w.h.Tick(2)
	w.count++
	return w.count - 1
}

// first writes a value that has no number yet.
func (w *Writer) first(v value.Value, depth int) {
	kind := v.Kind()
	if w.Describe != nil && !w.frozen && v.IsFrozen() && isData(v) {
		w.byte(tagFrozen)
		w.frozen = true
		defer func() { w.frozen = false }()
	}
	switch kind {
	case value.KindString:
		w.byte(tagString)
		w.text(v.Text())
	case value.KindKeyword:
		w.byte(tagKeyword)
		w.text(v.Text())
	case value.KindSymbol:
		w.byte(tagSymbol)
		w.text(v.Text())
	case value.KindBigInt:
		w.byte(tagBigInt)
		w.bigInt(v.BigInt())
	case value.KindVector:
		w.vector(v, depth+1)
	case value.KindMap, value.KindSet:
		w.table(v, depth+1)
	default:
		w.object(v, depth+1)
	}
}

// isData reports whether v has a tag of its own.
func isData(v value.Value) bool {
	switch v.Object().(type) {
	case nil:
		return !v.IsFunction()
	case javatime.Time, *javatime.Zone, javatime.Period, *value.Label:
		return true
	}
	return v.IsDecimal()
}

func (w *Writer) bigInt(x *big.Int) {
	n := (x.BitLen() + 7) / 8
	if w.h.Scan(n) != nil || !w.grow(48+n) || !w.pay(n) {
		return
	}
	w.uint(2*n + max(-x.Sign(), 0))
	w.out = append(w.out, make([]byte, n)...)
	x.FillBytes(w.out[len(w.out)-n:])
}

func (w *Writer) vector(v value.Value, depth int) {
	switch {
	case v.IsEntry() && v.IsList():
		w.byte(tagEntryList)
	case v.IsEntry():
		w.byte(tagEntry)
	case v.IsList():
		w.tag(tagList, v.Len())
	default:
		w.tag(tagVector, v.Len())
	}
	w.grow(value.Size * (v.Len() + 1))
	for i := 0; i < v.Len() && w.err == nil; i++ {
		w.value(v.At(i), depth)
	}
}

func orderOf(m value.Value) byte {
	switch {
	case m.IsRanked():
		return ranked
	case m.IsSorted():
		return sorted
	case m.IsWritten():
		return asWritten
	}
	return byKey
}

func (w *Writer) table(m value.Value, depth int) {
	order, isMap := orderOf(m), m.Is(value.KindMap)
	// A lone key has never been compared, so it may hold a stream without end.
	if m.IsRecord() && m.Len() <= value.MaxShape && (m.Len() > 1 || m.Len() == 1 && w.h.Keys(m).At(0).IsName()) {
		w.row(m, order, depth)
		return
	}
	if isMap {
		w.out = append(w.out, tagMap, order)
		w.grow(value.Size * (2*m.Len() + 1))
	} else {
		w.out = append(w.out, tagSet, order)
		w.grow(value.Size * (m.Len() + 1))
	}
	entries := w.h.Unordered(m) // which is in order for a record, and for a ranked one
	switch order {
	case ranked:
		w.grow(4 * value.Size * m.Len())
		if w.Describe == nil && !m.Comparator().Is(value.KindMap) {
			w.refuse(m.Comparator())
		}
		w.value(m.Comparator(), depth)
	case asWritten:
		entries = w.h.InTurn(m)
	}
	w.uint(m.Len())
	for key, val := range entries {
		w.key(key, order != ranked && m.Len() > 1, depth)
		if isMap {
			w.value(val, depth)
		}
		if w.err != nil {
			return
		}
	}
}

func (w *Writer) key(key value.Value, isCompared bool, depth int) {
	was := w.inKey
	w.inKey = was || isCompared
	w.value(key, depth)
	w.inKey = was
}

func (w *Writer) row(m value.Value, order byte, depth int) {
	keys, vals := w.h.Entries(m)
	id := rowKeys{w.h.Keys(m).Identity(), order, w.frozen}
	if n, ok := w.rows[id]; ok {
		w.tag(tagRowAgain, n)
	} else {
		w.out = append(w.out, tagRow, order)
		w.uint(len(keys))
		w.grow(value.Size * (len(keys) + 2))
		for _, key := range keys {
			w.key(key, true, depth)
		}
		if w.rows == nil {
			w.rows = map[rowKeys]int{}
		}
		_ = w.room.Add(memoSize)
		w.rows[id] = len(w.rows)
	}
	w.grow(value.Size * (len(vals) + 1))
	w.values(vals, depth)
}

func (w *Writer) object(v value.Value, depth int) {
	w.grow(3 * value.Size)
	switch o := v.Object().(type) {
	case javatime.Time:
		w.tag(tagTime, slices.Index(classes[:], o.Class))
		w.int(o.Seconds)
		w.uint(int(o.Nanos))
		if o.Class&javatime.Zoned != 0 {
			w.zone(o.Zone)
		}
	case *javatime.Zone:
		w.byte(tagZone)
		w.zone(o)
	case javatime.Period:
		w.byte(tagPeriod)
		w.int(o.Years)
		w.int(o.Months)
		w.int(o.Days)
	case *value.Label:
		w.byte(tagLabel)
		w.text(o.Type)
		w.text(o.Text)
	default:
		w.other(v, depth)
	}
}

func (w *Writer) zone(z *javatime.Zone) {
	_, id, _ := z.Print()
	w.text(id)
}

func (w *Writer) other(v value.Value, depth int) {
	switch {
	case v.IsDecimal():
		unscaled, scale := v.Unscaled()
		w.byte(tagDecimal)
		w.int(int64(scale))
		w.bigInt(unscaled)
	case w.Describe == nil:
		w.refuse(v)
	case v.IsStream() && w.inKey:
		w.streamInKey(v, depth)
	default:
		w.form(v, depth)
	}
}

func (w *Writer) streamInKey(v value.Value, depth int) {
	items, isWhole := w.h.Computed(v)
	switch {
	case !w.ok():
	case !isWhole:
		w.err = fault.New(fault.TypeError, "a key holds a stream that has not been computed to its end").WithHint("make the key with vec")
	case w.frozen: // a frozen cell would belong to no component
		w.vector(items, depth)
	default:
		w.out = append(w.out, tagStream, byte(slices.Index(streamRoles[:], v.Role())))
		w.value(items.AsVector(), depth)
	}
}

func (w *Writer) refuse(v value.Value) {
	if w.ok() {
		w.err = fault.New(fault.TypeError, "a value of type %s is not plain data", v.TypeName())
	}
}

func (w *Writer) form(v value.Value, depth int) {
	form, err := w.Describe(v)
	if err != nil {
		w.err = err
		return
	}
	inKey, streams := w.inKey, w.streams
	w.inKey = false // it is compared by its identity
	w.byte(tagForm)
	w.value(value.FrozenKeyword(form.Kind), depth)
	w.uint(len(form.Parts))
	w.values(form.Parts, depth)
	w.uint(len(form.Later))
	w.inKey, w.streams = inKey, streams
	if len(form.Later) > 0 && w.grow(value.Size*len(form.Later)) {
		w.queue = append(w.queue, form.Later)
	}
}
