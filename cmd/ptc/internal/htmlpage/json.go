package htmlpage

import (
	"encoding/json"
	"strings"

	"github.com/ptc/ptc/internal/run/units"
)

const (
	// A collection this short stays on one line.
	inlineBytes = 72
	// Deeper nesting is not indented further, or the page would grow with the square of the depth.
	maxIndent = 16
	// Past this a browser is slowed more by colors than a reader is helped.
	colorBytes = 32 << 10
)

// JSON writes the first limit bytes of text, indented and with colors. Its tokens
// are never decoded, so numbers keep their digits. What is not JSON is written as it is.
func (w *Writer) JSON(text string, limit int) { w.jsonBetween(text, 0, limit) }

// JSONFrom is JSON for the rest of text, from the start of a character on.
func (w *Writer) JSONFrom(text string, from int) { w.jsonBetween(text, from, len(text)) }

func (w *Writer) jsonBetween(text string, from, to int) {
	if !json.Valid([]byte(text)) {
		w.Put(`<pre>?</pre>`, units.Clip(text, to)[from:])
		return
	}
	text = units.Clip(text, to)
	w.Put(`<pre class="json">`)
	depth, inlineUntil, begin := 0, 0, len(w.html)
	breakLine := func() { w.Put("\n?", strings.Repeat("  ", min(depth, maxIndent))) }
	for at := 0; at < len(text); {
		end := jsonTokenEnd(text, at)
		switch token, inline := text[at:end], at < inlineUntil; token {
		case " ", "\t", "\r", "\n":
		case "{", "[":
			w.Text(token)
			if !inline {
				if inlineUntil = shortEnd(text, at); inlineUntil == 0 {
					depth++
					breakLine()
				}
			}
		case "}", "]":
			if !inline {
				depth--
				breakLine()
			}
			w.Text(token)
		case ",":
			w.Put(",")
			if inline {
				w.Put(" ")
			} else {
				breakLine()
			}
		case ":":
			w.Put(": ")
		default:
			w.colored(jsonClass(text, at, end), token[min(max(from-at, 0), len(token)):])
		}
		if end <= from { // it was read only to learn the depth
			w.html = w.html[:begin]
		}
		at = end
	}
	w.Put(`</pre>`)
}

func jsonClass(text string, at, end int) string {
	switch {
	case at >= colorBytes:
		return ""
	case text[at] != '"':
		return classConstant
	case strings.HasPrefix(strings.TrimLeft(text[end:], " \t\r\n"), ":"):
		return classKey
	}
	return classString
}

func jsonTokenEnd(text string, at int) int {
	if text[at] == '"' {
		return stringEnd(text, at)
	}
	if n := strings.IndexAny(text[at:], "{}[],: \t\r\n"); n >= 0 {
		return at + max(n, 1)
	}
	return len(text)
}

// shortEnd returns the end of the collection that opens at start, or 0 if it is too long for one line.
func shortEnd(text string, start int) int {
	text = text[:min(start+inlineBytes, len(text))]
	for at, depth := start, 0; at < len(text); {
		end := jsonTokenEnd(text, at)
		depth += nesting(text[at:end])
		if depth == 0 {
			return end
		}
		at = end
	}
	return 0
}
