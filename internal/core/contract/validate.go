package contract

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/regex"
	"github.com/ptc/ptc/internal/core/value"
)

// Check returns up to limit ways in which v, a value read from JSON, breaks s.
// If the meter trips, the answer means nothing.
func (s *Schema) Check(h *value.Heap, v value.Value, limit int) []Violation {
	c := checker{h: h, limit: limit}
	c.check(s.root, v)
	return c.found
}

// CheckJSON reads json and checks it. It returns the value too, which is not
// billed, since whatever limits the text bounds it.
func (s *Schema) CheckJSON(h *value.Heap, json []byte, limit int) (value.Value, []Violation, error) {
	defer h.Unmetered()()
	v, err := codec.ParseJSON(h, string(json), codec.ParseOptions{})
	if err != nil {
		return value.Nil, nil, err
	}
	broken := s.Check(h, v, limit)
	return v, broken, h.Err()
}

type checker struct {
	h       *value.Heap
	limit   int
	path    Path
	found   []Violation
	depth   int // of schemas, some of which judge the same value
	matcher regex.Matcher
}

func (c *checker) done() bool { return len(c.found) >= c.limit || c.h.Err() != nil }

func (c *checker) report(v Violation) {
	if !c.done() {
		v.Path = slices.Clone(c.path)
		c.found = append(c.found, v)
	}
}

func (c *checker) inside(s Segment, t *Type, v value.Value) {
	c.path = append(c.path, s)
	c.check(t, v)
	c.path = c.path[:len(c.path)-1]
}

func (c *checker) check(t *Type, v value.Value) {
	c.depth++
	defer func() { c.depth-- }()
	if c.h.Descend(c.depth) != nil || t.nullable && v.IsNil() {
		return
	}
	if !t.holds(v) {
		c.wrongType(t.kinds(), v)
		return
	}
	if t.constant != nil && !contains(c.h, t.constant, v) {
		c.report(Violation{Keyword: "const", Problem: "must be " + listed(t.constant)})
	}
	if t.enum != nil && !contains(c.h, t.enum, v) {
		c.report(Violation{Keyword: "enum", Problem: "must be one of " + listed(t.enum)})
	}
	if t.format == "sha256" && v.IsName() && !canon.IsDigest(v.Text()) {
		c.report(Violation{Keyword: "format", Problem: "must be sha256: and 64 lower-case hex digits"})
	}
	c.checkBounds(t, v)
	if v.Is(value.KindMap) && t.allows(object) {
		c.checkObject(t, v)
	}
	first := 0
	if t.rules != nil {
		c.checkRules(t, v)
		first = len(t.rules.prefix)
	}
	for i := first; t.items != nil && v.Is(value.KindVector) && i < v.Len() && !c.done(); i++ {
		c.inside(Segment{Index: i}, t.items, v.At(i))
	}
}

func (c *checker) checkBounds(t *Type, v value.Value) {
	for i, bound := range &t.bounds {
		if bound.IsNil() || !bounds[i].of.holds(v) {
			continue
		}
		size := v
		if !v.IsNumber() {
			size = value.Int(int64(c.h.Count(v)))
		}
		if order, _ := c.h.CompareNumbers(size, bound); i%2 == 0 && order < 0 || i%2 == 1 && order > 0 {
			c.breaks(bounds[i].keyword, bound)
		}
	}
}

func (c *checker) checkObject(t *Type, m value.Value) {
	var missing []string
	undeclared := m.Len()
	for _, f := range t.fields {
		if _, ok := c.h.Lookup(m, value.FrozenString(f.Name)); ok {
			undeclared--
		} else if f.Required {
			missing = append(missing, f.Name)
		}
	}
	c.h.Tick(len(t.fields))
	if s := t.rules; s != nil {
		c.h.Tick(len(s.needs))
		for _, name := range s.needs {
			if _, ok := c.h.Lookup(m, value.FrozenString(name)); !ok {
				missing = append(missing, name)
			}
		}
		if s.patterned != nil {
			undeclared = 0 // checkEntries judges them
		}
	}
	if missing != nil || t.closed && undeclared > 0 {
		c.reportKeys(t, m, missing, undeclared)
	}
	for _, f := range t.fields {
		if v, ok := c.h.Lookup(m, value.FrozenString(f.Name)); ok && !c.done() {
			c.inside(Segment{f.Name, -1}, f.Type, v)
		}
	}
}

func (c *checker) reportKeys(t *Type, m value.Value, missing []string, undeclared int) {
	keys := &Keys{Missing: missing}
	if t.closed {
		keys.Allowed, keys.Undeclared = make([]string, len(t.fields)), undeclared
		for i, f := range t.fields {
			keys.Allowed[i] = f.Name
		}
	}
	first := keys
	if missing != nil {
		problem := "lacks " + strings.Join(missing, ", ")
		if _, ok := c.h.Lookup(m, c.h.NewString(strings.ReplaceAll(missing[0], "_", "-"))); ok {
			problem += " (write its key with _, and not -)"
		}
		c.report(Violation{Keyword: "required", Problem: problem, Keys: keys})
		first = nil
	}
	if keys.Undeclared > 0 {
		allowed := "it allows only " + strings.Join(keys.Allowed, ", ")
		if len(keys.Allowed) == 0 {
			allowed = `it allows none without "additionalProperties": true`
		}
		c.report(Violation{Keyword: "additionalProperties", Problem: "has a key that the schema does not declare; " + allowed, Keys: first})
	}
}

// listed shows the first few of a schema's own values.
func listed(values []value.Value) string {
	const shown = 12
	var texts []string
	for _, v := range values[:min(len(values), shown)] {
		texts = append(texts, v.Brief())
	}
	if len(values) > shown {
		texts = append(texts, "…")
	}
	return strings.Join(texts, ", ")
}

// JSONKind names the JSON type of v, or else its type in the language.
func JSONKind(v value.Value) string {
	for _, k := range [...]kind{null, boolean, integer, number, text, array, object} {
		if k.holds(v) {
			return string(k)
		}
	}
	return v.TypeName()
}
