package check

import (
	"context"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// RuleNames returns the names in the table of builtins.
func RuleNames() (names []string) {
	for _, r := range ruleList() {
		names = append(names, strings.Fields(r.names)...)
	}
	return names
}

// An Analysis is what the pass makes of a source.
type Analysis struct {
	Result       *Shape
	Findings     []*fault.Error
	Nodes, Steps int
}

// Analyze runs the pass with no limits. Its error is that of a source which does not compile.
func Analyze(text string, world World) (Analysis, error) {
	h, source := value.NewHeap(context.Background(), meter.Limits{}), &fault.Source{Text: text}
	forms, err := syntax.Read(h, source)
	if err != nil {
		return Analysis{}, err
	}
	var b ir.Builder
	b.Start(h)
	program := expand.Program(&b, expand.Input{Source: source, Forms: forms}, new(bytecode.Unit).Parts())
	if b.Err != nil {
		return Analysis{}, b.Err
	}
	c, before := newChecker(&b, Input{World: world, Source: source, Main: program.Main}), h.Steps()
	result := c.run()
	b.Settle()
	return Analysis{result, c.found(), b.Nodes, int(h.Steps() - before)}, nil
}

// Has reports whether v is one of the values of s.
func (s *Shape) Has(v value.Value) bool {
	h := value.ScratchHeap()
	switch {
	case s.isUnknown():
		return true
	case v.IsNil():
		return s.may(isNil)
	case v.Is(value.KindBool):
		return s.may(decided(v.Truthy()).kinds)
	case v.TypeName() == "java.time.Instant":
		return s.may(isInstant)
	case v.IsNumber():
		return s.may(isNumber) && (s.number.IsNil() || value.Identical(s.number, v))
	case v.IsName():
		return s.may(nameShape(v).kinds) && (s.texts == nil || slices.Contains(s.texts, v.Text()))
	case v.Is(value.KindMap):
		return s.may(isMap) && s.record.has(h, v)
	case v.IsCollection():
		items, _ := h.Items(v)
		for i, item := range items {
			if s.item == nil || !s.item.Has(item) || v.Is(value.KindVector) && s.tuple != nil && (len(s.tuple) != len(items) || !s.tuple[i].Has(item)) {
				return false
			}
		}
		return v.Is(value.KindSet) && s.may(isSet) || v.Is(value.KindVector) && s.may(isSeq) && (s.tuple == nil || len(items) > 0)
	}
	return s.may(isFunction) // which has left its run as a label
}

func (r *record) has(h *value.Heap, m value.Value) bool {
	present := make([]bool, len(r.fields))
	for key, val := range h.InTurn(m) {
		shape := r.rest
		if key.IsName() {
			if i := r.index(value.Underscored(key.Text())); i >= 0 && (r.fields[i].loose || r.fields[i].name == key.Text()) {
				shape, present[i] = r.fields[i].shape, true
			}
		}
		if shape != nil && shape == r.rest && r.keys != nil && !r.keys.Has(key) && (!key.IsName() || r.index(value.Underscored(key.Text())) < 0) {
			return false
		}
		if shape == nil || !shape.Has(val) {
			return false
		}
	}
	for i, f := range r.fields {
		if !present[i] && !f.optional {
			return false
		}
	}
	return true
}
