package stdlib

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var textCases = []eval.Builtin{{
	Name: "str/upper-case", Args: "[s]", Fn: upperCase.builtin,
	Doc:      "Returns s in upper case.",
	Examples: examples{{Source: `(str/upper-case "Straße")`, Want: `"STRASSE"`}},
}, {
	Name: "str/lower-case", Args: "[s]", Fn: lowerCase.builtin,
	Doc:      "Returns s in lower case.",
	Examples: examples{{Source: `(str/lower-case "ÅNGSTRÖM")`, Want: `"ångström"`}},
}, {
	Name: "str/upcase", Args: "[s]", Fn: upperCase.builtin,
	Doc:      "Is another name for upper-case.",
	Examples: examples{{Source: `(upcase "eu")`, Want: `"EU"`}},
}, {
	Name: "str/downcase", Args: "[s]", Fn: lowerCase.builtin,
	Doc:      "Is another name for lower-case.",
	Examples: examples{{Source: `(downcase "EU")`, Want: `"eu"`}},
}, {
	Name: "str/capitalize", Args: "[s]", Fn: strCapitalize,
	Doc:      "Returns s with its first character in upper case and the rest in lower case.",
	Examples: examples{{Source: `(str/capitalize "oSLO")`, Want: `"Oslo"`}},
}}

// A letterCase is Unicode's full mapping to one case, without locale.
type letterCase struct {
	from   byte // the first ASCII letter of the other case
	simple func(rune) rune
	expand func(rune) string // "" unless it becomes several code points
}

var (
	upperCase = &letterCase{'a', unicode.ToUpper, expandUpper}
	lowerCase = &letterCase{'A', unicode.ToLower, expandLower}
)

func (c *letterCase) builtin(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Is(value.KindString) && a[0].IsPlain() {
		return t.Recase(a[0], c.from), nil
	}
	if err := subjectArg(t, a); err != nil {
		return value.Nil, err
	}
	return c.convert(&t.Heap, a[0])
}

func (c *letterCase) convert(h *value.Heap, v value.Value) (value.Value, error) {
	b := value.TextBuilder{Heap: h}
	b.Grow(v.Len())
	c.add(&b, v.Text())
	return b.Done()
}

func (c *letterCase) add(b *value.TextBuilder, s string) {
	for at, r := range paidRunes(b.Heap, s) {
		if r < utf8.RuneSelf {
			b.AddByte(byte(c.simple(r)))
		} else if r == 'Σ' && c == lowerCase && endsWord(s[:at], s[at+len("Σ"):]) {
			b.AddRune('ς')
		} else if several := c.expand(r); several != "" {
			b.Add(several)
		} else {
			b.AddRune(c.simple(r))
		}
	}
}

// endsWord reports whether a letter between two texts is the last of several.
func endsWord(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return unicode.IsLetter(previous) && !unicode.IsLetter(next)
}

func strCapitalize(t *eval.Thread, a eval.Args) (value.Value, error) {
	if err := subjectArg(t, a); err != nil {
		return value.Nil, err
	}
	s, first := a[0].Text(), t.SkipChars(a[0], 0, 1)
	b := value.TextBuilder{Heap: &t.Heap}
	b.Grow(len(s))
	upperCase.add(&b, s[:first])
	lowerCase.add(&b, s[first:])
	return b.Done()
}

func expandLower(r rune) string {
	if r == '\u0130' {
		return "i\u0307"
	}
	return ""
}

func expandUpper(r rune) string {
	// Three rows of eight vowels, each row in both cases, have an iota beneath that becomes a letter.
	if 0x1f80 <= r && r <= 0x1faf {
		const rows = "ἈΙἉΙἊΙἋΙἌΙἍΙἎΙἏΙ" +
			"ἨΙἩΙἪΙἫΙἬΙἭΙἮΙἯΙ" +
			"ὨΙὩΙὪΙὫΙὬΙὭΙὮΙὯΙ"
		const size = len(rows) / 24
		return rows[size*int(r>>4&3*8+r&7):][:size]
	}
	i, ok := slices.BinarySearchFunc(upperExpansions, r, func(e caseExpansion, r rune) int { return cmp.Compare(e.from, r) })
	if !ok {
		return ""
	}
	return upperExpansions[i].to
}

type caseExpansion struct {
	from rune
	to   string
}

// upperExpansions holds the other unconditional rows of Unicode's SpecialCasing.txt, in order.
var upperExpansions = []caseExpansion{
	{0x00df, "SS"}, {0x0149, "\u02bcN"}, {0x01f0, "J\u030c"}, {0x0390, "\u0399\u0308\u0301"},
	{0x03b0, "\u03a5\u0308\u0301"}, {0x0587, "\u0535\u0552"}, {0x1e96, "H\u0331"}, {0x1e97, "T\u0308"},
	{0x1e98, "W\u030a"}, {0x1e99, "Y\u030a"}, {0x1e9a, "A\u02be"}, {0x1f50, "\u03a5\u0313"},
	{0x1f52, "\u03a5\u0313\u0300"}, {0x1f54, "\u03a5\u0313\u0301"}, {0x1f56, "\u03a5\u0313\u0342"}, {0x1fb2, "\u1fba\u0399"},
	{0x1fb3, "\u0391\u0399"}, {0x1fb4, "\u0386\u0399"}, {0x1fb6, "\u0391\u0342"}, {0x1fb7, "\u0391\u0342\u0399"},
	{0x1fbc, "\u0391\u0399"}, {0x1fc2, "\u1fca\u0399"}, {0x1fc3, "\u0397\u0399"}, {0x1fc4, "\u0389\u0399"},
	{0x1fc6, "\u0397\u0342"}, {0x1fc7, "\u0397\u0342\u0399"}, {0x1fcc, "\u0397\u0399"}, {0x1fd2, "\u0399\u0308\u0300"},
	{0x1fd3, "\u0399\u0308\u0301"}, {0x1fd6, "\u0399\u0342"}, {0x1fd7, "\u0399\u0308\u0342"}, {0x1fe2, "\u03a5\u0308\u0300"},
	{0x1fe3, "\u03a5\u0308\u0301"}, {0x1fe4, "\u03a1\u0313"}, {0x1fe6, "\u03a5\u0342"}, {0x1fe7, "\u03a5\u0308\u0342"},
	{0x1ff2, "\u1ffa\u0399"}, {0x1ff3, "\u03a9\u0399"}, {0x1ff4, "\u038f\u0399"}, {0x1ff6, "\u03a9\u0342"},
	{0x1ff7, "\u03a9\u0342\u0399"}, {0x1ffc, "\u03a9\u0399"}, {0xfb00, "FF"}, {0xfb01, "FI"},
	{0xfb02, "FL"}, {0xfb03, "FFI"}, {0xfb04, "FFL"}, {0xfb05, "ST"},
	{0xfb06, "ST"}, {0xfb13, "\u0544\u0546"}, {0xfb14, "\u0544\u0535"}, {0xfb15, "\u0544\u053b"},
	{0xfb16, "\u054e\u0546"}, {0xfb17, "\u0544\u053d"},
}
