package check

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

func (c *checker) callTool(n *ir.Node, name string, args []*Shape) *Shape {
	var tool Tool
	known := false
	if c.Tool != nil {
		tool, known = c.Tool(name)
	}
	if !known {
		return unknown
	}
	fit := fitting{checker: c, node: n, reason: fault.InvalidToolArgs, callee: "tool/" + clip(name), tool: &tool}
	if given, ok := c.toolArguments(args); ok {
		c.pass(n, "arguments")
		fit.value("", given, orUnknown(tool.Input), 0)
	} else if name != "call" {
		c.report(n, "arguments", wrongKind, func() *fault.Error {
			return fault.New(fault.InvalidToolArgs, "%s takes one map, or keywords and values in turn", fit.callee).
				WithHint("write (%s {:key value})", fit.callee)
		})
	}
	c.pay(0, shapeSize)
	if tool.Enveloped {
		c.pay(0, 8*fieldSize)
		return envelope(orUnknown(tool.Output))
	}
	return orUnknown(tool.Output)
}

func (c *checker) callFunc(n *ir.Node, b *eval.Builtin, f Func, args []*Shape) *Shape {
	c.release(args, c.hasTry)
	fit := fitting{checker: c, node: n, reason: fault.TypeError, callee: b.Name, tool: &Tool{LooseKeys: true}}
	for i, arg := range args {
		fit.value(strconv.Itoa(i+1), arg, orUnknown(f.Params[min(i, len(f.Params)-1)]), 0)
	}
	if f.Result == nil || f.Result.may(isBoolean) { // it may be a test of an argument's kind
		return murky
	}
	return f.Result
}

// toolArguments returns the arguments of a call as one map, unless they cannot make one.
func (c *checker) toolArguments(args []*Shape) (*Shape, bool) {
	if len(args) == 1 {
		return args[0].with(args[0].kinds & isMap), args[0].may(isMap)
	}
	for i := 0; i < len(args); i += 2 {
		if !args[i].may(isKeyword) || i+1 == len(args) {
			return nil, false
		}
	}
	return c.pairs(args), true
}

// A fitting compares the arguments of one call with what the callee declares.
type fitting struct {
	*checker
	node   *ir.Node
	reason fault.Reason
	callee string
	hint   string
	tool   *Tool // nil for a signature, which takes values as they are and not as JSON
	parts  int
}

// The bounds of a fitting, since both shapes may contain themselves.
const (
	maxFitDepth = 6
	maxFitParts = 1000
)

func (f *fitting) fail(path string, b blame, hint func() string, format string, args ...any) {
	f.report(f.node, path, b, func() *fault.Error {
		e := fault.New(f.reason, "%s: %s", f.callee, fmt.Sprintf(format, args...))
		if e.Hint = f.hint; e.Hint == "" {
			e.Hint = hint()
		}
		return e
	})
}

// sent returns the kinds that a value may have when it arrives.
func (f *fitting) sent(s *Shape) kinds {
	k := s.kinds
	if f.tool != nil && s.may(isKeyword|isInstant) {
		k |= isString
	}
	if f.tool != nil && s.may(isSet) {
		k |= isSeq
	}
	return k
}

func (f *fitting) value(path string, got, want *Shape, depth int) {
	f.parts++
	f.pay(1, 0)
	fits := f.sent(got) & want.kinds
	switch name, isName := got.name(); {
	case got.kinds == 0 || got.isUnknown() || want.isUnknown() || want.converts || depth > maxFitDepth || f.parts > maxFitParts:
	case fits == 0 && got.may(isNil) && f.tool != nil && f.tool.LooseKeys && got.kinds == isNil:
	case fits == 0 && path != "":
		f.fail(path, wrongKind, func() string { return conversion(got, want) }, "the argument %s must be %v, but is %v", path, want, got)
		return
	case isName && want.texts != nil && !slices.Contains(want.texts, name):
		f.fail(path, wrongKind, func() string { return choices(name, want.texts, "it may be", quoted) }, "the argument %s cannot be %s", path, quoted(name))
		return
	case got.kinds == isNumber && want.whole && got.number.IsFloat() && got.number.Float() != math.Trunc(got.number.Float()):
		f.fail(path, wrongKind, func() string { return "round, floor and ceil give one" }, "the argument %s must be an integer", path)
		return
	case fits == isMap:
		f.fields(path, got.record, want.record, depth+1)
	case fits == isSeq && got.tuple != nil:
		for i, item := range got.tuple {
			f.value(fmt.Sprintf("%s[%d]", path, i), item, want.item, depth+1)
		}
	case fits == isSeq:
		f.value(path+"[]", got.item, want.item, depth+1)
	}
	f.pass(f.node, path)
}

func conversion(got, want *Shape) string {
	switch {
	case got.kinds == isNil:
		return strings.TrimSuffix("leave the key out, or give it a value; "+got.miss.String(), "; ")
	case want.may(isString) && got.may(isNumber):
		return "(str x) makes a string of a number"
	case want.may(isNumber) && got.may(isString):
		return "write the number without quotes, or read it with parse-long or parse-double"
	case want.may(isSeq):
		return "write [x] for a vector of one"
	case got.may(isMap) && got.record.envelope:
		return "this is a tool's answer, and what it gave is under :value"
	}
	return "pass " + want.without(isNil).String()
}

func (f *fitting) fields(path string, got, want *record, depth int) {
	f.pay(len(got.fields)*len(want.fields)/16, 0)
	inside := func(name string) string { return strings.TrimPrefix(path+"."+clip(name), ".") }
	given, meant := make([]bool, len(want.fields)), map[string]bool{}
	for _, g := range got.fields {
		i := f.property(&g, want)
		switch {
		case i >= 0:
			given[i] = true
			if !g.optional {
				f.value(inside(want.fields[i].name), g.shape, want.fields[i].shape, depth)
			}
		case g.optional && got.declared: // the data may never have it
		case want.rest == nil:
			meant[nearest(g.name, want.names())] = true
			f.fail(inside(g.name), wrongForm, func() string { return choices(g.name, want.names(), "it takes", asKey) }, "there is no argument %s", inside(g.name))
		case !g.optional:
			f.value(inside(g.name), g.shape, want.rest, depth)
		}
	}
	for i, w := range want.fields {
		if given[i] || w.optional || got.rest != nil || meant[w.name] { // one slip is one finding
			f.pass(f.node, "no "+inside(w.name))
			continue
		}
		f.fail("no "+inside(w.name), wrongForm, func() string { return missingHint(&w, got, want) }, "the argument %s is missing", inside(w.name))
	}
}

func missingHint(w *field, got, want *record) string {
	if near := nearest(w.name, got.names()); near != "" && want.index(value.Underscored(near)) < 0 {
		return "did you mean " + asKey(w.name) + " for " + asKey(near) + "?"
	}
	return "add " + asKey(w.name) + ", " + w.shape.String() + "; " + listed("it takes", want.names(), asKey)
}

// property returns the index of the field that a key stands for when it arrives, or -1.
func (f *fitting) property(key *field, want *record) int {
	i := want.index(key.id)
	switch {
	case i >= 0 && (f.tool == nil || f.tool.Respelled || key.keyword || key.loose || want.fields[i].loose || want.fields[i].name == key.name):
		return i
	case f.tool != nil && (f.tool.LooseKeys || f.tool.LooseKeywords && (key.keyword || key.loose)):
		f.pay(len(want.fields), 0)
		name := value.Folded(key.name)
		return slices.IndexFunc(want.fields, func(w field) bool { return value.Folded(w.name) == name })
	}
	return -1
}
