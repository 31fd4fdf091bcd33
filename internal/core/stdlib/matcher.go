package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var matchers = []eval.Builtin{{
	Name: "re-matcher", Args: "[re s]", Fn: newMatcher,
	Doc:      "Returns a Matcher, which finds the matches of re in s one by one.",
	Examples: examples{{Source: `(let [m (re-matcher #"(a)(b)?" "xa")] (re-find m))`, Want: `["a" "a" nil]`}},
	Traits:   hasEffects,
}, {
	Name: "re-groups", Args: "[matcher]", Fn: methodOf(matcherClass, matcherGroups),
	Doc:      "Returns the current match, as re-find gives one.",
	Examples: examples{{Source: `(let [m (re-matcher #"(a)(b)?" "xa")] (.find m) (re-groups m))`, Want: `["a" "a" nil]`}},
	Traits:   hasEffects,
}}

func javaMatchers() []eval.Builtin {
	return []eval.Builtin{{
		Name: ".matcher", Args: "[re s]", Fn: newMatcher,
		Doc:      "Is re-matcher.",
		Examples: examples{{Source: `(.find (.matcher #"a" "b"))`, Want: `false`}},
		Traits:   hasEffects,
	}, {
		Name: ".find", Args: "[matcher]", Fn: methodOf(matcherClass, matcherFind),
		Doc:      "Moves to the next match, and tells whether there is one.",
		Examples: examples{{Source: `(let [m (re-matcher #"(a)(b)?" "xa")] [(.find m) (.find m)])`, Want: `[true false]`}},
		Traits:   hasEffects,
	}, {
		Name: "Matcher/re-find", Args: "[matcher]", Fn: methodOf(matcherClass, matcherNext),
		Doc:      "Is what (re-find matcher) calls: it returns the next match, or nil.",
		Examples: examples{{Source: `(re-find (re-matcher #"a+" "baa"))`, Want: `"aa"`}},
		Traits:   hasEffects,
	}, {
		Name: "Matcher/.matches", Args: "[matcher]", Fn: methodOf(matcherClass, matcherMatches),
		Doc:      "Is what (.matches matcher) calls: it tries to match the whole text.",
		Examples: examples{{Source: `(let [m (re-matcher #"(a)(b)?" "xa")] (.matches m))`, Want: `false`}},
		Traits:   hasEffects,
	}, {
		Name: ".group", Args: "[matcher] [matcher group]", Fn: groupMethod(groupText),
		Doc:      "Returns the text of the current match, or of its group with a number or a name.",
		Examples: examples{{Source: `(let [m (re-matcher #"(a)(b)?" "xa")] (.find m) (.group m 1))`, Want: `"a"`}},
		Traits:   hasEffects,
	}, {
		Name: ".start", Args: "[matcher] [matcher group]", Fn: groupMethod(groupStart),
		Doc:      "Returns the index at which that starts, or -1.",
		Examples: examples{{Source: `(let [m (re-matcher #"(a)(b)?" "xa")] (.find m) (.start m))`, Want: `1`}},
		Traits:   hasEffects,
	}, {
		Name: ".end", Args: "[matcher] [matcher group]", Fn: groupMethod(groupEnd),
		Doc:      "Returns the index after its end, or -1.",
		Examples: examples{{Source: `(let [m (re-matcher #"(a)(b)?" "xa")] (.find m) (.end m))`, Want: `2`}},
		Traits:   hasEffects,
	}, {
		Name: ".groupCount", Args: "[matcher]", Fn: methodOf(matcherClass, matcherGroupCount),
		Doc:      "Returns how many groups a Matcher's regex has.",
		Examples: examples{{Source: `(let [m (re-matcher #"(a)(b)?" "xa")] (.groupCount m))`, Want: `2`}},
	}, {
		Name: "Pattern/matches", Args: "[pattern s]", Fn: ofStrings(patternMatches),
		Doc:      "Is .matches, with the pattern first.",
		Examples: examples{{Source: `(Pattern/matches "a+" "aa")`, Want: `true`}},
	}, {
		Name: "Pattern/CASE_INSENSITIVE", Const: value.Int(2),
		Doc:      "The flag (?i), for Pattern/compile.",
		Examples: examples{{Source: `(Pattern/compile "a" Pattern/CASE_INSENSITIVE)`, Want: `#"(?i)a"`}},
	}, {
		Name: "Pattern/MULTILINE", Const: value.Int(8),
		Doc:      "The flag (?m), for Pattern/compile.",
		Examples: examples{{Source: `(Pattern/compile "a" Pattern/MULTILINE)`, Want: `#"(?m)a"`}},
	}, {
		Name: "Pattern/DOTALL", Const: value.Int(32),
		Doc:      "The flag (?s), for Pattern/compile.",
		Examples: examples{{Source: `(Pattern/compile "a" Pattern/DOTALL)`, Want: `#"(?s)a"`}},
	}}
}

// A Matcher's parts are its regex and its text. Its state is nil at first,
// then a vector of the offsets of a match and its groups, and false after the last.
const matcherClass = "java.util.regex.Matcher"

func newMatcher(t *eval.Thread, a eval.Args) (value.Value, error) {
	if _, err := regexSearch(t, a); err != nil {
		return value.Nil, err
	}
	return newJavaObject(t, matcherClass, value.Nil, a...), nil
}

