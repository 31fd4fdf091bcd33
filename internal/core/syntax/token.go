package syntax

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/value"
)

const maxDigits = 100

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func inWord(c rune) bool {
	return 'a' <= c && c <= 'z' || c > ' ' && inWordOtherwise(c)
}

func inWordOtherwise(c rune) bool {
	if c >= utf8.RuneSelf {
		return unicode.IsLetter(c) || unicode.IsMark(c) || unicode.IsDigit(c)
	}
	return 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-/+*<>=?!_%.&'$", byte(c)) >= 0
}

// word reads the characters of a symbol, keyword or number.
func (r *reader) word() string {
	start := r.at
	for i, c := range r.text[start:] {
		if !inWord(c) {
			r.at += i
			return r.text[start:r.at]
		}
	}
	r.at = len(r.text)
	return r.text[start:]
}

func (r *reader) token() (Form, error) {
	start := r.at
	if r.text[start] == ':' {
		return r.keyword()
	}
	word := r.word()
	switch word {
	case "":
		c, _ := utf8.DecodeRuneInString(r.text[start:])
		e := r.fail(start, "the character %q cannot stand here", c)
		if unicode.Is(unicode.Quotation_Mark, c) {
			e.Hint = `strings take straight double quotes: "text"`
		} else if c == '|' {
			e.Hint = "write (or a b), or (bit-or a b)"
		}
		return Form{}, e
	case "nil":
		return Form{}, nil
	case "true", "false":
		return Form{Value: value.Bool(word == "true")}, nil
	}
	if isDigit(word[0]) || len(word) > 1 && (word[0] == '-' || word[0] == '+') && isDigit(word[1]) {
		v, err := r.number(word, start)
		return Form{Value: v}, err
	}
	if strings.HasPrefix(r.text[r.at:], ":") { // Clojure would read one symbol, and a symbol and a keyword would mislead
		return Form{}, r.fail(r.at, "a name cannot hold a colon").WithHint("a keyword starts with its colon, after a space: {:a 1}")
	}
	return Form{Kind: Symbol, Value: value.FrozenString(word)}, nil
}

func (r *reader) keyword() (Form, error) {
	start := r.at
	r.at++
	switch name := r.word(); {
	case name == "" && strings.HasPrefix(r.text[r.at:], ":"):
		return r.ownKeyword(start)
	case strings.HasPrefix(r.text[r.at:], ":"): // Clojure would read one keyword, and two would mislead
		return Form{}, r.fail(r.at, "a keyword cannot hold a colon").WithHint(`put a space between two keywords, or write (keyword "a:b")`)
	case name != "":
		return Form{Value: r.sharedKeyword(name)}, nil
	}
	return Form{}, r.fail(start, "a keyword needs a name after its colon").WithHint(`a map has no colons between keys and values: {"a" 1} or {:a 1}`)
}

// ownKeyword reads ::name as :user/name, which is what Clojure makes of it outside any ns.
func (r *reader) ownKeyword(start int) (Form, error) {
	r.at++
	name := r.word()
	if name == "" || strings.Contains(name, "/") || strings.HasPrefix(r.text[r.at:], ":") {
		return Form{}, r.fail(start, ":: must be followed by a plain name").WithHint("write the keyword with one colon")
	}
	return r.qualifiedKeyword("user", name)
}

func (r *reader) qualifiedKeyword(ns, name string) (Form, error) {
	b := value.TextBuilder{Heap: r.h}
	b.Add(ns)
	b.AddByte('/')
	b.Add(name)
	text, err := b.Done()
	if err != nil {
		return Form{}, err
	}
	return Form{Value: text.As(value.KindKeyword)}, r.memory.Add(text.Len())
}

// radixOf parts 2r101 into its base and its digits. The base is 0 for any other text.
func radixOf(text string) (base int, digits string) {
	prefix, digits, _ := strings.Cut(text, "r")
	if digits == "" || len(prefix) > 2 {
		return 0, ""
	}
	if base, _ = strconv.Atoi(prefix); base < 2 || base > 36 || !allDigits(digits, base) {
		return 0, ""
	}
	return base, digits
}

