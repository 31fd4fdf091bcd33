package codec

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

// A Form says which values can be written as JSON, and how. In all of them keys
// are strings, keywords or integers, and a keyword is written as its name. A map
// in written order keeps it, and the keys of any other are sorted by their text.
type Form uint8

const (
	// Reply writes sets as arrays and dates as their text.
	Reply Form = iota
	// Result is Reply, with a program as its size and digest.
	Result
	// ToolArguments is Result, with each - in a key that is a keyword made _.
	ToolArguments
	// plain takes no sets, dates or programs.
	plain
)

// ErrTooLarge says that JSON text would pass its limit.
var ErrTooLarge = errors.New("the JSON text is too large")

// A FormError says what part of a value has no JSON form.
type FormError struct {
	Path      []string // keys as written and indexes, from the root; run-time data
	Type      string   // of the value at Path, or of a key of the map there
	Key       bool     // a key is at fault
	Collision bool     // two keys of the map at Path have one name
}

// Error leaves out the path, so it holds no run-time data.
func (e *FormError) Error() string {
	switch {
	case e.Collision:
		return "two keys of a map have the same name in JSON"
	case e.Key:
		return "a map key of type " + e.Type + " has no JSON form"
	}
	return "a value of type " + e.Type + " has no JSON form"
}

// Pointer returns the path as a JSON pointer, shortened for a message if need be.
func (e *FormError) Pointer() string { return value.Clip(pointer(e.Path), 200) }

func pointer(path []string) string {
	var b strings.Builder
	for _, part := range path {
		b.WriteByte('/')
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(part, "~", "~0"), "/", "~1"))
	}
	return b.String()
}

// AppendJSON appends v as compact JSON of at most limit bytes, for the host.
// Neither a *FormError nor ErrTooLarge trips the meter. On an error it returns dst as it was.
func AppendJSON(h *value.Heap, dst []byte, v value.Value, form Form, limit int64) ([]byte, error) {
	w := writer{h: h, form: form}
	return w.appendTo(dst, v, limit)
}

// AppendCanonical is AppendJSON with all keys sorted, so that equal values have equal text.
func AppendCanonical(h *value.Heap, dst []byte, v value.Value, form Form, limit int64) ([]byte, error) {
	w := writer{h: h, form: form, canonical: true}
	return w.appendTo(dst, v, limit)
}

func (w *writer) appendTo(dst []byte, v value.Value, limit int64) ([]byte, error) {
	defer w.h.Unmetered()()
	w.buf, w.end = dst, len(dst)+int(min(limit, math.MaxInt/2))
	if !w.write(v, 0) {
		return dst, w.failure()
	}
	return w.buf, nil
}

// GenerateJSON returns v as JSON text for the program. Sets and dates have no form.
func GenerateJSON(h *value.Heap, v value.Value) (value.Value, error) {
	h.Charge(512)
	w := writer{h: h, form: plain, buf: make([]byte, 0, 256), end: flushSize, text: &value.TextBuilder{Heap: h}}
	if !w.write(v, 0) {
		return value.Nil, w.failure()
	}
	w.text.AddBytes(w.buf)
	return w.text.Done()
}

// flushSize is what GenerateJSON gathers before it moves it to billed text.
const flushSize = 4 << 10

// A writer's methods report whether to go on.
type writer struct {
	h         *value.Heap
	form      Form
	canonical bool
	buf       []byte
	end       int                // the most that buf may hold
	text      *value.TextBuilder // takes over a full buf; without it, that is ErrTooLarge
	bad       *FormError
}

func (w *writer) failure() error {
	switch {
	case w.h.Err() != nil:
		return w.h.Err()
	case w.bad == nil:
		return ErrTooLarge
	}
	slices.Reverse(w.bad.Path)
	return w.bad
}

// room reports whether n more bytes may be written.
func (w *writer) room(n int) bool { return len(w.buf)+n <= w.end || w.flush() }

func (w *writer) flush() bool {
	if w.text == nil {
		return false
	}
	w.text.AddBytes(w.buf)
	w.buf = w.buf[:0]
	return w.h.Err() == nil
}

func (w *writer) refuse(e FormError) bool {
	w.bad = &e
	return false
}

