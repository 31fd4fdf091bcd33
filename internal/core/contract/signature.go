package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// A Signature is the types of a function's parameters and result.
type Signature struct {
	Params  []Field
	Returns *Type
}

// maxTypeDepth bounds the nesting of a signature, and so the recursion of its checks.
const maxTypeDepth = 64

var primitives = map[string]kind{
	"string": text, "int": integer, "float": number, "bool": boolean, "boolean": boolean,
	"keyword": keyword, "map": object, "any": anyKind, "datetime": datetime,
}

// ParseSignature reads "(name type, …) -> type". A bare type means no parameters.
func ParseSignature(source string) (*Signature, error) {
	p, s := parser{source: source}, new(Signature)
	if p.take("(") {
		s.Params = p.fields(")", 0)
		if !p.take("->") {
			p.expected("-> and the type of the result")
		}
	}
	s.Returns = p.typ(0)
	return s, p.end()
}

// ParseType reads one type.
func ParseType(source string) (*Type, error) {
	p := parser{source: source}
	t := p.typ(0)
	return t, p.end()
}

// A parser keeps its first error, after which it takes nothing more.
type parser struct {
	source string
	at     int
	err    error
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) expected(what string) {
	if rest := p.rest(); rest != "" {
		p.fail("expected %s at %q", what, value.Clip(rest, 24))
	}
	p.fail("expected %s at the end", what)
}

// rest skips white space, and returns what follows it.
func (p *parser) rest() string {
	rest := strings.TrimLeft(p.source[p.at:], " \t\r\n")
	p.at = len(p.source) - len(rest)
	return rest
}

func (p *parser) take(token string) bool {
	if p.err != nil || !strings.HasPrefix(p.rest(), token) {
		return false
	}
	p.at += len(token)
	return true
}

func (p *parser) end() error {
	if p.rest() != "" {
		p.expected("nothing more")
	}
	return p.err
}

func (p *parser) name() string {
	start := p.at
	for ; p.at < len(p.source); p.at++ {
		c := p.source[p.at]
		letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'
		if !letter && (p.at == start || c != '-' && (c < '0' || c > '9')) {
			break
		}
	}
	return p.source[start:p.at]
}

func (p *parser) fields(closing string, depth int) []Field {
	var fields []Field
	seen := map[string]bool{}
	for !p.take(closing) && p.err == nil {
		if len(fields) > 0 && !p.take(",") {
			p.expected("a comma or " + closing)
		}
		p.rest()
		name := p.name()
		if name == "" {
			p.expected("a name")
		}
		if seen[value.Underscored(name)] {
			p.fail("%s is named twice; - and _ count as one", name)
		}
		seen[value.Underscored(name)] = true
		t := p.typ(depth)
		fields = append(fields, Field{Name: name, Required: !t.nullable, Type: t})
	}
	return fields
}

func (p *parser) typ(depth int) *Type {
	p.rest()
	t, start := new(Type), p.at
	switch {
	case depth > maxTypeDepth:
		p.fail("types nest more than %d deep", maxTypeDepth)
	case p.take("["):
		t.kind, t.items = array, p.typ(depth+1)
		if !p.take("]") {
			p.expected("]")
		}
	case p.take("{"):
		t.kind, t.fields = object, p.fields("}", depth+1)
	case p.take(":"):
		name := p.name()
		if t.kind = primitives[name]; t.kind == "" {
			p.fail("there is no type :%s; write :string, :int, :float, :bool, :keyword, :map, :any, :datetime, [type] or {name type}; a decimal is a :float, and a LocalDate an :any", name)
		}
		t.nullable = p.take("?")
	default:
		p.expected("a type")
	}
	t.written = strings.TrimSpace(p.source[start:p.at])
	return t
}

// CheckArguments checks one argument for each parameter. A violation's path
// starts with the parameter's name. If the meter trips, the answer means nothing.
func (s *Signature) CheckArguments(h *value.Heap, args []value.Value) *Violation {
	for i, param := range s.Params {
		if v := param.Type.Check(h, args[i]); v != nil {
			return v.under(Segment{param.Name, -1})
		}
	}
	return nil
}

// Check returns the first way in which v is not of t, a type from a signature.
// If the meter trips, the answer means nothing.
func (t *Type) Check(h *value.Heap, v value.Value) *Violation {
	if t.kind == array {
		v = h.Whole(v, 0)
	}
	switch {
	case h.Step(1) != nil, v.IsNil() && t.nullable:
		return nil
	case !t.kind.holds(v):
		return &Violation{Keyword: "type", Problem: fmt.Sprintf("must be %s, got %s", t.written, v.TypeName())}
	case t.kind == array:
		for i := 0; i < v.Len() && h.Err() == nil; i++ {
			if broken := t.items.Check(h, v.At(i)); broken != nil {
				return broken.under(Segment{Index: i})
			}
		}
	}
	for _, f := range t.fields {
		if broken := f.check(h, v); broken != nil {
			return broken.under(Segment{f.Name, -1})
		}
	}
	return nil
}

// check finds f in m under any spelling: as a keyword or a string, with - or _.
func (f *Field) check(h *value.Heap, m value.Value) *Violation {
	var found value.Value
	count := 0
	spellings := []string{f.Name, value.Underscored(f.Name), strings.ReplaceAll(f.Name, "_", "-")}
	for i, name := range spellings {
		if slices.Contains(spellings[:i], name) {
			continue
		}
		for _, key := range [...]value.Value{value.FrozenKeyword(name), value.FrozenString(name)} {
			if v, ok := h.Lookup(m, key); ok {
				found = v
				count++
			}
		}
	}
	switch {
	case count > 1:
		return &Violation{Keyword: "type", Problem: "is there under two spellings"}
	case count == 0 && f.Required:
		return &Violation{Keyword: "required", Problem: "is missing; it must be " + f.Type.written}
	}
	return f.Type.Check(h, found)
}

func (v *Violation) under(s Segment) *Violation {
	v.Path = slices.Insert(v.Path, 0, s)
	return v
}

// holds reports whether v is of kind k, without coercion.
func (k kind) holds(v value.Value) bool {
	switch k {
	case null:
		return v.IsNil()
	case boolean:
		return v.Is(value.KindBool)
	case integer:
		return v.IsInt() || v.Is(value.KindBigInt)
	case number:
		return v.IsNumber()
	case text:
		return v.Is(value.KindString)
	case keyword:
		return v.Is(value.KindKeyword)
	case datetime:
		return v.Object() != nil && (v.TypeName() == "java.time.Instant" || v.TypeName() == "java.util.Date")
	case array:
		return v.Is(value.KindVector)
	case object:
		return v.Is(value.KindMap)
	}
	return true
}

// A Breach is the cause of a fault.ContractError: a call that broke a signature.
type Breach struct {
	Ref   string
	Phase string // "input" or "output"
	*Violation
}
