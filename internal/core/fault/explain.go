package fault

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Explain lays e out for a terminal: reason and message, the source line with
// a caret, the hint and the call stack. Run-time values show only if asked for.
func (e *Error) Explain(values bool) string {
	message := e.Message
	if values {
		message = e.Text()
	}
	return fmt.Sprintf("%s: %s\n%s", e.Reason, Printable(message), e.Context(values))
}

// Context returns what Explain shows under the message.
func (e *Error) Context(values bool) string {
	hint := e.Hint
	if values {
		hint = e.Advice()
	}
	var b strings.Builder
	b.WriteString(e.Place.Excerpt())
	if hint != "" {
		fmt.Fprintf(&b, "hint: %s\n", Printable(hint))
	}
	if len(e.Stack) > 1 || len(e.Stack) == 1 && e.Stack[0].Function != "" {
		for rest := e.Stack; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n] == rest[0] {
				n++
			}
			fmt.Fprintf(&b, "  in %s, at %s", Printable(cmp.Or(rest[0].Function, "the top level")), rest[0].Place)
			if n > 1 {
				fmt.Fprintf(&b, " (%d times)", n)
			}
			b.WriteByte('\n')
			rest = rest[n:]
		}
		if e.Omitted > 0 {
			fmt.Fprintf(&b, "  and %d more calls\n", e.Omitted)
		}
	}
	return b.String()
}

// String returns "file:line:column", without the file if it has no name.
func (p Place) String() string {
	line, column := p.LineColumn()
	if p.Source == nil || p.Source.Name == "" {
		return fmt.Sprintf("%d:%d", line, column)
	}
	return fmt.Sprintf("%s:%d:%d", Printable(p.Source.Name), line, column)
}

// Excerpt returns p, its line and a caret, as three lines. No place gives "".
func (p Place) Excerpt() string {
	if p.Source == nil {
		return ""
	}
	const reach = 100 // bytes shown on each side
	before, after := p.Line()
	if len(before) > reach {
		before = "…" + strings.ToValidUTF8(before[len(before)-reach:], "")
	}
	if len(after) > reach {
		after = strings.ToValidUTF8(after[:reach], "") + "…"
	}
	before, after = Printable(before), Printable(after)
	line, _ := p.LineColumn()
	number := strconv.Itoa(line)
	margin := strings.Repeat(" ", len(number))
	return fmt.Sprintf("%s--> %s\n%s | %s%s\n%s | %s^\n", margin, p, number, before, after, margin, strings.Map(blank, before))
}

// blank returns a space as wide as r.
func blank(r rune) rune {
	switch {
	case r == '\t':
		return r
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return -1
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul), r >= 0x1f300 && r < 0x1fb00:
		return '\u3000'
	}
	return ' '
}

// Printable spells out what a terminal would act on, so that text stays text. Tabs and newlines stay.
func Printable(s string) string {
	acts := func(r rune) bool {
		return r != '\t' && r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
	if s = strings.ToValidUTF8(s, "\ufffd"); !strings.ContainsFunc(s, acts) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if acts(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
