package provider

import (
	"bytes"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// This file undoes the escapes in which a secret may come back: those of JSON
// and of string literals, of URLs, and of HTML, and the line breaks in base64.

func beginsEscape(c byte) bool { return c == '\\' || c == '%' || c == '&' }

// unescape undoes one layer of them all. Without any, it returns text itself.
func unescape(text []byte) (_ []byte, changed bool) {
	var plain []byte
	copied := 0
	eachEscape(text, func(at span, meaning []byte) {
		if plain == nil {
			plain = make([]byte, 0, len(text))
		}
		plain, copied = append(append(plain, text[copied:at.from]...), meaning...), at.to
	})
	if plain == nil {
		return text, false
	}
	return append(plain, text[copied:]...), true
}

// escapedSpans moves spans, which are in order, from the unescaped text to text.
func escapedSpans(text []byte, spans []span) []span {
	if spans == nil {
		return nil
	}
	edges := make([]*int, 0, 2*len(spans))
	for i := range spans {
		edges = append(edges, &spans[i].from, &spans[i].to)
	}
	shrunk := 0 // by the escapes so far
	eachEscape(text, func(at span, meaning []byte) {
		for ; len(edges) > 0 && *edges[0]+shrunk <= at.from; edges = edges[1:] {
			*edges[0] += shrunk
		}
		shrunk += at.to - at.from - len(meaning)
	})
	for _, edge := range edges {
		*edge += shrunk
	}
	return spans
}

// eachEscape calls visit with the place and the meaning of each escape. The meaning is the shorter, and is only lent.
func eachEscape(text []byte, visit func(at span, meaning []byte)) {
	var buffer [utf8.UTFMax]byte
	for i := 0; i < len(text); i++ {
		if text[i] == '\n' {
			if from := len(bytes.TrimSuffix(text[:i], []byte("\r"))); endsInBase64(text[:from]) {
				visit(span{from, i + 1}, nil)
			}
		}
		if !beginsEscape(text[i]) {
			continue
		}
		if meaning, size := readEscape(buffer[:0], text[i:]); len(meaning) < size {
			visit(span{i, i + size}, meaning)
			i += size - 1
		}
	}
}

// endsInBase64 reports whether text ends in a whole line of it. Encoders break at 60, 64 or 76 digits.
func endsInBase64(text []byte) bool {
	const shortestLine = 60
	if len(text) < shortestLine {
		return false
	}
	for _, c := range slices.Backward(text[len(text)-shortestLine:]) {
		if (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '+' && c != '/' {
			return false
		}
	}
	return true
}

// readEscape appends the meaning of the escape that text begins with. Its size is 0 if there is none.
func readEscape(dst, text []byte) (meaning []byte, size int) {
	const letters, controls, marks = "bfnrt", "\b\f\n\r\t", `\/"'`
	switch {
	case len(text) < 2:
		return nil, 0
	case text[0] == '&':
		return readEntity(dst, text)
	case text[0] == '%':
		return readByte(dst, text, len("%"))
	case text[1] == 'x':
		return readByte(dst, text, len(`\x`))
	case text[1] == 'u':
		return readCodePoint(dst, text)
	case strings.IndexByte(marks, text[1]) >= 0:
		return append(dst, text[1]), 2
	}
	if i := strings.IndexByte(letters, text[1]); i >= 0 {
		return append(dst, controls[i]), 2
	}
	return nil, 0
}

// hexadecimal returns the number that text has at from, or -1.
func hexadecimal(text []byte, from, digits int) rune {
	if len(text) < from+digits || len(bytes.TrimLeft(text[from:from+digits], "0123456789abcdefABCDEF")) > 0 {
		return -1
	}
	n, _ := strconv.ParseUint(string(text[from:from+digits]), 16, 16) // it has just been checked
	return rune(n)
}

func readByte(dst, text []byte, prefix int) ([]byte, int) {
	n := hexadecimal(text, prefix, 2)
	if n < 0 {
		return nil, 0
	}
	return append(dst, byte(n&0xff)), prefix + 2
}

func readCodePoint(dst, text []byte) ([]byte, int) {
	const size = len(`\u0000`)
	r := hexadecimal(text, 2, 4)
	switch {
	case r < 0:
	case !utf16.IsSurrogate(r):
		return utf8.AppendRune(dst, r), size
	case bytes.HasPrefix(text[size:], []byte(`\u`)):
		if pair := utf16.DecodeRune(r, hexadecimal(text, size+2, 4)); pair != utf8.RuneError {
			return utf8.AppendRune(dst, pair), 2 * size
		}
	}
	return nil, 0
}

func readEntity(dst, text []byte) ([]byte, int) {
	const longest = len("&DiacriticalGrave;")
	size := bytes.IndexByte(text[:min(len(text), longest)], ';') + 1
	meaning := html.UnescapeString(string(text[:size]))
	if utf8.RuneCountInString(meaning) != 1 {
		return nil, 0
	}
	return append(dst, meaning...), size
}
