package fleet

import "bytes"

// withoutComments returns text with spaces for its comments and trailing commas, so that every offset and line stays.
func withoutComments(text []byte) []byte {
	text = bytes.Clone(text)
	comma := -1 // with nothing of weight after it so far
	for i := 0; i < len(text); i++ {
		if n := commentLength(text[i:]); n > 0 {
			blank(text[i : i+n])
			i += n - 1
			continue
		}
		switch text[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case ',':
			comma = i
			continue
		case '}', ']':
			if comma >= 0 {
				text[comma] = ' '
			}
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		}
		comma = -1
	}
	return text
}

func blank(comment []byte) {
	for i, c := range comment {
		if c != '\n' && c != '\r' {
			comment[i] = ' '
		}
	}
}

// commentLength returns that of the comment that text starts with, or 0. One that is never closed is none.
func commentLength(text []byte) int {
	if bytes.HasPrefix(text, []byte("//")) {
		if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	}
	if rest, ok := bytes.CutPrefix(text, []byte("/*")); ok {
		if end := bytes.Index(rest, []byte("*/")); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}