// within adds to the path of a failure, on the way out.
func (w *writer) within(part string) bool {
	if w.bad != nil {
		w.bad.Path = append(w.bad.Path, value.Clip(part, 200))
	}
	return false
}

func (w *writer) write(v value.Value, depth int) bool {
	if w.h.Descend(depth) != nil {
		return false
	}
	v = w.h.Whole(v, depth)
	ok := true
	switch kind := v.Kind(); {
	case kind == value.KindInt:
		w.buf = strconv.AppendInt(w.buf, v.Int(), 10)
	case kind == value.KindString, kind == value.KindKeyword:
		ok = w.string(v.Text())
	case kind == value.KindVector:
		ok = w.room(2*v.Len()) && w.array(v, depth+1, 0)
	case kind == value.KindMap, kind == value.KindSet && w.form != plain:
		ok = w.room(2*v.Len()) && w.keyed(v, depth+1)
	default:
		ok = w.scalar(v)
	}
	return ok && w.room(0)
}

// keyed writes a map or set, whose sorted copy is held meanwhile.
func (w *writer) keyed(v value.Value, depth int) (ok bool) {
	view, hold := w.h.InOrder(v)
	w.owe(2 * view.Len())
	if v.Is(value.KindSet) {
		ok = w.array(w.h.Keys(view), depth, 2)
	} else {
		ok = w.object(view, depth)
	}
	w.h.Drop(hold)
	return ok
}

// owe sets n bytes of the host's limit aside, or gives them back. What is owed
// will be written for certain, and stands for copies that have been made
// already. Else each level of a value could hold a limit's worth of them.
func (w *writer) owe(n int) {
	if w.text == nil {
		w.end -= n
	}
}

func (w *writer) scalar(v value.Value) bool {
	switch v.Kind() {
	case value.KindNil:
		w.buf = append(w.buf, "null"...)
	case value.KindBool:
		w.buf = append(w.buf, boolText(v)...)
	case value.KindFloat:
		if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return w.refuse(FormError{Type: "non-finite float"})
		}
		w.h.Tick(floatSteps)
		w.buf = canon.AppendFloat(w.buf, v.Float())
	case value.KindBigInt:
		w.buf = append(w.buf, decimal(w.h, v)...)
	default:
		return w.foreign(v)
	}
	return w.h.Err() == nil
}

const dateSteps = 32

// foreign writes a decimal, a date or a program, and refuses all else.
func (w *writer) foreign(v value.Value) bool {
	o := v.Object()
	date, isDate := o.(javatime.Time)
	_, isOrdered := o.(value.Ordered)
	switch {
	case v.IsDecimal():
		w.buf = append(w.buf, w.h.PlainText(v)...)
		return w.h.Err() == nil
	case isDate:
		w.h.Tick(dateSteps)
		return w.string(date.Interchange())
	case isOrdered && w.form != plain:
		_, text, _ := o.Print()
		w.h.Tick(len(text))
		return w.string(text)
	case v.TypeName() == "program" && (w.form == Result || w.form == ToolArguments):
		_, source, _ := o.Print()
		if w.h.Step(len(source)/16) != nil {
			return false
		}
		w.buf = strconv.AppendInt(append(w.buf, `{"byte_size":`...), int64(len(source)), 10)
		w.buf = append(w.buf, `,"digest":"`+canon.Sum([]byte(source))+`","program?":true}`...)
		return true
	}
	return w.refuse(FormError{Type: v.TypeName()})
}

func (w *writer) string(s string) bool {
	if len(s) > flushSize/4 {
		return w.longString(s)
	}
	if n, _ := literalRun(s); n == len(s) {
		w.buf = append(append(append(w.buf, '"'), s...), '"')
	} else {
		w.buf = canon.AppendString(w.buf, s)
	}
	return w.h.Step(len(s)/32) == nil
}

// longString writes s in pieces, and takes out the quotes between them.
func (w *writer) longString(s string) bool {
	if !w.room(len(s)) || w.text != nil && !w.text.Grow(len(w.buf)+len(s)+2) {
		return false
	}
	w.buf = append(w.buf, '"')
	for s != "" {
		n, at := runeStart(s, flushSize/4), len(w.buf)
		if !w.string(s[:n]) {
			return false
		}
		w.buf, s = append(w.buf[:at], w.buf[at+1:len(w.buf)-1]...), s[n:]
		if !w.room(0) {
			return false
		}
	}
	w.buf = append(w.buf, '"')
	return true
}