func (r *reader) number(word string, start int) (value.Value, error) {
	if base, digits := radixOf(strings.TrimLeft(word, "+-")); base != 0 {
		return r.integer(digits, base, start)
	}
	if text, ok := strings.CutSuffix(word, "M"); ok {
		return r.decimal(text, start)
	}
	digits, base := strings.TrimSuffix(strings.TrimLeft(word, "+-"), "N"), 10
	if len(digits) > 2 && digits[0] == '0' && digits[1]|0x20 == 'x' {
		digits, base = digits[2:], 16
	}
	if !allDigits(digits, base) {
		return r.float(word, start)
	}
	return r.integer(digits, base, start)
}

// integer returns the value of the digits of the number at start, with its sign.
func (r *reader) integer(digits string, base, start int) (value.Value, error) {
	if len(digits) > maxDigits {
		return value.Nil, r.fail(start, "an integer may have at most %d digits", maxDigits)
	}
	negative := r.text[start] == '-'
	if i, err := strconv.ParseInt(digits, base, 64); err == nil {
		if negative {
			i = -i
		}
		return value.Int(i), nil
	}
	x, _ := new(big.Int).SetString(digits, base)
	if negative {
		x.Neg(x)
	}
	return value.BigInt(x), r.h.AdmitInt(x.BitLen())
}

func (r *reader) decimal(text string, start int) (value.Value, error) {
	if len(text) > maxDigits {
		return value.Nil, r.fail(start, "a decimal may have at most %d characters", maxDigits).WithHint("bigdec reads a longer one from a string")
	}
	v, ok := r.h.ParseDecimal(text)
	if !ok {
		return value.Nil, r.fail(start, "%sM is not a number", value.Clip(text, 40)).WithHint("decimals are written as 10M, 1.50M or 2e-3M")
	}
	return v, r.h.Err()
}

func allDigits(s string, base int) bool {
	for i := range len(s) {
		if c := s[i] | 0x20; isDigit(s[i]) && int(c-'0') >= base || !isDigit(s[i]) && (c < 'a' || int(c-'a')+10 >= base) {
			return false
		}
	}
	return s != ""
}

func (r *reader) float(word string, start int) (value.Value, error) {
	over, under, isRatio := strings.Cut(word, "/")
	if !isRatio {
		over, under = word, "1"
	}
	x, err := strconv.ParseFloat(over, 64)
	y, _ := strconv.ParseFloat(under, 64)
	switch {
	case math.IsInf(x, 0) || math.IsInf(y, 0):
		return value.Nil, r.fail(start, "%s is too large for a float", value.Clip(word, 40))
	case err != nil, strings.Trim(over, "0123456789+-.eE") != "", !allDigits(under, 10), isRatio && !allDigits(over[1:]+"0", 10):
		return value.Nil, r.fail(start, "%s is not a number", value.Clip(word, 40)).
			WithHint("numbers are written as 1000, 1.5, 2e-3, 1/2 or 0xff, and a name cannot start with a digit")
	case y == 0:
		return value.Nil, r.fail(start, "%s divides by zero", value.Clip(word, 40))
	}
	if whole, ok := exactRatio(over, under); isRatio && ok {
		return value.Int(whole), nil
	}
	return value.Float(x / y), nil
}

// exactRatio returns the quotient of two integers, if it is one that fits 64 bits.
func exactRatio(over, under string) (int64, bool) {
	x, xErr := strconv.ParseInt(over, 10, 64)
	y, yErr := strconv.ParseInt(under, 10, 64)
	if xErr != nil || yErr != nil || x%y != 0 {
		return 0, false
	}
	return x / y, true
}

