package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A function is one that the checker knows: of the program, a builtin, a tool, a component's, or one made of others.
type function struct {
	code  *ir.Function
	frame *frame // that it was made in
	made  mode   // likewise
	calls []outcome

	builtin *eval.Builtin
	tool    string

	member *eval.Definition
	params []field // by its signature, if that is enforced
	result *Shape  // likewise

	derived func(n *ir.Node, args []*Shape) *Shape
	// stage is of a transducer, whose shape is otherwise unknown. It gives what comes of a collection.
	stage func(coll *Shape) *Shape
}

// An outcome is a call that need not be followed again.
type outcome struct {
	args   []*Shape
	mode   mode
	result *Shape
}

// maxOutcomes is how many calls of a function are remembered. After half as many, constants are no longer told apart.
const maxOutcomes = 12

// maxRecursion is how many calls of a function may be under way with the shapes that they were given.
const maxRecursion = 2

func functionShape(f function) *Shape { return &Shape{kinds: isFunction, fn: &f} }

func (c *checker) closure(code *ir.Function) *Shape {
	c.pay(0, 2*shapeSize)
	s := functionShape(function{code: code, frame: c.frame, made: c.mode})
	if !c.quiet {
		c.closures = append(c.closures, s.fn)
	}
	return s
}

// apply returns the result of a call, which n makes itself or has a builtin make.
func (c *checker) apply(n *ir.Node, callee *Shape, args ...*Shape) *Shape {
	c.pay(1, 0)
	if callee.kinds == 0 || slices.Contains(args, never) {
		if callee.fn != nil && callee.fn.code != nil {
			c.called[callee.fn.code] = true // it is dead code
		}
		return never
	}
	if !callee.may(isCallable) && n.Kind == ir.Call {
		c.report(n, "callee", wrongKind, func() *fault.Error {
			return fault.New(fault.NotCallable, "only a function, keyword or collection can be called, but this is %v", callee).
				WithHint("parentheses always call their first item; or does a local hide a function?")
		})
		return unknown
	}
	c.pass(n, "callee")
	if callee.fn == nil && (callee.kinds != isKeyword || len(args) == 1 || len(args) == 2) {
		c.pass(n, "arity")
	}
	switch f, isRead := callee.fn, len(args) == 1 || len(args) == 2; {
	case callee.kinds == isKeyword && isRead:
		return c.get(n, args[0], callee, args[1:]...)
	case callee.kinds == isKeyword:
		c.report(n, "arity", wrongForm, func() *fault.Error {
			return fault.New(fault.ArityError, "a keyword cannot be called with %s", eval.Plural(len(args), "argument")).WithHint("write (:key m) or (:key m default)")
		})
		return unknown
	case callee.kinds == isMap && isRead:
		return c.get(n, callee, args[0], args[1:]...)
	case callee.kinds == isSet && len(args) == 1:
		return c.memberOf(n, callee, args[0])
	case !callee.isOrNil(isFunction) || f == nil:
		c.release(args, true)
		return murky
	case f.code != nil:
		return c.call(n, f, args)
	case f.builtin != nil:
		return c.builtin(n, f.builtin, args)
	case f.member != nil:
		return c.callMember(n, f, args)
	case f.derived != nil && c.nesting < maxNesting && !c.isSpent():
		c.nesting++
		defer func() { c.nesting-- }()
		return f.derived(n, args)
	case f.derived != nil:
		return murky
	}
	return c.callTool(n, callee.fn.tool, args)
}

// release checks the functions among args, which go where the checker cannot follow: perhaps into a try.
func (c *checker) release(args []*Shape, mayCatch bool) {
	before := c.mode
	for _, arg := range args {
		if arg.may(isFunction) && arg.fn != nil && arg.fn.code != nil {
			c.quiet = c.quiet || mayCatch
			c.callBlindly(arg.fn)
		}
	}
	c.mode = before
}