// array writes a vector, for each of whose items that much is owed.
func (w *writer) array(v value.Value, depth, owed int) bool {
	w.buf = append(w.buf, '[')
	for i := range v.Len() {
		w.owe(-owed)
		if i > 0 {
			w.buf = append(w.buf, ',')
		}
		if !w.write(v.At(i), depth) {
			return w.within(strconv.Itoa(i))
		}
	}
	w.buf = append(w.buf, ']')
	return w.h.Err() == nil
}

func (w *writer) object(m value.Value, depth int) bool {
	keys, vals := w.h.Keys(m).Flat(), w.h.Vals(m).Flat()
	sorts := w.canonical || !m.IsWritten()
	renamed := !w.areNames(keys) || sorts && m.IsWritten() && !w.areSorted(keys)
	if renamed {
		copies, both := w.h.MakeVector(2 * len(keys))
		defer w.h.Drop(w.h.Hold(copies))
		if keys, vals = w.rename(both, keys, vals, sorts); keys == nil {
			return false
		}
	}
	w.buf = append(w.buf, '{')
	for i, key := range keys {
		if i > 0 {
			w.buf = append(w.buf, ',')
		}
		w.owe(-2)
		if renamed {
			w.owe(-key.Len())
		}
		if !w.string(key.Text()) {
			return false
		}
		w.buf = append(w.buf, ':')
		if !w.write(vals[i], depth) {
			return w.within(key.Text())
		}
	}
	w.buf = append(w.buf, '}')
	return w.h.Err() == nil
}

// areNames reports whether keys are the object's names as they stand: all of one kind, with nothing to change.
func (w *writer) areNames(keys []value.Value) bool {
	for _, key := range keys {
		if !key.IsName() || key.Kind() != keys[0].Kind() {
			return false
		}
		if w.form == ToolArguments && key.Is(value.KindKeyword) && (w.h.Scan(key.Len()) != nil || strings.Contains(key.Text(), "-")) {
			return false
		}
	}
	return true
}

func (w *writer) areSorted(keys []value.Value) bool { return slices.IsSortedFunc(keys, w.h.KeyOrder) }

// rename fills both with the names of keys and their values, and perhaps sorts them; or returns nil.
func (w *writer) rename(both, keys, vals []value.Value, sorts bool) (names, values []value.Value) {
	if both == nil {
		return nil, nil
	}
	names, values = both[:len(keys)], both[len(keys):]
	for i, key := range keys {
		if !w.name(&names[i], key) {
			return nil, nil
		}
		w.owe(names[i].Len())
	}
	// Two keys with one name meet when sorted. If the names must stay in order, a copy is sorted, in the values' place.
	sorted, along := values, []value.Value(nil)
	if sorts {
		copy(values, vals)
		sorted, along = names, values
	} else {
		copy(values, names)
	}
	if w.h.SortByKeyOrder(sorted, along) != nil {
		return nil, nil
	}
	for i := 1; i < len(sorted); i++ {
		if w.h.Step(1) != nil || w.h.SameKey(sorted[i-1], sorted[i]) {
			w.refuse(FormError{Type: "string", Key: true, Collision: true})
			return nil, nil
		}
	}
	if !sorts {
		return names, vals
	}
	return names, values
}

func (w *writer) name(name *value.Value, key value.Value) bool {
	switch {
	case key.IsInt():
		var buf [20]byte
		key = w.h.StringOf(strconv.AppendInt(buf[:0], key.Int(), 10))
	case key.Is(value.KindBigInt):
		key = w.h.NewString(decimal(w.h, key))
	case key.IsDecimal():
		key = w.h.NewString(w.h.PlainText(key))
	case !key.IsName():
		return w.refuse(FormError{Type: key.TypeName(), Key: true})
	case w.form == ToolArguments && key.Is(value.KindKeyword):
		key, _ = w.h.Snake(key)
	}
	*name = key.As(value.KindString)
	return w.h.Step(1) == nil && w.room(key.Len())
}
