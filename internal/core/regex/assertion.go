package regex

import (
	"strings"
	"unicode/utf8"
)

// An assertion is a test of a position.
type assertion uint8

// The assertions. Those that have an escape are in the order of assertionLetters.
const (
	textStart assertion = iota
	textEnd
	lastLineEnd
	previousEnd
	wordEdge
	notWordEdge
	lineStart
	lineEnd

	assertionLetters = "AzZGbB"
)

// holds tests offset pos of s, given where the previous match ended.
func (a assertion) holds(s string, pos, previous int, f flags) bool {
	switch a {
	case textStart:
		return pos == 0
	case textEnd:
		return pos == len(s)
	case previousEnd:
		return pos == previous
	case wordEdge, notWordEdge:
		before, _ := utf8.DecodeLastRuneInString(s[:pos])
		after, _ := utf8.DecodeRuneInString(s[pos:])
		return (isWord(before) != isWord(after)) == (a == wordEdge)
	case lineStart: // in Java no line starts at the end of the text, even an empty text
		before, _ := utf8.DecodeLastRuneInString(s[:pos])
		return pos < len(s) && (pos == 0 || isLineEnd(before, f) && !splitsCRLF(s, pos, f))
	case lineEnd, lastLineEnd:
	}
	if pos == len(s) {
		return true
	}
	after, size := utf8.DecodeRuneInString(s[pos:])
	last := pos+size == len(s) || s[pos:] == "\r\n"
	return (last || a == lineEnd) && isLineEnd(after, f) && !splitsCRLF(s, pos, f)
}

// firstBytes returns the bytes before which a may hold.
func (a assertion) firstBytes() byteSet {
	var b byteSet
	if a == lineEnd || a == lastLineEnd {
		for _, c := range []byte(lineEnds) {
			b.add(c)
		}
	} else if a != textEnd {
		b = allBytes()
	}
	return b
}

func isLineEnd(r rune, f flags) bool {
	return r == '\n' || f&unixLines == 0 && strings.ContainsRune(lineEnds, r)
}

func splitsCRLF(s string, pos int, f flags) bool {
	return f&unixLines == 0 && pos > 0 && s[pos-1] == '\r' && s[pos] == '\n'
}