func (r *reader) symbolicNumber() (Form, error) {
	start := r.at
	r.at += len("##")
	switch word := r.word(); word {
	case "Inf", "-Inf", "NaN":
		x, _ := strconv.ParseFloat(word, 64)
		return Form{Value: value.Float(x)}, nil
	}
	return Form{}, r.fail(start, "## must be followed by Inf, -Inf or NaN")
}

// quoted reads text between double quotes, and leaves its escapes as they are.
func (r *reader) quoted(what string) (string, error) {
	start := r.at
	for i := start + 1; i < len(r.text); i++ {
		switch r.text[i] {
		case '\\':
			i++
		case '"':
			r.at = i + 1
			text := r.text[start+1 : i]
			if r.runaway == 0 && r.at < len(r.text) && !strings.ContainsRune(" \t\r\n,;()[]{}", rune(r.text[r.at])) && strings.Contains(text, "\n") {
				r.runaway = start + 1
			}
			return text, nil
		}
	}
	if r.runaway > 0 {
		return "", r.ended(r.runaway-1, what).WithHint("this one seems to lack its closing quote")
	}
	return "", r.ended(start, what)
}

// sharedKeyword makes a keyword once, if the source repeats it soon, as rows do.
func (r *reader) sharedKeyword(name string) value.Value {
	slot := &r.keywords[(len(name)+int(name[0])*5+int(name[len(name)-1]))%len(r.keywords)]
	if slot.IsNil() || slot.Text() != name {
		*slot = r.h.NewKeyword(name)
	}
	return *slot
}

func (r *reader) string() (value.Value, error) {
	s, err := r.quoted("a string")
	if err != nil || !strings.ContainsAny(s, "\\\r") {
		return r.h.NewString(s), err
	}
	b := value.TextBuilder{Heap: r.h}
	for size := 1; s != ""; s, size = s[size:], 1 {
		switch {
		case strings.HasPrefix(s, "\r\n"): // a file saved on Windows means the same string
		case s[0] != '\\':
			b.AddByte(s[0])
		case strings.IndexByte(`\"ntr`, s[1]) >= 0:
			b.AddByte("\\\"\n\t\r"[strings.IndexByte(`\"ntr`, s[1])])
			size = 2
		case unit(s) < 0:
			b.AddByte('\\')
		case !utf16.IsSurrogate(unit(s)):
			b.AddRune(unit(s))
			size = 6
		case utf16.DecodeRune(unit(s), unit(s[6:])) == utf8.RuneError:
			return value.Nil, r.fail(r.at-1-len(s), "%s is half of a surrogate pair", s[:6])
		default:
			b.AddRune(utf16.DecodeRune(unit(s), unit(s[6:])))
			size = 12
		}
	}
	return b.Done()
}

// unit returns the UTF-16 unit of the \uXXXX that starts s, or -1.
func unit(s string) rune {
	if len(s) < 6 || s[:2] != `\u` || !allDigits(s[2:6], 16) {
		return -1
	}
	u, _ := strconv.ParseUint(s[2:6], 16, 16)
	return rune(u)
}

func (r *reader) character() (value.Value, error) {
	start := r.at
	r.at++
	if r.at == len(r.text) {
		return value.Nil, r.ended(start, "a character")
	}
	size := r.h.GraphemeLen(r.text[r.at:])
	first, _ := utf8.DecodeRuneInString(r.text[r.at:])
	r.at += size
	if !unicode.IsLetter(first) || r.word() == "" {
		return r.h.NewString(r.text[start+1 : r.at]), nil
	}
	word := r.text[start:r.at]
	for i, name := range [...]string{`\space`, `\newline`, `\tab`, `\return`, `\backspace`, `\formfeed`} {
		if word == name {
			return value.FrozenString(" \n\t\r\b\f"[i : i+1]), nil
		}
	}
	if c := unit(word); len(word) == 6 && c >= 0 && !utf16.IsSurrogate(c) {
		return r.h.NewString(string(c)), nil
	}
	return value.Nil, r.fail(start, "%s is not a character", value.Clip(word, 40)).WithHint(`write a string: "text"`)
}
