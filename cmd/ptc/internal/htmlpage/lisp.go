package htmlpage

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Code is PTC-Lisp to show. It need not be well formed, as a model's often is not.
type Code struct {
	Source string
	// Line and Column, from 1 and in code points, are where a failure is. The form that starts there is marked.
	Line, Column int
	// Around, if not zero, leaves out the lines that are further than this from Line.
	Around int
}

// Lisp writes c with colors and line numbers.
func (w *Writer) Lisp(c Code) {
	l := listing{Writer: w, line: 1, last: len(c.Source) + 1}
	if c.Line > 0 {
		l.from, l.to = formAt(c.Source, offsetOf(c.Source, c.Line, c.Column))
		if c.Around > 0 {
			l.first, l.last = c.Line-c.Around, c.Line+c.Around
		}
	}
	w.Put(`<pre class="lisp">`)
	l.openLine()
	end := max(len(strings.TrimRight(c.Source, "\r\n")), l.to)
	for at, head := 0, false; at < end && l.line <= l.last; {
		token := c.Source[at:min(tokenEnd(c.Source, at), end)]
		l.token(at, token, classOf(token, head))
		at, head = at+len(token), token == "(" || token == "#("
	}
	l.closeLine()
	w.Put(`</pre>`)
}

// A listing writes tokens as lines. Each line is an element, so a mark or a string that spans several is opened anew on each.
type listing struct {
	*Writer
	line        int
	first, last int // the lines that are shown
	from, to    int // the bytes that are marked
	marking     bool
}

func (l *listing) shown() bool { return l.first <= l.line && l.line <= l.last }

func (l *listing) openLine() {
	if l.shown() {
		l.Put(`<span class="line" data-n="?">`, strconv.Itoa(l.line))
	}
}

func (l *listing) closeLine() {
	l.mark(false)
	if l.shown() {
		l.Put("\n</span>")
	}
}

func (l *listing) mark(on bool) {
	switch {
	case on && !l.marking:
		l.Put(`<mark>`)
	case !on && l.marking:
		l.Put(`</mark>`)
	}
	l.marking = on
}

func (l *listing) token(at int, token, class string) {
	for piece := range strings.Lines(token) {
		text, ended := strings.CutSuffix(piece, "\n")
		if text = strings.TrimSuffix(text, "\r"); text != "" && l.shown() {
			// Indentation is left bare, so that the mark has the form's shape.
			l.mark(l.from <= at && at < l.to && (l.marking || strings.TrimSpace(text) != ""))
			l.colored(class, text)
		}
		if ended {
			l.closeLine()
			l.line++
			l.openLine()
		}
	}
}

func (w *Writer) colored(class, text string) {
	if class == "" {
		w.Text(text)
	} else {
		w.Put(`<i class="?">?</i>`, class, text)
	}
}

// offsetOf returns the byte at a line and column, or the end of the line or source if there is none.
func offsetOf(source string, line, column int) int {
	at := 0
	for text := range strings.Lines(source) {
		line--
		if line > 0 {
			at += len(text)
			continue
		}
		for i := range text {
			column--
			if column <= 0 {
				return at + i
			}
		}
		return at + len(text)
	}
	return at
}

// formAt returns the bounds of the form at offset. Past the last token, where an unfinished source fails, it is that token.
func formAt(source string, offset int) (from, to int) {
	for at := 0; at < len(source) && to <= offset; {
		end := tokenEnd(source, at)
		if !isSpace(source[at]) {
			from, to = at, end
		}
		at = end
	}
	if from == to || nesting(source[from:to]) <= 0 {
		return from, to
	}
	for at, depth := to, 1; at < len(source); {
		end := tokenEnd(source, at)
		depth += nesting(source[at:end])
		if depth == 0 {
			return from, end
		}
		at = end
	}
	return from, to // never closed: the bracket alone
}

func nesting(token string) int {
	switch token {
	case "(", "[", "{", "#(", "#{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == ',' || '\t' <= c && c <= '\r' }

// tokenEnd returns the end of the token, comment or run of space that starts at at.
func tokenEnd(s string, at int) int {
	until := func(from int, stop func(byte) bool) int {
		for from < len(s) && !stop(s[from]) {
			from++
		}
		return from
	}
	endsWord := func(c byte) bool { return isSpace(c) || strings.IndexByte(`()[]{}";\`, c) >= 0 }
	switch rest := s[at:]; {
	case isSpace(rest[0]):
		return until(at, func(c byte) bool { return !isSpace(c) })
	case rest[0] == ';':
		return until(at, func(c byte) bool { return c == '\n' || c == '\r' })
	case rest[0] == '"':
		return stringEnd(s, at)
	case strings.HasPrefix(rest, `#"`):
		return stringEnd(s, at+1)
	case strings.HasPrefix(rest, "#("), strings.HasPrefix(rest, "#{"):
		return at + 2
	case rest[0] == '\\':
		_, size := utf8.DecodeRuneInString(rest[1:])
		return until(at+1+size, endsWord)
	case endsWord(rest[0]):
		return at + 1
	}
	return until(at, endsWord)
}

// stringEnd returns the end of the string whose quote is at at, in Lisp or JSON.
func stringEnd(s string, at int) int {
	for at++; at < len(s); at++ {
		switch s[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(s)
}

// The colors of tokens, as base.css names them.
const (
	classComment  = "c"
	classString   = "s"
	classConstant = "n"
	classKey      = "k"
	classSpecial  = "p"
	classCall     = "f"
	classTool     = "t"
)

// classOf returns the color of a token. head says that it opens a list.
func classOf(token string, head bool) string {
	switch c, digits := token[0], strings.TrimLeft(token, "+-"); {
	case isSpace(c), nesting(token) != 0:
		return ""
	case c == ';':
		return classComment
	case c == '"', c == '\\', strings.HasPrefix(token, `#"`):
		return classString
	case c == ':':
		return classKey
	case digits != "" && '0' <= digits[0] && digits[0] <= '9', token == "nil", token == "true", token == "false", strings.HasPrefix(token, "##"):
		return classConstant
	case strings.HasPrefix(token, "tool/"), strings.HasPrefix(token, "data/"):
		return classTool
	case !head:
		return ""
	}
	// The words that give a program its shape: most of the special forms.
	switch strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(token, "-not"), "-some"), "-let") {
	case "ns", "def", "defn", "defn-", "defonce", "fn", "let", "letfn", "loop", "recur", "for", "doseq", "dotimes", "do", "quote", "program",
		"if", "when", "cond", "condp", "case", "and", "or", "try", "catch", "finally", "assert", "return", "fail",
		"->", "->>", "as->", "cond->", "cond->>", "some->", "some->>":
		return classSpecial
	}
	return classCall
}
