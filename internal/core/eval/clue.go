package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// These word what a program had in hand, for an error's Clue. Each looks at a bounded part of it, and names keys but no values.

const (
	parseAdvice = "read it with json/parse-string first"
	shownKeys   = 40
	longestKey  = 64
)

// shapeClue says what the Brief of a value of the wrong type leaves out, if anything.
func shapeClue(got value.Value, need, brief string) string {
	switch g := value.GlanceAt(got); {
	case got.Is(value.KindString) && value.LooksLikeJSON(got.Text()):
		return "that string looks like JSON: " + parseAdvice
	case got.Is(value.KindString) && strings.HasSuffix(need, "a number") && isNumeral(got.Text()):
		return "that string holds a number: read it with parse-long or parse-double"
	case got.Is(value.KindMap) && got.Len() == 1 && strings.HasSuffix(need, "a string"):
		return "the text is probably under " + got.SomeKeys(1)[0].Brief()
	case g.Value.Is(value.KindMap) && strings.Contains(brief, "..."):
		return "it is " + shapeOf(g)
	}
	return ""
}

func isNumeral(s string) bool {
	digits := strings.TrimPrefix(s, "-")
	return digits != "" && len(digits) < 32 && strings.Trim(digits, "0123456789.") == "" && strings.Count(digits, ".") < 2
}

// NotAnIndex is Mismatch for a key of a vector that is no integer.
func NotAnIndex(vector, key value.Value, need string) *fault.Error {
	e := Mismatch(key, need)
	if key.IsName() {
		e.Clue = "it is " + shapeOf(value.GlanceAt(vector)) + "; to reach each item use map"
	}
	return e
}

func shapeOf(g value.Glance) string {
	switch v := g.Value; {
	case g.Items == 0:
		return "an empty vector"
	case g.Items > 0 && v.Is(value.KindMap):
		return "a vector of " + Plural(g.Items, "item") + ", and " + KeysOf(v, "the first is a map that")
	case g.Items > 0:
		return "a vector of " + Plural(g.Items, "item") + ", and the first is of type " + v.TypeName()
	case v.Is(value.KindMap):
		return KeysOf(v, "a map that")
	}
	return "a value of type " + g.Value.TypeName()
}

// NoteUnread is told of a text that could not be parsed as a number. With a digit in it, it was probably meant for one.
func (t *Thread) NoteUnread(text value.Value) {
	const longestAmount = 32
	if t.Unread == "" && text.Len() <= longestAmount && strings.ContainsAny(text.Text(), "0123456789") {
		t.Unread = text.Brief()
	}
}

// UnreadClue explains a nil by t.Unread.
func (t *Thread) UnreadClue() string {
	return "the nil may come from parsing " + t.Unread + ": parse-long takes no fraction, and neither it nor parse-double takes a comma or a unit"
}

// NilClue says where a nil may have come from, given the latest miss.
func NilClue(miss value.Miss) string {
	if !miss.IsKnown() {
		return "the data may hold null there, or a search found nothing: give a default with (or x …), or drop nils with keep or (remove nil? xs)"
	}
	return MissClue(miss)
}

// BlankClue explains a program that has ended well, but probably by a lookup or a parse that missed. Otherwise it is "".
func BlankClue(t *Thread, result value.Value) string {
	const sample = 8
	isBlank := result.IsNil() && t.Prints.Lines.Empty() || result.Is(value.KindVector) && result.Len() > 0
	for i := 0; isBlank && result.Is(value.KindVector) && i < sample; i++ {
		isBlank = result.At(i).IsNil()
	}
	switch miss := t.LastMiss(); {
	case t.SkippedUnread && t.Unread != "":
		return "a total skipped a nil, and " + t.UnreadClue()
	case !miss.IsKnown():
	case isBlank:
		return MissClue(miss)
	case miss.Key.IsName() && (miss.In.Items >= 0 || hasSpellingOf(miss.In.Value, miss.Key) || isNothing(result) && betterKey(miss.In.Value, miss.Key) != ""):
		return "a lookup gave nil in " + misreading(miss)
	}
	return ""
}

// isNothing reports whether v is what counting, filtering or grouping by a missing key gives.
func isNothing(v value.Value) bool {
	isGroupOfNil := v.Is(value.KindMap) && v.Len() == 1 && v.SomeKeys(1)[0].IsNil()
	return v.IsInt() && v.Int() == 0 || v.IsCollection() && v.Len() == 0 || isGroupOfNil
}

