package check

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// maxListed bounds the keys that a hint lists.
const maxListed = 24

func (r *record) names() []string {
	names := make([]string, len(r.fields))
	for i := range r.fields {
		names[i] = r.fields[i].name
	}
	return names
}

// misspelt returns the name that word is a slip of the fingers for, or "".
func misspelt(word string, names []string) string {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = value.Folded(clip(name))
	}
	if near := fault.Nearest(value.Folded(clip(word)), folded); near != "" {
		return names[slices.Index(folded, near)]
	}
	return ""
}

// nearest is misspelt, or else the only name that has word in it or is in word, as total_cents has total.
func nearest(word string, names []string) (near string) {
	if near = misspelt(word, names); near != "" {
		return near
	}
	word = value.Folded(word)
	for _, name := range names {
		if other := value.Folded(name); min(len(word), len(other)) > 1 && (strings.Contains(other, word) || strings.Contains(word, other)) {
			if near != "" {
				return ""
			}
			near = name
		}
	}
	return near
}

// isSlip reports whether word is so like one of the names that it can hardly be meant as another, and returns that.
func isSlip(word string, names []string) (string, bool) {
	near := misspelt(word, names)
	return near, len(word) >= 4 && near != "" && strings.EqualFold(near[:1], word[:1])
}

func quoted(name string) string { return strconv.Quote(clip(name)) }

// asKey writes a key as a keyword, if it can be one.
func asKey(name string) string {
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_?!*.", r)
	}
	if name == "" || strings.ContainsFunc(name, isOdd) {
		return quoted(name)
	}
	return ":" + clip(name)
}

func listed(lead string, names []string, write func(string) string) string {
	if len(names) == 0 {
		return lead + " none"
	}
	for _, name := range names[:min(len(names), maxListed)] {
		lead += " " + write(name)
	}
	if len(names) > maxListed {
		lead += " …"
	}
	return lead
}

// choices lists the names, after the one that is nearest to word.
func choices(word string, names []string, lead string, write func(string) string) string {
	if near := nearest(word, names); near != "" {
		lead = "did you mean " + write(near) + "? " + lead
	}
	return listed(lead, names, write)
}

func (m *miss) String() string {
	if m == nil {
		return ""
	}
	return "the nil comes from reading " + asKey(m.key) + ": " + choices(m.key, m.record.names(), "that map has the keys", asKey)
}

// whereIs says in which field of r a key is to be found, if it is only one level further down.
func (r *record) whereIs(key string) string {
	for _, f := range r.fields {
		if f.shape.isOrNil(isMap) && f.shape.record.index(value.Underscored(key)) >= 0 {
			return "it is under " + asKey(f.name) + ": write (get-in m [" + asKey(f.name) + " " + asKey(key) + "])"
		}
	}
	return ""
}

func missHint(key string, r *record) string {
	where := r.whereIs(key)
	switch {
	case r.envelope && where != "":
		return "a tool answers {:status :ok :value v}, so " + where
	case r.envelope:
		return "a tool answers {:status :ok :value v}, or {:status :error :kind k :reason r}"
	case where != "" && misspelt(key, r.names()) == "":
		return where + "; " + listed("the keys are", r.names(), asKey)
	}
	return choices(key, r.names(), "the keys are", asKey)
}
