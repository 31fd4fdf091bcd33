package contract

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/value"
)

// AnyKey stands in a Path for a key that the schema does not declare, and so may not be shown.
var AnyKey = Segment{"*", -1}

// fits reports whether v breaks nothing in t, and reports no violation.
func (c *checker) fits(t *Type, v value.Value) bool {
	found, limit := c.found, c.limit
	c.found, c.limit = nil, 1
	c.check(t, v)
	fits := c.found == nil
	c.found, c.limit = found, limit
	return fits
}

func (c *checker) breaks(keyword string, bound value.Value) {
	c.report(Violation{Keyword: keyword, Bound: bound, Problem: fmt.Sprintf("breaks its %s of %s", keyword, bound.Brief())})
}

func (c *checker) checkRules(t *Type, v value.Value) {
	s := t.rules
	if s.never || s.not != nil && c.fits(s.not, v) {
		c.report(Violation{Keyword: "not", Problem: "is something that the schema rules out"})
	}
	switch {
	case v.IsNumber():
		c.checkNumber(s, v)
	case v.IsName():
		if s.pattern != nil && !c.matches(s.pattern, v) {
			c.report(Violation{Keyword: "pattern", Problem: "must match " + value.Clip(s.pattern.written, 256)})
		}
	case v.Is(value.KindVector):
		c.checkItems(s, v)
	case v.Is(value.KindMap):
		c.checkEntries(t, v)
	}
	for i := 0; i < len(s.all) && !c.done(); i++ {
		c.check(s.all[i], v)
	}
	for i := 0; i < len(s.unions) && !c.done(); i++ {
		c.checkUnion(s.unions[i], v)
	}
}

func (c *checker) matches(p *pattern, s value.Value) bool {
	defer c.h.Metered()()                                      // the text does not bound what a search keeps
	found, _ := c.matcher.Find(&c.h.Meter, p.Regexp, s.Text()) // its error is the meter's
	return found != nil
}

// order compares n with a bound, and gives absent if there is none.
func (c *checker) order(n, bound value.Value, absent int) int {
	if bound.IsNil() {
		return absent
	}
	order, _ := c.h.CompareNumbers(n, bound)
	return order
}

func (c *checker) checkNumber(s *rules, n value.Value) {
	if c.order(n, s.above, 1) <= 0 {
		c.breaks("exclusiveMinimum", s.above)
	}
	if c.order(n, s.below, -1) >= 0 {
		c.breaks("exclusiveMaximum", s.below)
	}
	if !s.multipleOf.IsNil() && !c.divides(s.multipleOf, n) {
		c.breaks("multipleOf", s.multipleOf)
	}
}

// divides goes by the digits, so that 0.07 is a multiple of 0.01.
func (c *checker) divides(unit, n value.Value) bool {
	if unit.IsInt() && n.IsInt() {
		return n.Int()%unit.Int() == 0
	}
	a, b := literal(n), literal(unit)
	if words := (len(a) + len(b)) / 16; c.h.Step(64+words*words) != nil {
		return false
	}
	x, okX := new(big.Rat).SetString(string(a))
	y, okY := new(big.Rat).SetString(string(b))
	return okX && okY && x.Quo(x, y).IsInt()
}

func (c *checker) checkItems(s *rules, v value.Value) {
	for i := 0; i < min(len(s.prefix), v.Len()) && !c.done(); i++ {
		c.inside(Segment{Index: i}, s.prefix[i], v.At(i))
	}
	if !s.unique {
		return
	}
	seen := map[[sha256.Size]byte]bool{}
	for i := 0; i < v.Len() && !c.done(); i++ {
		sum := sha256.Sum256(c.identity(nil, v.At(i), c.depth))
		if seen[sum] {
			c.report(Violation{Keyword: "uniqueItems", Problem: "has an item twice"})
			return
		}
		seen[sum] = true
	}
}

// identity appends a text that only values which are equal as JSON share: 1 and 1.0, or objects in any order.
func (c *checker) identity(b []byte, v value.Value, depth int) []byte {
	switch {
	case c.h.Descend(depth) != nil:
	case v.Is(value.KindVector):
		b = append(b, '[')
		for i := range v.Len() {
			b = c.identity(b, v.At(i), depth+1)
		}
	case v.Is(value.KindMap):
		b = append(b, '{')
		keys, vals := c.h.Sorted(v)
		for i := range keys {
			b = c.identity(c.identity(b, keys[i], depth+1), vals[i], depth+1)
		}
	case v.IsFloat() && isWhole(v):
		b = strconv.AppendFloat(b, v.Float()+0, 'f', 0, 64) // -0.0 + 0 is 0.0
	default:
		b, _ = codec.AppendCanonical(c.h, b, v, codec.Reply, math.MaxInt32) // its error is the meter's
	}
	return append(b, ';')
}

