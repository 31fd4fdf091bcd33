package codec

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/value"
)

// literalRun returns how many bytes of s come before the first quote, backslash
// or control character, and whether those are all ASCII. It tests eight at a time.
func literalRun(s string) (n int, ascii bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var seen uint64
	for ; n+8 <= len(s); n += 8 {
		w := load64(s[n:])
		// A byte's high bit is set if subtracting wraps it. Borrows only reach bytes after the first hit.
		if hits := (((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones) | (w - ' '*ones)) &^ w & highs; hits != 0 {
			return n + bits.TrailingZeros64(hits)/8, (seen|w&(hits^(hits-1)))&highs == 0
		}
		seen |= w
	}
	for ; n < len(s) && s[n] >= ' ' && s[n] != '"' && s[n] != '\\'; n++ {
		seen |= uint64(s[n])
	}
	return n, seen&highs == 0
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

func (r *reader) string() (value.Value, bool) {
	start := r.i + 1
	escaped, ok := r.skipString()
	if !ok {
		return value.Nil, false
	}
	return r.decode(r.s[start:r.i-1], escaped), true
}

// skipString checks the string that starts here, and passes over it.
func (r *reader) skipString() (escaped, ok bool) {
	for i := r.i + 1; ; {
		rest := r.s[i:]
		part := rest
		if len(rest) > piece {
			part = rest[:piece]
		}
		n, ascii := literalRun(part)
		if !ascii {
			if n == piece {
				n = runeStart(rest, n)
			}
			r.h.Tick(n / 16)
			if !utf8.ValidString(rest[:n]) {
				return false, r.fail(Malformed, i+validPrefix(rest), notUTF8)
			}
		}
		i += n
		if r.h.Scan(n) != nil {
			return false, false
		}
		switch {
		case n == len(rest):
			return false, r.fail(Malformed, r.i, "a string is not closed")
		case rest[n] == '"':
			r.i = i + 1
			return escaped, true
		case rest[n] == '\\':
			_, size, problem := unescape(rest[n:])
			if size == 0 {
				return false, r.fail(Malformed, i, problem)
			}
			i, escaped = i+size, true
		case rest[n] == '\n' || rest[n] == '\r':
			return false, r.fail(Malformed, i, `a string runs past the end of its line; close it, or write the line break as \n`)
		case rest[n] < ' ':
			return false, r.fail(Malformed, i, `a string holds a tab or other control character; write it as \t or \u00XX`)
		}
	}
}

func validPrefix(s string) int {
	for i, c := range s {
		if c == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD") {
			return i
		}
	}
	return len(s)
}

// unescape reads the escape that s starts with. Its size is 0 if it is bad.
func unescape(s string) (c rune, size int, problem string) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if len(s) > 1 {
		if i := strings.IndexByte(letters, s[1]); i >= 0 {
			return rune(meanings[i]), 2, ""
		}
	}
	if !strings.HasPrefix(s, `\u`) {
		return 0, 0, `a string has an unknown escape; write a backslash as \\`
	}
	if c = codeUnit(s); c < 0 {
		return 0, 0, `\u needs four hexadecimal digits; write a backslash as \\`
	}
	if !utf16.IsSurrogate(c) {
		return c, 6, ""
	}
	if c = utf16.DecodeRune(c, codeUnit(s[6:])); c == utf8.RuneError {
		return 0, 0, `a \u escape is half of a surrogate pair`
	}
	return c, 12, ""
}

// codeUnit returns the number of the \uXXXX that s starts with, or -1.
func codeUnit(s string) rune {
	if len(s) < 6 || s[:2] != `\u` {
		return -1
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	if err != nil {
		return -1
	}
	return rune(n)
}

// shortStrings remembers recent short strings, so that rows share their
// statuses and country codes. That saves both the allocation and the room.
type shortStrings [256]value.Value

const maxShort = 24

// decode returns the string that s spells. It has been checked.
func (r *reader) decode(s string, escaped bool) value.Value {
	switch {
	case escaped:
		return r.decodeEscapes(s)
	case len(s) < 2 || len(s) > maxShort || r.earlier+r.i < 2048: // a short text would not repay the table
		return r.h.NewString(s)
	case r.shorts == nil:
		r.h.Charge(len(r.shorts) * value.Size)
		r.shorts = new(shortStrings)
	}
	known := &r.shorts[sketch(s)>>56]
	if known.Len() != len(s) || known.Text() != s {
		*known = r.h.NewString(s)
	}
	return *known
}

// sketch hashes a few bytes of s, which is not empty. The high bits are the best.
func sketch(s string) uint64 {
	n := len(s)
	x := uint64(n) | uint64(s[0])<<8 | uint64(s[n/2])<<16 | uint64(s[n-1])<<24 | uint64(s[max(n-2, 0)])<<32
	return x * 0x9e3779b97f4a7c15
}

func (r *reader) decodeEscapes(s string) value.Value {
	b := value.TextBuilder{Heap: r.h}
	b.Grow(len(s))
	for r.h.Step(1) == nil {
		n := strings.IndexByte(s, '\\')
		if n < 0 {
			b.Add(s)
			break
		}
		c, size, _ := unescape(s[n:])
		b.Add(s[:n])
		b.AddRune(c)
		s = s[n+size:]
	}
	v, _ := b.Done()
	return v
}