// hasSpellingOf reports whether m is a map with key in some spelling.
func hasSpellingOf(m, key value.Value) bool {
	return m.Is(value.KindMap) && slices.ContainsFunc(m.SomeKeys(shownKeys), func(k value.Value) bool { return isSpellingOf(k, key) })
}

// MissClue says how a miss could explain a nil.
func MissClue(miss value.Miss) string {
	if miss.Key.IsNil() {
		return "the nil may come from parsing JSON: " + unparsed(miss.In)
	}
	return "the nil may come from " + misreading(miss)
}

// misreading says what a key was read from, and what was probably meant.
func misreading(miss value.Miss) string {
	in, key := miss.In, miss.Key.Brief()
	text := "reading " + key
	switch {
	case in.Is(value.KindMap) && slices.ContainsFunc(in.Value.SomeKeys(shownKeys), func(k value.Value) bool { return k.Is(value.KindKeyword) && k.Text() == "retryable?" }):
		return text + " of a tool call that failed: look at its :reason and :details"
	case in.Is(value.KindMap):
		return text + ": " + KeysOf(in.Value, "that map") + betterKey(in.Value, miss.Key)
	case in.Is(value.KindString) && value.LooksLikeJSON(in.Value.Text()):
		return text + " of a string that looks like JSON: " + parseAdvice
	case in.Is(value.KindString) && in.Value.Len() == 1:
		return text + " of one character: the items of a string are its characters, so split or parse it first"
	case in.Is(value.KindString):
		return text + " of a string, which has no keys"
	case in.Items == 2 && in.Value.IsName():
		return text + " of a pair that starts with " + in.Value.Brief() + ": the items of a map are [key value] pairs, so first read the key that holds the rows, or use vals"
	case hasSpellingOf(in.Value, miss.Key):
		return text + " of " + shapeOf(in) + "; write (map " + key + " xs) for all, or (" + key + " (first xs)) for one"
	}
	return text + " of " + shapeOf(in)
}

func unparsed(g value.Glance) string {
	if g.Is(value.KindString) {
		return "the text is not JSON, and starts " + strconv.Quote(value.Clip(g.Value.Text(), 40))
	}
	return "only a string can be parsed, and that is already " + shapeOf(g)
}

// betterKey names the key that was probably meant, in m or further down.
func betterKey(m, missed value.Value) string {
	const most = 100
	if !m.Is(value.KindMap) || !missed.IsName() || missed.Len() > longestKey {
		return ""
	}
	var names []string
	var keys []value.Value
	for _, key := range m.SomeKeys(most) {
		if !key.IsName() {
			continue
		} else if isSpellingOf(key, missed) {
			return "; did you mean " + key.Brief() + "?"
		}
		names, keys = append(names, key.Text()), append(keys, key)
	}
	if path := value.Beneath(m, false, func(key value.Value) bool { return isSpellingOf(key, missed) }); path != nil {
		return "; there is one further down, at [" + strings.Join(path, " ") + "]"
	}
	if near := fault.Nearest(missed.Text(), names); near != "" {
		return "; did you mean " + keys[slices.Index(names, near)].Brief() + "?"
	}
	return ""
}

// Slip returns an error if a failed read of key from an item cannot have been meant:
// the item is no map, or has the key in another spelling, or further down.
func Slip(t *Thread, item, key value.Value) error {
	const searchSteps = 64
	if err := t.Step(searchSteps); err != nil {
		return err
	}
	meant := func(k value.Value) bool { return isSpellingOf(k, key) }
	if item.Is(value.KindMap) && !hasSpellingOf(item, key) && value.Beneath(item, true, meant) == nil {
		return nil
	}
	e := fault.New(fault.TypeError, "no item has this key")
	e.Detail = key.Brief()
	e.Clue = "it is " + misreading(value.Miss{In: value.GlanceAt(item), Key: key})
	return e
}

// isSpellingOf reports whether two keys differ at most in letter case, - and _.
func isSpellingOf(a, b value.Value) bool {
	bare := func(key value.Value) string {
		return strings.ReplaceAll(strings.ReplaceAll(key.Text(), "_", ""), "-", "")
	}
	return a.IsName() && b.IsName() && max(a.Len(), b.Len()) <= longestKey && strings.EqualFold(bare(a), bare(b))
}

// KeysOf says which keys a map, or nil, has.
func KeysOf(m value.Value, subject string) string {
	if m.Len() == 0 {
		return subject + " is empty"
	}
	parts := []string{subject, "has the keys"}
	for _, key := range m.SomeKeys(shownKeys) {
		parts = append(parts, key.Brief())
	}
	if m.Len() > shownKeys {
		parts = append(parts, "…")
	}
	return strings.Join(parts, " ")
}