// callBlindly checks each arity of f with arguments of which nothing is known.
func (c *checker) callBlindly(f *function) {
	for i := range f.code.Arities {
		a := &f.code.Arities[i]
		c.enter(f, a, slices.Repeat([]*Shape{unknown}, len(a.Params)))
	}
}

func (c *checker) call(n *ir.Node, f *function, args []*Shape) *Shape {
	c.pay(len(f.code.Arities)/4, 0)
	a := f.code.ArityFor(len(args))
	for i := 0; a == nil && i < len(f.code.Arities); i++ {
		if rest := &f.code.Arities[i]; rest.Rest && len(args) >= len(rest.Params)-1 {
			fixed, more := len(rest.Params)-1, null
			if len(args) > fixed {
				more = c.tuple(args[fixed:]...)
			}
			a, args = rest, append(args[:fixed:fixed], more)
		}
	}
	if a == nil {
		c.report(n, "arity", wrongForm, func() *fault.Error { return arityMismatch(f.code, len(args)) })
		return unknown
	}
	c.pass(n, "arity")
	switch under := c.active[f.code]; {
	case slices.ContainsFunc(under, func(outer []*Shape) bool { return slices.EqualFunc(outer, args, (*Shape).isLike) }):
		return murky
	case len(under) >= maxRecursion: // it goes on, with who knows what in the end
		c.release(args, c.hasTry)
		c.enter(f, a, slices.Repeat([]*Shape{unknown}, len(args)))
		return murky
	}
	if len(f.calls) >= maxOutcomes/2 {
		args = slices.Clone(args)
		for i, arg := range args {
			if arg.kinds == isNumber {
				args[i] = number
			} else if arg.kinds == isString && !arg.declared {
				args[i] = text
			}
		}
	}
	return c.enter(f, a, args)
}

// enter returns the result of one arity, given a shape for each parameter.
func (c *checker) enter(f *function, a *ir.Arity, args []*Shape) *Shape {
	before, caller, choice := c.mode, c.frame, c.choice
	now := mode{quiet: c.quiet || f.made.quiet, wary: c.wary || f.made.wary, guarded: c.guarded}
	c.pay(1+len(f.calls)*len(args)/8, 0)
	for _, o := range f.calls {
		if (o.mode == now || o.mode == mode{}) && slices.EqualFunc(o.args, args, (*Shape).isLike) && len(f.code.Arities) == 1 {
			return o.result
		}
	}
	// Each function is visited once whatever that costs, which is linear.
	isSpent := c.isSpent() && c.called[f.code]
	if isSpent || c.nesting > maxNesting {
		c.skimped = true
		return murky
	} else if len(c.active[f.code]) > maxRecursion {
		return murky
	}
	c.pay(len(args), 2*shapeSize)
	c.mode, c.frame, c.choice, c.called[f.code] = now, &frame{parent: f.frame}, nil, true
	c.active[f.code] = append(c.active[f.code], args)
	if a.IsNamed {
		c.bind(a.Self, &Shape{kinds: isFunction, fn: f})
	}
	for i, param := range a.Params {
		c.bind(param, args[i])
	}
	result := c.visit(a.Body)
	c.active[f.code] = c.active[f.code][:len(c.active[f.code])-1]
	before.wary = before.wary || c.wary && !now.wary // it may have left the program, for a value's kind
	c.mode, c.frame, c.choice = before, caller, choice
	if len(f.calls) < maxOutcomes {
		f.calls = append(f.calls, outcome{args, now, result})
	}
	return result
}

func arityMismatch(code *ir.Function, n int) *fault.Error {
	var counts []string
	for _, a := range code.Arities[:min(len(code.Arities), 8)] {
		if a.Rest {
			counts = append(counts, strconv.Itoa(len(a.Params)-1)+" or more")
		} else {
			counts = append(counts, strconv.Itoa(len(a.Params)))
		}
	}
	name := code.Name
	if name == "fn" {
		name = code.Text
	}
	e := fault.New(fault.ArityMismatch, "%s is called with %s, but takes %s", clip(name), eval.Plural(n, "argument"), strings.Join(counts, " or "))
	if params := strings.TrimPrefix(code.Text, "#fn"); params != "[...]" {
		return e.WithHint("its parameters are %s", clip(params))
	}
	return e.WithHint("pass %s", strings.Join(counts, " or "))
}

