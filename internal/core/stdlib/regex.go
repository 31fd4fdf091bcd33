package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/regex"
	"github.com/ptc/ptc/internal/core/value"
)

var regexes = []eval.Builtin{{
	Name: "regex/re-pattern", Args: "[s]", Fn: rePattern,
	Doc:      "Returns the regex that the string s spells.",
	Examples: examples{{Source: `(re-pattern (str "^" "a+"))`, Want: `#"^a+"`}},
}, {
	Name: "regex/regex?", Args: "[x]", Fn: valueTest(func(v value.Value) bool { return regexOf(v) != nil }),
	Doc:      "Tests whether x is a regex.",
	Examples: examples{{Source: `(map regex? [#"a" "a"])`, Want: `[true false]`}},
}, {
	Name: "regex/re-find", Args: "[re s]", Fn: reFind,
	Doc:      "Returns the first match of re in s, or nil; if re has groups, a match is a vector of its text and theirs.",
	Examples: examples{{Source: `(re-find #"\d+" "row 12")`, Want: `"12"`}, {Source: `(re-find #"(\w)=(\d)?" "a=")`, Want: `["a=" "a" nil]`}},
}, {
	Name: "regex/re-matches", Args: "[re s]", Fn: reMatches,
	Doc:      "Returns the match of re with the whole of s, or nil.",
	Examples: examples{{Source: `(map #(re-matches #"\d+" %) ["12" "12a"])`, Want: `["12" nil]`}},
}, {
	Name: "regex/re-seq", Args: "[re s]", Fn: reSeq,
	Doc:      "Returns all the matches of re in s, or nil if there are none.",
	Examples: examples{{Source: `(re-seq #"\w+" "to be")`, Want: `["to" "be"]`}},
}, {
	Name: "regex/re-split", Args: "[re s]", Fn: reSplit,
	Doc:      "Splits s at the matches of re, and keeps empty pieces at the end.",
	Examples: examples{{Source: `(re-split #";\s*" "a; b;")`, Want: `["a" "b" ""]`}},
}, {
	Name: "regex/extract", Args: "[re s] [re s group]", Fn: reExtract,
	Doc:      "Returns a group, by default the first, of the first match in s of a regex or a pattern string, or nil.",
	Examples: examples{{Source: `(extract #"id=(\w+)" "x id=k7")`, Want: `"k7"`}},
}, {
	Name: "regex/extract-int", Args: "[re s] [re s group] [re s group default]", Fn: reExtractInt,
	Doc:      "Returns what extract finds as an integer, or default if it finds none.",
	Examples: examples{{Source: `(extract-int #"(\d+) ms" "took 40 ms")`, Want: `40`}, {Source: `(extract-int #"(\d+)" "none" 1 0)`, Want: `0`}},
}}

// regexOf returns the pattern that v is, or nil.
func regexOf(v value.Value) *regex.Regexp {
	if re, ok := v.Object().(*eval.Regex); ok {
		return re.Regexp
	}
	return nil
}

func rePattern(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case regexOf(a[0]) != nil:
		return a[0], nil
	case a[0].Is(value.KindString):
		return eval.NewRegex(&t.Heap, a[0].Text())
	}
	return value.Nil, a.Want(0, "a string or a regex")
}

// regexSearch returns the search for the first argument in the second.
func regexSearch(t *eval.Thread, a eval.Args) (textSearch, error) {
	re := regexOf(a[0])
	if re == nil {
		e := a.Want(0, "a regex")
		if regexOf(a[1]) != nil {
			e.Hint = "the regex comes first, and then the text"
		} else if a[0].Is(value.KindString) {
			e.Hint = `write #"..." or call re-pattern`
		}
		return textSearch{}, e
	}
	_, err := a.Str(1)
	return searchForRegex(t, a[1], re), err
}

func reFind(t *eval.Thread, a eval.Args) (value.Value, error) {
	m, err := regexSearch(t, a)
	if err != nil || !m.next() {
		return value.Nil, err
	}
	return m.match()
}

func reMatches(t *eval.Thread, a eval.Args) (value.Value, error) {
	m, err := regexSearch(t, a)
	if err != nil || !m.take(t.Matcher.Match(&t.Meter, m.re, m.in.Text())) {
		return value.Nil, err
	}
	return m.match()
}

func reSeq(t *eval.Thread, a eval.Args) (value.Value, error) {
	m, err := regexSearch(t, a)
	if err != nil || !m.next() {
		return value.Nil, err
	}
	out, err := t.NewBuilder(0)
	if err != nil {
		return value.Nil, err
	}
	for more := true; more; more = m.next() {
		x, err := m.match()
		if err != nil {
			return value.Nil, err
		}
		out.Add(x)
	}
	return out.Done()
}

func reSplit(t *eval.Thread, a eval.Args) (value.Value, error) {
	m, err := regexSearch(t, a)
	if err != nil {
		return value.Nil, err
	}
	return m.split(keepTrailingEmpties)
}

func reExtract(t *eval.Thread, a eval.Args) (value.Value, error) {
	group, err := optionalInt(a, 2, 1)
	if err != nil {
		return value.Nil, err
	}
	if a[0], err = rePattern(t, a); err != nil {
		return value.Nil, err
	}
	m, err := regexSearch(t, a)
	if err != nil || group < 0 || group > m.re.Groups() || !m.next() {
		return value.Nil, err
	}
	return m.group(group), nil
}

func reExtractInt(t *eval.Thread, a eval.Args) (value.Value, error) {
	text, err := reExtract(t, a)
	if err != nil {
		return value.Nil, err
	}
	n := value.Nil
	if !text.IsNil() {
		n = longOrNil(&t.Heap, text.Text())
	}
	if n.IsNil() && len(a) == 4 {
		return a[3], nil
	}
	return n, nil
}
