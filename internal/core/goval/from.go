// Package goval converts Go data to values and back, much as encoding/json would
// see it: struct tags, marshalers, base64 for bytes. But instants, decimals and
// integer keys stay what they are, and only a nil is ever omitted.
//
// Going in, rows with the same keys share a shape, and a Selection leaves out what a
// program cannot read. Coming out, only a type that unmarshals itself sees JSON text.
package goval

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// FromGo returns x as a value that is billed to h, and shares no memory with x. Data that has no such form is fault.InvalidData.
func FromGo(h *value.Heap, x any) (value.Value, error) {
	c := converter{h: h, isBilled: true}
	return c.run(x)
}

// AsJSON is FromGo for a value that will be recorded as JSON, and must read back the same. It keeps the values that are in x.
func AsJSON(h *value.Heap, x any) (value.Value, error) {
	c := converter{h: h, isTextual: true}
	return c.run(x)
}

// Inputs converts the data of one run after another, from any goroutine. It
// remembers their shapes, so keys are not sorted again and the field caches of
// a program stay warm. The zero Inputs is ready to use.
type Inputs struct {
	// Brief says that the values will not outlive one run, so they may share text of any length with the data.
	// Otherwise long text is copied, so that a piece of it can be told from the whole and let the rest go.
	Brief bool
	// Selection is the part to convert.
	Selection *Selection

	known atomic.Pointer[layouts]
}

const shortText = 64

// Freeze converts x to a frozen value, which is never billed and so may share x's strings. Only a Selection needs a tray.
func (in *Inputs) Freeze(h *value.Heap, tray *value.Tray, x any) (value.Value, error) {
	known := in.known.Load()
	c := converter{h: h, tray: tray, sharedText: shortText, layouts: known}
	if in.Brief {
		c.sharedText = value.MaxLen
	}
	var v value.Value
	var ok bool
	if in.Selection == nil {
		v, ok = c.frozen(c.convert(x, 0))
	} else {
		v, ok = c.selected(x, in.Selection, 0)
	}
	v, err := c.outcome(v, ok)
	if err != nil {
		return value.Nil, err
	}
	if c.layouts != known {
		in.known.Store(c.layouts)
	}
	return v, nil
}

// A converter's methods report whether they succeeded. If not, the meter has tripped or refusal is set.
type converter struct {
	h          *value.Heap
	tray       *value.Tray // for the records of a Selection
	sharedText int         // the longest string that is not copied
	isBilled   bool        // values in the data are copied
	isTextual  bool        // instants, decimals and keys are as in JSON

	layouts    *layouts
	ownLayouts bool // no other converter can see them yet

	open    map[reference]bool // what is being converted, from watchDepth down
	refusal *fault.Error
	path    []string // to what was refused, innermost first
}

func (c *converter) run(x any) (value.Value, error) {
	base := len(c.h.Held)
	v, ok := c.convert(x, 0)
	c.h.Release(base)
	return c.outcome(v, ok)
}

func (c *converter) outcome(v value.Value, ok bool) (value.Value, error) {
	switch {
	case c.h.Err() != nil:
		return value.Nil, c.h.Err()
	case ok:
		return v, nil
	case len(c.path) > 0:
		slices.Reverse(c.path)
		where := "at " + value.Clip(strings.TrimPrefix(strings.Join(c.path, ""), "."), 200)
		c.refusal.Detail = strings.TrimSuffix(where+": "+c.refusal.Detail, ": ")
	}
	return value.Nil, c.refusal
}

func (c *converter) refuse(format string, args ...any) (value.Value, bool) {
	c.refusal = fault.New(fault.InvalidData, format, args...)
	return value.Nil, false
}

// within adds to the path of a failure, on the way out.
func (c *converter) within(part string) (value.Value, bool) {
	c.path = append(c.path, part)
	return value.Nil, false
}

func (c *converter) convert(x any, depth int) (value.Value, bool) {
	if c.h.Step(1) != nil {
		return value.Nil, false
	}
	switch x := x.(type) {
	case nil:
		return value.Nil, true
	case bool:
		return value.Bool(x), true
	case int:
		return value.Int(int64(x)), true
	case int64:
		return value.Int(x), true
	case float64:
		return value.Float(x), true
	case string:
		return c.text(x)
	case map[string]any:
		if depth < watchDepth {
			return c.goMap(x, depth+1)
		}
	case []any:
		if depth < watchDepth && x != nil {
			return c.vector(len(x), func(i int) (value.Value, bool) { return c.convert(x[i], depth+1) })
		}
	}
	v := reflect.ValueOf(x)
	return c.reflected(v, planOf(v.Type()), depth)
}

func (c *converter) text(s string) (value.Value, bool) {
	if len(s) > value.MaxLen {
		return c.refuse("a string is longer than %d bytes", value.MaxLen)
	}
	if c.h.Scan(len(s)) != nil {
		return value.Nil, false
	}
	v := value.FrozenString(s)
	if !v.IsPlain() && !utf8.ValidString(s) {
		if c.h.Alloc(3*len(s)) != nil {
			return value.Nil, false
		}
		return c.h.NewString(validUTF8(s)), true
	}
	if len(s) > c.sharedText {
		v = c.h.NewString(s)
	}
	return v, true
}

// validUTF8 puts U+FFFD for each byte that is not UTF-8.
func validUTF8(s string) string { return strings.Map(func(r rune) rune { return r }, s) }

func (c *converter) vector(n int, item func(i int) (value.Value, bool)) (value.Value, bool) {
	v, slots := c.h.MakeVector(n)
	defer c.h.Release(c.h.Hold(v))
	for i := range slots {
		var ok bool
		if slots[i], ok = item(i); !ok {
			return c.within("[" + strconv.Itoa(i) + "]")
		}
	}
	return v, len(slots) == n
}

// watchDepth is where the search for cycles starts. Honest data seldom gets there, and a cycle always does.
const watchDepth = 16

// A reference identifies a pointer, map or slice.
type reference struct {
	address uintptr
	length  int
	typ     reflect.Type
}

// nested converts something that holds other data, unless it holds itself or lies too deep.
func (c *converter) nested(v reflect.Value, p *plan, depth int) (value.Value, bool) {
	if depth >= meter.MaxDataDepth {
		return c.refuse("the data is nested more than %d levels deep", meter.MaxDataDepth)
	}
	if kind := v.Kind(); depth >= watchDepth && kind != reflect.Struct && kind != reflect.Array {
		ref := reference{address: v.Pointer(), typ: v.Type()}
		if kind == reflect.Slice {
			ref.length = v.Len()
		}
		if c.open[ref] {
			return c.refuse("the data contains itself, through a Go %s", v.Type())
		}
		if c.open == nil {
			c.open = map[reference]bool{}
		}
		c.h.Charge(64)
		c.open[ref] = true
		defer delete(c.open, ref)
	}
	switch v.Kind() {
	case reflect.Pointer:
		return c.reflected(v.Elem(), p.elem(), depth+1)
	case reflect.Map:
		return c.reflectedMap(v, depth+1)
	case reflect.Struct:
		return c.structure(v, p, depth+1)
	}
	elem := p.elem()
	return c.vector(v.Len(), func(i int) (value.Value, bool) { return c.reflected(v.Index(i), elem, depth+1) })
}

func keyPart(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r < '-' || r == '.' || r > 'z' }) {
		return fmt.Sprintf("[%q]", value.Clip(name, 60))
	}
	return "." + value.Clip(name, 60)
}
