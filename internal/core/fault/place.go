package fault

import (
	"strings"
	"unicode/utf8"
)

// A Source is the text of a program or component.
type Source struct {
	Name string // as the user knows the file; may be empty
	Text string
	// Billed is set for a session's turn, whose text counts while anything points into it.
	Billed bool
}

// A Place is a byte offset in a source. Lines are counted only when asked for.
type Place struct {
	Source *Source
	Offset int
}

// LineColumn counts from 1, and columns in code points. No place gives 0, 0.
func (p Place) LineColumn() (line, column int) {
	if p.Source == nil {
		return 0, 0
	}
	before, _ := p.Line()
	return strings.Count(p.Source.Text[:p.Offset], "\n") + 1, utf8.RuneCountInString(before) + 1
}

// Line returns the text of p's line on each side of p.
func (p Place) Line() (before, after string) {
	if p.Source == nil {
		return "", ""
	}
	before, after = p.Source.Text[:p.Offset], p.Source.Text[p.Offset:]
	after, _, _ = strings.Cut(after, "\n")
	before = before[strings.LastIndexByte(before, '\n')+1:]
	return strings.TrimPrefix(before, "\ufeff"), strings.TrimSuffix(after, "\r")
}
