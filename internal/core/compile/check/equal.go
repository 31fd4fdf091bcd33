package check

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// equal returns the result of comparing a with b, and reports a comparison that is false by a slip.
func (c *checker) equal(n *ir.Node, a, b *Shape) *Shape {
	if c.mismatched(n, a, b) || c.mismatched(n, b, a) {
		return boolean
	}
	c.pass(n, "=")
	common := a.kinds & b.kinds
	if common&isName != 0 && a.texts != nil && b.texts != nil {
		c.pay(len(a.texts)*len(b.texts)/16, 0)
		if !slices.ContainsFunc(a.texts, func(t string) bool { return slices.Contains(b.texts, t) }) {
			common &^= isName
		}
	}
	_, aIsName := a.name()
	_, bIsName := b.name()
	switch {
	case a.isUnknown() || b.isUnknown():
	case common == 0:
		return no
	case aIsName && bIsName, a.kinds == b.kinds && (common == isNil || common == isTrue || common == isFalse):
		return yes
	}
	if order, ok := c.order(a, b); ok {
		return decided(order == 0)
	}
	return boolean
}

// order compares two shapes that are one number each.
func (c *checker) order(a, b *Shape) (order int, ok bool) {
	if a.kinds != isNumber || b.kinds != isNumber || a.number.IsNil() || b.number.IsNil() {
		return 0, false
	}
	return c.Heap.CompareNumbers(a.number, b.number)
}

// mismatched reports a name of the program's own that something declared can never equal.
func (c *checker) mismatched(n *ir.Node, declared, own *Shape) bool {
	if !declared.declared || own.declared || len(own.texts) == 0 || own.kinds != isKeyword && own.kinds != isString {
		return false
	}
	name := own.texts[0]
	var word func() *fault.Error
	switch kind := declared.kinds &^ isNil; {
	case kind == isString && own.kinds == isKeyword:
		word = func() *fault.Error {
			written := name
			if near := misspelt(name, declared.texts); near != "" {
				written = near
			}
			return fault.New(fault.NeverEqual, "the keyword :%s is compared with a string, and never equals one", clip(name)).
				WithHint("JSON has no keywords: write %s", quoted(written))
		}
	case kind == isInstant && own.kinds == isString:
		word = func() *fault.Error {
			return fault.New(fault.NeverEqual, "the string %s is compared with an instant, and never equals one", quoted(name)).
				WithHint("write (Instant/parse %s)", quoted(name))
		}
	case kind == isKeyword && own.kinds == isString:
		word = func() *fault.Error {
			return fault.New(fault.NeverEqual, "the string %s is compared with a keyword, and never equals one", quoted(name)).WithHint("write :%s", clip(name))
		}
	case kind != own.kinds || declared.texts == nil || len(own.texts) > 1 || slices.Contains(declared.texts, name):
		return false
	default:
		write := asKey
		c.pay(len(declared.texts), 0)
		if kind == isString {
			write = quoted
			if _, ok := isSlip(name, declared.texts); !ok {
				return false
			}
		}
		word = func() *fault.Error {
			return fault.New(fault.NeverEqual, "this value is never %s", write(name)).WithHint("%s", choices(name, declared.texts, "it may be", write))
		}
	}
	// A program that tries the right form as well is only being careful.
	if c.alsoTries(n, func(v value.Value) bool {
		if declared.may(own.kinds) {
			return v.Text() == misspelt(name, declared.texts)
		}
		return v.Text() == name && v.Is(value.KindString) == declared.may(isString)
	}) {
		return false
	}
	c.report(n, "=", pointless, word)
	return true
}

// memberOf returns the result of calling a set.
func (c *checker) memberOf(n *ir.Node, set, x *Shape) *Shape {
	switch {
	case x == murky:
		return murky
	case c.equal(n, set.item, x) == no:
		return null
	}
	return set.item.orNil()
}