func (c *checker) checkEntries(t *Type, m value.Value) {
	s, size := t.rules, value.Int(int64(m.Len()))
	if c.order(size, s.leastKeys, 0) < 0 {
		c.breaks("minProperties", s.leastKeys)
	}
	if c.order(size, s.mostKeys, 0) > 0 {
		c.breaks("maxProperties", s.mostKeys)
	}
	if s.names == nil && s.others == nil && s.patterned == nil {
		return
	}
	keys, vals := c.h.Entries(m)
	for i := 0; i < len(keys) && c.h.Step(1) == nil && !c.done(); i++ {
		if s.names != nil && !c.fits(s.names, keys[i]) {
			c.report(Violation{Keyword: "propertyNames", Problem: "has a key that its propertyNames does not allow"})
		}
		step, covered := AnyKey, false
		if f := t.field(keys[i].Text()); f != nil {
			step, covered = Segment{f.Name, -1}, true
		}
		for _, p := range s.patterned {
			if c.matches(p.pattern, keys[i]) {
				covered = true
				c.inside(step, p.Type, vals[i])
			}
		}
		if !covered && s.others != nil {
			c.inside(step, s.others, vals[i])
		} else if !covered && t.closed {
			c.report(Violation{Keyword: "additionalProperties", Problem: "has a key that the schema does not declare, and that fits none of its patterns"})
		}
	}
}

// checkUnion first sets aside the branches that v was plainly not meant for. That keeps a recursive
// union linear, and where one branch is left, its own violations are the ones to report.
func (c *checker) checkUnion(u *union, v value.Value) {
	if u.tag != "" && v.Is(value.KindMap) {
		c.checkTagged(u, v)
		return
	}
	var likely []*Type
	var kinds []kind
	for _, branch := range u.branches {
		if t := branch.meant(); !t.holds(v) {
			kinds = append(kinds, t.kinds()...)
		} else if kinds = append(kinds, anyKind); c.tagsAgree(t, v) {
			likely = append(likely, branch)
		}
	}
	c.h.Tick(len(u.branches))
	if len(likely) == 1 {
		c.check(likely[0], v)
		return
	}
	fitting := 0
	for i := 0; i < len(likely) && (fitting == 0 || fitting == 1 && u.keyword == "oneOf"); i++ {
		if c.fits(likely[i], v) {
			fitting++
		}
	}
	switch {
	case !slices.Contains(kinds, anyKind):
		c.wrongType(kinds, v)
	case fitting == 0:
		c.report(Violation{Keyword: u.keyword, Problem: fmt.Sprintf("fits none of the %d schemas of its %s", len(u.branches), u.keyword)})
	case fitting > 1:
		c.report(Violation{Keyword: u.keyword, Problem: "fits more than one schema of its oneOf"})
	}
}

// tagsAgree reports whether v has no property that breaks a const or an enum of t.
func (c *checker) tagsAgree(t *Type, v value.Value) bool {
	c.h.Tick(len(t.fields))
	return !v.Is(value.KindMap) || !slices.ContainsFunc(t.fields, func(f Field) bool {
		allowed := f.Type.meant().constant
		if allowed == nil {
			allowed = f.Type.meant().enum
		}
		given, present := c.h.Lookup(v, value.FrozenString(f.Name))
		return present && allowed != nil && !contains(c.h, allowed, given)
	})
}

func (c *checker) checkTagged(u *union, m value.Value) {
	var tags []value.Value
	tag, present := c.h.Lookup(m, value.FrozenString(u.tag))
	for _, branch := range u.branches {
		own := branch.meant().field(u.tag).Type.constant[0]
		if c.h.Equal(own, tag) {
			c.check(branch, m)
			return
		}
		tags = append(tags, own)
	}
	if !present {
		c.report(Violation{Keyword: "required", Problem: "lacks " + u.tag, Keys: &Keys{Missing: []string{u.tag}}})
		return
	}
	c.path = append(c.path, Segment{u.tag, -1})
	c.report(Violation{Keyword: "const", Problem: "must be one of " + listed(tags)})
	c.path = c.path[:len(c.path)-1]
}

func (t *Type) kinds() []kind {
	if t.rules != nil && t.rules.kinds != nil {
		return t.rules.kinds
	}
	return []kind{t.kind}
}

// holds reports whether v, a value from JSON, is of one of t's types.
func (t *Type) holds(v value.Value) bool {
	is := func(k kind) bool { return k.holds(v) || k == integer && v.IsFloat() && isWhole(v) }
	return is(t.kind) && (t.rules == nil || t.rules.kinds == nil || slices.ContainsFunc(t.rules.kinds, is))
}

func (c *checker) wrongType(kinds []kind, v value.Value) {
	var names []string
	for _, k := range kinds {
		if !slices.Contains(names, string(k)) {
			names = append(names, string(k))
		}
	}
	c.report(Violation{Keyword: "type", Problem: fmt.Sprintf("must be of type %s, got %s", strings.Join(names, " or "), JSONKind(v))})
}
