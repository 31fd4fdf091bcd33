package catalog

import (
	"bytes"
	"slices"
	"strings"
)

// stems returns the stems of the words in text, with a space on both sides of each.
// A word in camelCase counts both whole and in its parts, since GitHub is one word and readFile is two.
func stems(text string) string {
	out := append(make([]byte, 0, len(text)+2), ' ')
	word, part := 0, 0 // where each began
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text) || !inWord(text[i]):
			if part > word {
				out = appendStem(out, text[part:i])
			}
			out = appendStem(out, text[word:i])
			word, part = i+1, i+1
		case i > part && isUpper(text[i]) && startsPart(text, i):
			out, part = appendStem(out, text[part:i]), i
		}
	}
	return strings.ToLower(string(out)) // for letters beyond ASCII
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func inWord(c byte) bool  { return isLower(c) || isUpper(c) || '0' <= c && c <= '9' || c >= 0x80 }

// startsPart reports whether the capital at i begins a part of a word, as in getURL and URLPath, but not URLs.
func startsPart(text string, i int) bool {
	return !isUpper(text[i-1]) || i+2 < len(text) && isLower(text[i+1]) && isLower(text[i+2])
}

// appendStem adds a word without its English ending, so that creates, created and creating are all one.
func appendStem(out []byte, word string) []byte {
	if word == "" {
		return out
	}
	start := len(out)
	for _, c := range []byte(word) {
		if isUpper(c) {
			c += 'a' - 'A'
		}
		out = append(out, c)
	}
	if last := out[len(out)-1]; last != 's' && last != 'e' && last != 'd' && last != 'g' { // as with most words
		return append(out, ' ')
	}
	cut := func(ending string, leaving int) bool {
		rest := len(out) - len(ending)
		found := rest-start >= leaving && string(out[rest:]) == ending
		if found {
			out = out[:rest]
		}
		return found
	}
	if cut("ies", 2) || cut("ied", 2) {
		return append(out, 'y', ' ')
	}
	if !bytes.HasSuffix(out, []byte("ss")) && !bytes.HasSuffix(out, []byte("us")) {
		cut("s", 2)
	}
	if !cut("ing", 3) && !cut("ed", 3) {
		cut("e", 3)
	} else if n := len(out); n-start > 3 && out[n-1] == out[n-2] && out[n-1] != 'l' && out[n-1] != 's' {
		out = out[:n-1] // running
	}
	return append(out, ' ')
}

// fillers say nothing of what a tool does.
const fillers = " a an and are as at by for from how i in into is it me my of on or that the to with "

// alike has the stems that servers choose among to name one thing.
var alike = [...][]string{
	{" creat ", " add ", " new ", " mak "},
	{" delet ", " remov "},
	{" updat ", " edit ", " modify ", " chang "},
	{" search ", " find ", " query ", " lookup "},
	{" get ", " read ", " fetch ", " retriev ", " show "},
	{" send ", " post "},
	{" writ ", " sav "},
	{" directory ", " folder ", " dir "},
}

// A term is one word of a query.
type term struct {
	whole string // as stems has it
	alike []string
}

// A query has few words, which bounds the cost of a search.
const (
	maxQueryBytes = 256
	maxTerms      = 12
)

func termsOf(query string) (terms []term) {
	for word := range strings.FieldsSeq(stems(query[:min(len(query), maxQueryBytes)])) {
		t := term{whole: " " + word + " "}
		isNew := !slices.ContainsFunc(terms, func(other term) bool { return other.whole == t.whole })
		for _, group := range &alike {
			if slices.Contains(group, t.whole) {
				t.alike = group
			}
		}
		if isNew && len(terms) < maxTerms && !strings.Contains(fillers, t.whole) {
			terms = append(terms, t)
		}
	}
	return terms
}

// fit says how well stems have t: 4 for the word itself, 2 for one like it or one that it begins, and else 0.
func (t term) fit(stems string) int {
	const shortestPrefix = len(" repo ")
	// The search starts at a letter, since spaces are everywhere.
	fit, word := 0, t.whole[1:len(t.whole)-1]
	for at := 1; ; at += len(word) {
		i := strings.Index(stems[at:], word)
		if i < 0 {
			break
		}
		switch at += i; {
		case stems[at-1] != ' ':
		case stems[at+len(word)] == ' ':
			return 4
		case len(t.whole) >= shortestPrefix:
			fit = 2
		}
	}
	isHad := func(other string) bool { return term{whole: other}.fit(stems) == 4 }
	if fit == 0 && slices.ContainsFunc(t.alike, isHad) {
		return 2
	}
	return fit
}
