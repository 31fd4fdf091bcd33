package syntax

import (
	"strings"
	"unicode"
)

// Unfenced returns source without the Markdown fence that a model may have put round all of it.
// What is left keeps its lines and columns. No program starts with a backtick, so none is changed.
func Unfenced(source string) string {
	opened := strings.TrimLeftFunc(source, unicode.IsSpace)
	if !strings.HasPrefix(opened, "```") {
		return source
	}
	body := strings.TrimLeft(opened, "`")
	afterName := strings.TrimLeftFunc(body, func(r rune) bool { return r == '-' || r == '_' || 'a' <= r|0x20 && r|0x20 <= 'z' })
	if strings.IndexFunc(afterName, unicode.IsSpace) == 0 {
		body = afterName
	}
	margin := source[:len(source)-len(opened)] + strings.Repeat(" ", len(opened)-len(body))
	if closed := strings.TrimRightFunc(body, unicode.IsSpace); strings.HasSuffix(closed, "```") {
		body = strings.TrimRight(closed, "`")
	}
	return margin + body
}
