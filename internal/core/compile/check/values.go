package check

import (
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// maxValueDepth bounds how far into a value its shape is taken.
const maxValueDepth = 12

// FromData returns the shape of data like v, a frozen value. Its maps are closed, and have the keys that any of their peers has.
func FromData(v value.Value) *Shape {
	s := surveyor{heap: value.ScratchHeap(), joiner: new(joiner), declared: true}
	return s.shape(v, maxValueDepth)
}

// FromKeys is FromData for only the keys of a map: nothing is known of their values.
func FromKeys(v value.Value) *Shape {
	s := surveyor{heap: value.ScratchHeap(), joiner: new(joiner), declared: true}
	return s.shape(v, 1)
}

// A surveyor takes the shapes of values. That of a constant has its very texts and numbers, and that of data only their kinds.
type surveyor struct {
	heap *value.Heap
	*joiner
	declared bool
}

var (
	declaredText    = &Shape{kinds: isString, declared: true}
	declaredKeyword = &Shape{kinds: isKeyword, declared: true}
	declaredNumber  = &Shape{kinds: isNumber, declared: true}
	declaredInteger = &Shape{kinds: isNumber, declared: true, whole: true}
	declaredBoolean = &Shape{kinds: isBoolean, declared: true}
	declaredNil     = &Shape{kinds: isNil, declared: true}
)

func (s *surveyor) shape(v value.Value, depth int) *Shape {
	switch {
	case depth == 0 || s.heap.Step(1) != nil:
		return unknown
	case v.Is(value.KindMap):
		return s.record(v, depth-1)
	case v.IsCollection():
		return s.collection(v, depth-1)
	case s.declared:
		return declaredScalar(v)
	case v.IsNil():
		return null
	case v.Is(value.KindBool):
		return decided(v.Truthy())
	case v.IsSmallNumber():
		return &Shape{kinds: isNumber, number: v}
	case v.IsNumber():
		return number
	case v.IsName():
		return nameShape(v)
	case v.Is(value.KindBuiltin):
		return functionShape(function{builtin: eval.BuiltinOf(v)})
	}
	if name, ok := stdlib.ToolName(v); ok {
		return functionShape(function{tool: name})
	}
	return unknown
}

func nameShape(v value.Value) *Shape {
	const longest = 256 // so that comparing two costs no more than a step
	s := &Shape{kinds: isString}
	if v.Is(value.KindKeyword) {
		s.kinds = isKeyword
	}
	if v.Len() <= longest {
		s.texts = []string{v.Text()}
	}
	return s
}

func declaredScalar(v value.Value) *Shape {
	switch {
	case v.IsNil():
		return declaredNil
	case v.Is(value.KindBool):
		return declaredBoolean
	case v.IsNumber():
		return declaredNumber
	case v.Is(value.KindString):
		return declaredText
	}
	return unknown
}

func (s *surveyor) collection(v value.Value, depth int) *Shape {
	shape := &Shape{kinds: isSeq, item: never, declared: s.declared}
	if v.Is(value.KindSet) {
		shape.kinds = isSet
	}
	isTuple := shape.kinds == isSeq && v.Len() <= maxTuple && !s.declared
	for x := range s.heap.All(v) {
		item := s.shape(x, depth)
		shape.item = s.join(shape.item, item)
		if isTuple {
			shape.tuple = append(shape.tuple, item)
		} else if shape.item.isUnknown() {
			break
		}
	}
	if s.declared && v.Len() == 0 {
		shape.item = unknown // other data would have some
	}
	return shape
}

func (s *surveyor) record(m value.Value, depth int) *Shape {
	r := &record{declared: s.declared}
	s.work += min(m.Len(), maxFields)
	for key, val := range s.heap.InTurn(m) {
		shape := s.shape(val, depth)
		switch {
		case key.IsName() && m.Len() <= maxFields:
			r.add(newField(key.Text(), key.Is(value.KindKeyword), shape))
		case r.rest == nil:
			r.rest = shape
		default:
			r.rest = s.join(r.rest, shape)
		}
	}
	return &Shape{kinds: isMap, record: r, declared: s.declared}
}

// fromType returns the shape of a type in a signature. Its maps are open, since a signature lets other keys pass.
func fromType(t *contract.Type) *Shape {
	kind, nullable, items, fields := t.Outline()
	s := unknown
	switch kind {
	case "boolean":
		s = declaredBoolean
	case "integer":
		s = declaredInteger
	case "number":
		s = declaredNumber
	case "string":
		s = declaredText
	case "keyword":
		s = declaredKeyword
	case "array":
		s = &Shape{kinds: isSeq, item: fromType(items), declared: true}
	case "object":
		r := &record{rest: unknown, declared: true}
		for _, f := range fields[:min(len(fields), maxFields)] {
			r.fields = append(r.fields, field{id: value.Underscored(f.Name), name: f.Name, shape: fromType(f.Type), optional: !f.Required, loose: true})
		}
		s = &Shape{kinds: isMap, record: r, declared: true}
	}
	if nullable {
		return s.orNil()
	}
	return s
}

// envelope returns what a manifest's tool answers, whether it gives a value or fails.
func envelope(v *Shape) *Shape {
	r := &record{declared: true, envelope: true, fields: []field{
		newField("status", true, &Shape{kinds: isKeyword, declared: true, texts: []string{"ok", "error"}}),
		newField("value", true, v),
		newField("kind", true, declaredKeyword),
		newField("reason", true, declaredKeyword),
		newField("retryable?", true, declaredBoolean),
		newField("details", true, unknown),
		newField("mutation_state", true, declaredKeyword),
	}}
	for i := 1; i < len(r.fields); i++ {
		r.fields[i].optional = true
	}
	return r.shape()
}
