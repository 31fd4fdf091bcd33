package stdlib

import (
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var textReplacing = []eval.Builtin{{
	Name: "replace", Args: "[substitutes coll] [s match replacement]", Fn: replaceItemsOrText,
	Doc:      "Replaces each item of coll that is a key of substitutes by its value; with three arguments it is str/replace.",
	Examples: examples{{Source: `(replace {0 :none} [0 1])`, Want: `[:none 1]`}, {Source: `(replace "a-b" "-" "_")`, Want: `"a_b"`}},
	Traits:   callsThird,
}, {
	Name: "str/replace", Args: "[s match replacement]", Fn: strReplace,
	Doc: "Replaces each match of a string by a string, or of a regex by a string in which $1 is a group, or by what a function makes of the match.",
	Examples: examples{
		{Source: `(str/replace "2024-05" #"(\d+)-(\d+)" "$2/$1")`, Want: `"05/2024"`},
		{Source: `(str/replace "a b" #"\w" str/upper-case)`, Want: `"A B"`},
	},
	Traits: callsThird,
}, {
	Name: "str/replace-first", Args: "[s match replacement]", Fn: strReplaceFirst,
	Doc:      "Is str/replace for the first match alone.",
	Examples: examples{{Source: `(str/replace-first "a-b-c" "-" "_")`, Want: `"a_b-c"`}},
	Traits:   callsThird,
}, {
	Name: "str/re-quote-replacement", Args: "[s]", Fn: strQuoteReplacement,
	Doc:      "Escapes s, so that it stands for itself as the replacement of a regex.",
	Examples: examples{{Source: `(str/replace "5 USD" #"USD" (str/re-quote-replacement "$"))`, Want: `"5 $"`}},
}, {
	Name: "str/escape", Args: "[s substitutes]", Fn: strEscape,
	Doc:      "Replaces each character of s for which the map or function substitutes has a value by that value's text.",
	Examples: examples{{Source: `(str/escape "a<b" {\< "&lt;"})`, Want: `"a&lt;b"`}},
	Traits:   callsSecond,
}}

func replaceItemsOrText(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 3 {
		return strReplace(t, a)
	}
	substitutes := a[0]
	if !substitutes.IsCollection() && !substitutes.IsNil() {
		e := a.Want(0, "a map or a vector")
		if substitutes.Is(value.KindString) {
			e.Hint = "to replace text, write (replace s match replacement)"
		}
		return value.Nil, e
	}
	coll, err := a.Seq(1)
	if err != nil {
		return value.Nil, err
	}
	out, err := t.NewBuilder(t.Count(coll))
	if err != nil {
		return value.Nil, err
	}
	for x := range t.All(coll) {
		if substitute, ok := t.Get(substitutes, x); ok {
			x = substitute
		}
		out.Add(x)
	}
	return out.Done()
}

func strReplace(t *eval.Thread, a eval.Args) (value.Value, error) { return replaceText(t, a, false) }
func strReplaceFirst(t *eval.Thread, a eval.Args) (value.Value, error) {
	return replaceText(t, a, true)
}

// A textReplacer writes a text with its matches replaced, or only measures it.
type textReplacer struct {
	textSearch
	with value.Value
	once bool
	size int
}

func replaceText(t *eval.Thread, a eval.Args, once bool) (value.Value, error) {
	if err := subjectArg(t, a); err != nil {
		return value.Nil, err
	}
	m, err := separatorSearch(t, a)
	switch {
	case err != nil:
		return value.Nil, err
	case a[2].Is(value.KindString):
	case m.re == nil:
		return value.Nil, a.Want(2, "a string, since the match is one")
	case !eval.Callable(a[2]):
		return value.Nil, a.Want(2, "a string or a function")
	}
	r := textReplacer{textSearch: m, with: a[2], once: once}
	b := value.TextBuilder{Heap: &t.Heap}
	// A long result is measured first: growing into it could take more than twice its room.
	if r.in.Len() > 4*textWindow && r.with.Is(value.KindString) {
		trial := r
		if !trial.next() {
			return r.in, nil
		}
		if err := trial.write(nil); err != nil {
			return value.Nil, err
		}
		b.Grow(trial.size)
	}
	if !r.next() {
		return r.in, nil
	}
	if err := r.write(&b); err != nil {
		return value.Nil, err
	}
	return b.Done()
}

// add counts s, and writes it unless b is nil.
func (r *textReplacer) add(b *value.TextBuilder, s string) {
	r.size += len(s)
	if b != nil {
		b.Add(s)
	}
}

// write goes through the whole text, given that the search is at its first match.
func (r *textReplacer) write(b *value.TextBuilder) (err error) {
	s, from := r.in.Text(), 0
	for more := true; more && err == nil; more = !r.once && r.size <= value.MaxLen && r.next() {
		r.add(b, s[from:r.start])
		from = r.end
		switch {
		case r.re == nil:
			r.add(b, r.with.Text())
		case r.with.Is(value.KindString):
			err = r.expand(b, r.with.Text())
		default:
			err = r.call(b)
		}
	}
	r.add(b, s[from:])
	return err
}

func (r *textReplacer) call(b *value.TextBuilder) error {
	x, err := r.match()
	if err == nil {
		x, err = r.t.Call1(r.with, x)
	}
	if err != nil {
		return err
	}
	if !x.Is(value.KindString) {
		return eval.Mismatch(x, "the replacement function must return a string").WithHint("wrap its result in str")
	}
	r.add(b, x.Text())
	return nil
}

func isTemplateText(r rune) bool { return r != '$' && r != '\\' }

// expand writes a template, in which $1 and ${name} are groups and a backslash quotes.
func (r *textReplacer) expand(b *value.TextBuilder, template string) error {
	h := &r.t.Heap
	for template != "" && r.size <= value.MaxLen && h.Step(1) == nil {
		switch n := skipRunes(h, template, isTemplateText); {
		case n > 0:
			r.add(b, template[:n])
			template = template[n:]
		case template == `\`:
			return fault.New(fault.RuntimeError, "the replacement ends in a backslash").WithClass(fault.IllegalArgument).
				WithHint("to insert text as it is, pass it through re-quote-replacement")
		case template[0] == '\\':
			n = 2 + skipRunes(h, template[2:], isTemplateText)
			r.add(b, template[1:n])
			template = template[n:]
		default:
			group, rest := r.groupReference(template[1:])
			if group < 0 {
				return fault.New(fault.RuntimeError, "a $ in the replacement names no group of the regex").WithClass(fault.IndexOutOfBounds).
					WithDetail("at %q", value.Clip(template, 20)).
					WithHint(`for a dollar sign write "\\$", or pass the text through re-quote-replacement`)
			}
			if lo, hi := r.span(group); lo >= 0 {
				r.add(b, r.in.Text()[lo:hi])
			}
			template = rest
		}
	}
	return h.Err()
}

// groupReference reads what follows a $. The group is -1 if there is none such.
func (r *textReplacer) groupReference(s string) (group int, rest string) {
	h := &r.t.Heap
	if s != "" && s[0] == '{' {
		end := skipRunes(h, s, func(r rune) bool { return r != '}' })
		if end == len(s) {
			return -1, ""
		}
		return r.re.GroupIndex(s[1:end]), s[end+1:]
	}
	// Digits belong to the number while there is such a group.
	for group = -1; s != "" && '0' <= s[0] && s[0] <= '9' && h.Step(1) == nil; s = s[1:] {
		longer := max(group, 0)*10 + int(s[0]-'0')
		if longer > r.re.Groups() {
			break
		}
		group = longer
	}
	return group, s
}

func strQuoteReplacement(t *eval.Thread, a eval.Args) (value.Value, error) {
	if err := subjectArg(t, a); err != nil {
		return value.Nil, err
	}
	b := value.TextBuilder{Heap: &t.Heap}
	b.Grow(a[0].Len())
	for _, r := range paidRunes(&t.Heap, a[0].Text()) {
		if !isTemplateText(r) {
			b.AddByte('\\')
		}
		b.AddRune(r)
	}
	return b.Done()
}

func strEscape(t *eval.Thread, a eval.Args) (value.Value, error) {
	if _, err := a.Str(0); err != nil {
		return value.Nil, err
	}
	substitutes, err := a.Func(1)
	if err != nil {
		return value.Nil, err
	}
	b := value.TextBuilder{Heap: &t.Heap}
	for c := range t.All(a[0]) {
		x, err := t.Call1(substitutes, c)
		if err != nil {
			return value.Nil, err
		}
		if !x.Truthy() {
			x = c
		}
		if err := codec.Str(&t.Heap, &b, x); err != nil {
			return value.Nil, err
		}
	}
	return b.Done()
}