// member returns the shape of a component's definition. Only under its exported name is its signature enforced.
func (c *checker) member(d *eval.Definition, isExported bool) *Shape {
	if !d.Constant && !isExported {
		return functionShape(function{member: d})
	}
	s := c.members[d]
	if s != nil {
		return s
	}
	c.pay(1+len(d.Signature)/8, 2*shapeSize+16*len(d.Signature))
	if d.Constant {
		s = unknown
		if d.Value.IsCollection() || d.Value.IsName() || d.Value.IsNumber() {
			s = c.constant(d.Value)
		}
	} else {
		s = functionShape(function{member: d})
		s.fn.params, s.fn.result = signatureOf(d)
	}
	c.members[d] = s
	return s
}

func signatureOf(d *eval.Definition) (params []field, result *Shape) {
	signature, err := contract.ParseSignature(d.Signature)
	if err != nil || d.Constant || d.Private {
		return nil, nil
	}
	for _, p := range signature.Params {
		params = append(params, field{name: p.Name, shape: fromType(p.Type)})
	}
	return params, fromType(signature.Returns)
}

func (c *checker) callMember(n *ir.Node, f *function, args []*Shape) *Shape {
	d := f.member
	if d.Accepts != nil && !d.Accepts(len(args)) {
		c.report(n, "arity", wrongForm, func() *fault.Error {
			return fault.New(fault.ArityMismatch, "%s cannot take %s", d.Ref(), eval.Plural(len(args), "argument")).
				WithHint("its parameters are [%s]", strings.Join(d.Params, "] or ["))
		})
		return unknown
	}
	c.pass(n, "arity")
	if slices.ContainsFunc(args, func(arg *Shape) bool { return arg.fn != nil }) {
		c.release(args, c.mayCatch(d, map[*eval.Definition]bool{}))
	}
	for i := 0; len(args) == len(f.params) && i < len(args); i++ {
		fit := fitting{checker: c, node: n, reason: fault.ContractError, callee: d.Ref(), hint: "its signature is " + d.Signature}
		fit.value(f.params[i].name, args[i], f.params[i].shape, 0)
	}
	switch {
	case d.Ref() == "cap/unwrap!" && len(args) == 1 && args[0].kinds == isMap && args[0].record.envelope:
		return args[0].record.fields[1].shape // the shipped library's way to a tool's value
	case strings.HasSuffix(d.Name, "?"):
		return murky
	}
	return orUnknown(f.result)
}

// mayCatch reports whether d, or something that it uses, may have a try.
func (c *checker) mayCatch(d *eval.Definition, seen map[*eval.Definition]bool) bool {
	if seen[d] {
		return false
	}
	seen[d] = true
	c.pay(1+len(d.Source)/64, 0)
	return strings.Contains(d.Source, "(try") || slices.ContainsFunc(d.Uses, func(used *eval.Definition) bool { return c.mayCatch(used, seen) })
}

// enterMember checks the function that a component defines, with the shapes that it is promised.
func (c *checker) enterMember(n *ir.Node, s *Shape) {
	if s.fn == nil || s.fn.code == nil {
		return
	}
	params, _ := signatureOf(c.Member)
	args := make([]*Shape, len(params))
	for i := range params {
		args[i] = params[i].shape
	}
	if c.Argument != nil {
		args = []*Shape{c.Argument}
	}
	if len(args) > 0 && len(s.fn.code.Arities) == 1 && s.fn.code.ArityFor(len(args)) != nil {
		c.call(n, s.fn, args)
	}
}

func clip(name string) string { return value.Clip(name, 80) }