// searchOf returns a Matcher's search, at any current match.
func searchOf(t *eval.Thread, o *javaObject) textSearch {
	m := textSearch{t: t, re: regexOf(o.parts[0]), in: o.parts[1]}
	if state := t.Content(o.cell); state.Truthy() && t.Step(state.Len()) == nil && t.Reserve(state.Len(), 8) == nil {
		offsets := make([]int, state.Len())
		for i := range offsets {
			offsets[i] = int(state.At(i).Int())
		}
		m.begun = m.take(offsets, nil)
	}
	return m
}

// keepMatch makes the outcome of a search the Matcher's state.
func keepMatch(t *eval.Thread, o *javaObject, m *textSearch, found bool) (value.Value, error) {
	state := value.False
	if found && t.Step(len(m.groups)) == nil {
		var items []value.Value
		state, items = t.MakeVector(len(m.groups))
		for i := range items {
			items[i] = value.Int(int64(m.groups[i]))
		}
		t.Hold(state)
	}
	*t.Edit(o.cell) = state.Shared()
	return value.Bool(found), t.Err()
}

func matcherFind(t *eval.Thread, o *javaObject, _ eval.Args) (value.Value, error) {
	m := searchOf(t, o)
	return keepMatch(t, o, &m, (m.begun || t.Content(o.cell).IsNil()) && m.next())
}

func matcherMatches(t *eval.Thread, o *javaObject, _ eval.Args) (value.Value, error) {
	m := searchOf(t, o)
	found := m.take(t.Matcher.Match(&t.Meter, m.re, m.in.Text()))
	if !found && t.Err() == nil { // as in Java, .find may then start afresh
		*t.Edit(o.cell) = value.Nil
		return value.False, nil
	}
	return keepMatch(t, o, &m, found)
}

func matcherNext(t *eval.Thread, o *javaObject, a eval.Args) (value.Value, error) {
	if found, err := matcherFind(t, o, a); err != nil || !found.Truthy() {
		return value.Nil, err
	}
	return matcherGroups(t, o, a)
}

func noMatch() error {
	return fault.New(fault.JavaDomainError, "the Matcher is at no match").WithClass(fault.IllegalState).WithHint("test .find or .matches first")
}

func matcherGroups(t *eval.Thread, o *javaObject, _ eval.Args) (value.Value, error) {
	m := searchOf(t, o)
	if !m.begun {
		return value.Nil, noMatch()
	}
	return m.match()
}

func matcherGroupCount(_ *eval.Thread, o *javaObject, _ eval.Args) (value.Value, error) {
	return value.Int(int64(regexOf(o.parts[0]).Groups())), nil
}

// groupMethod makes a method that reads the group that any second argument names.
func groupMethod(read func(m *textSearch, group int) value.Value) eval.Func {
	return methodOf(matcherClass, func(t *eval.Thread, o *javaObject, a eval.Args) (_ value.Value, err error) {
		var group int
		m, class := searchOf(t, o), fault.IndexOutOfBounds
		if len(a) == 2 && a[1].Is(value.KindString) {
			group, class = m.re.GroupIndex(a[1].Text()), fault.IllegalArgument
			err = t.Scan(a[1].Len())
		} else {
			group, err = optionalInt(a, 1, 0)
		}
		switch {
		case err != nil:
			return value.Nil, err
		case !m.begun:
			return value.Nil, noMatch()
		case group < 0 || group > m.re.Groups():
			return value.Nil, badJavaValue(a[1], "the regex has no such group").WithClass(class)
		}
		return read(&m, group), nil
	})
}

func groupText(m *textSearch, group int) value.Value  { return m.group(group) }
func groupStart(m *textSearch, group int) value.Value { return charactersBefore(m, m.groups[2*group]) }
func groupEnd(m *textSearch, group int) value.Value   { return charactersBefore(m, m.groups[2*group+1]) }

func charactersBefore(m *textSearch, offset int) value.Value {
	if offset < 0 {
		return value.Int(-1)
	}
	return value.Int(int64(m.t.CharCount(m.t.Substring(m.in, 0, offset))))
}

func patternMatches(t *eval.Thread, a eval.Args) (value.Value, error) {
	a[0], a[1] = a[1], a[0]
	return byPattern(javaMatches)(t, a)
}

func patternCompile(t *eval.Thread, a eval.Args) (value.Value, error) {
	flags, err := optionalInt(a, 1, 0)
	switch {
	case err != nil:
		return value.Nil, err
	case !a[0].Is(value.KindString):
		return value.Nil, wantJavaType(a, 0, "a string")
	case flags&^(2|8|32) != 0:
		return value.Nil, wantJavaType(a, 1, "a sum of CASE_INSENSITIVE, MULTILINE and DOTALL")
	}
	b := value.TextBuilder{Heap: &t.Heap}
	for i, flag := range [...]string{"(?i)", "(?m)", "(?s)"} {
		if flags&(2<<(2*i)) != 0 {
			b.Add(flag)
		}
	}
	b.Add(a[0].Text())
	if a[0], err = b.Done(); err != nil {
		return value.Nil, err
	}
	return rePattern(t, a)
}
