package contract

import "strings"

const wordClass = `A-Za-z0-9_`

// ecmaEscapes has the escapes that mean something else to Java. Each may stand in a class too, as classes nest there.
var ecmaEscapes = map[byte]string{
	'd': `[0-9]`, 'D': `[^0-9]`, 'w': `[` + wordClass + `]`, 'W': `[^` + wordClass + `]`, 'v': `\x0B`, '0': `\x00`,
}

// fromECMAScript rewrites a pattern in JSON Schema's dialect for package regex, which reads Java's.
func fromECMAScript(pattern string) string {
	const boundary = `(?<=[` + wordClass + `])(?![` + wordClass + `])|(?<![` + wordClass + `])(?=[` + wordClass + `])`
	var b strings.Builder
	inClass := false
	for rest := pattern; rest != ""; {
		out, n := rest[:1], 1
		switch c := rest[0]; {
		case c == '\\' && len(rest) > 1:
			out, n = rest[:2], 2
			switch letter := rest[1]; {
			case ecmaEscapes[letter] != "":
				out = ecmaEscapes[letter]
			case letter == 'b' && inClass:
				out = `\x08`
			case letter == 'b':
				out = `(?:` + boundary + `)`
			case letter == 'B':
				out = `(?!` + boundary + `)`
			case strings.HasPrefix(rest, `\u{`):
				out = `\x`
			}
		case inClass && (c == '[' || c == '&'):
			out = `\` + out
		case inClass:
			inClass = c != ']'
		case strings.HasPrefix(rest, "[^]"):
			out, n = `(?s:.)`, 3
		case strings.HasPrefix(rest, "[]"):
			out, n = `(?!)`, 2
		case c == '[':
			inClass = true
		case c == '$':
			out = `\z` // Java's also matches before a last line break
		}
		b.WriteString(out)
		rest = rest[n:]
	}
	return b.String()
}
