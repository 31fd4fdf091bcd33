package jsondoc

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// A Node is a value in a document, or the lack of one. Reading a Node as what
// it is not records a fault; reading a missing Node gives a zero value.
type Node struct {
	doc    *Document
	item   *item  // nil if missing
	label  string // for people: workflow.components[0].id
	path   string // for envelopes: a JSON Pointer
	sealed bool   // path has stopped at a key of the user's choosing
}

// Root returns the document's value.
func (d *Document) Root() Node { return Node{doc: d, item: d.root} }

// Err returns the first fault, as a *diag.Diagnostic, or nil.
func (d *Document) Err() error {
	if d.err == nil && d.root.repeated != nil {
		d.Root().failRepeated()
		d.err.Path = nil
	}
	if d.err == nil {
		return nil
	}
	return d.err
}

// Present reports whether there is a value.
func (n Node) Present() bool { return n.item != nil }

// Place returns where the value starts, or no place.
func (n Node) Place() fault.Place {
	if n.item == nil {
		return fault.Place{}
	}
	return n.doc.place(n.item.from)
}

// Fail records that the value is at fault, unless an earlier one was. The
// message follows the value's name. The result can take a hint or another code.
func (n Node) Fail(format string, args ...any) *diag.Diagnostic {
	return n.fail(n.doc.rules.Invalid, n.Place(), format, args...)
}

// FailAs is Fail with another code.
func (n Node) FailAs(code diag.Code, format string, args ...any) *diag.Diagnostic {
	return n.fail(code, n.Place(), format, args...)
}

func (n Node) fail(code diag.Code, p fault.Place, format string, args ...any) *diag.Diagnostic {
	if n.doc.err != nil {
		return &diag.Diagnostic{Code: code} // nobody will see it, so no lines are counted
	}
	label := n.label
	if label == "" {
		label = "the document"
	}
	n.doc.err = n.doc.rules.Fail(code, p, "%s "+format, append([]any{label}, args...)...).WithPath(n.path)
	return n.doc.err
}

func (n Node) failRepeated() {
	again := n.item.repeated
	_ = n.fail(n.doc.rules.Duplicate, n.doc.place(again.keyAt), "repeats the key %q", again.key)
}

// Sealed returns n such that faults anywhere inside it take n's path.
func (n Node) Sealed() Node {
	n.sealed = true
	return n
}

func (n Node) child(it *item, label, segment string) Node {
	n.item, n.label = it, strings.TrimPrefix(n.label+label, ".")
	if !n.sealed {
		n.path += "/" + segment
	}
	return n
}

func (n Node) text() string { return n.doc.source.Text[n.item.from:n.item.to] }

// is reports whether the value starts with one of firsts, and faults one that does not.
func (n Node) is(firsts, what string) bool {
	if n.item == nil {
		return false
	}
	ok := startsWith(n.text(), firsts)
	if !ok {
		d := n.Fail("must be %s", what)
		if n.text() == "null" {
			d.WithHint("null never stands for a missing key: leave the key out")
		}
	}
	return ok
}

func (n Node) isObject() bool {
	if !n.is("{", "an object") {
		return false
	}
	if n.item.repeated != nil && slices.Contains(n.item.members, n.item.repeated) {
		n.failRepeated()
	}
	return true
}

// Object checks that the value is an object with no key but these, and returns it.
func (n Node) Object(keys ...string) Node {
	if n.item != nil && len(keys) > 0 && !startsWith(n.text(), "{n") { // null has a hint of its own
		n.Fail("must be an object").WithHint("its keys are %s", strings.Join(keys, ", "))
	}
	if !n.isObject() {
		n.item = nil
		return n
	}
	for _, m := range n.item.members {
		if !slices.Contains(keys, m.key) {
			d := n.fail(n.doc.rules.Invalid, n.doc.place(m.keyAt), "has the unknown key %q", m.key)
			if near := fault.Nearest(m.key, keys); near != "" {
				d.WithHint("did you mean %q?", near)
			} else if len(keys) > 0 {
				d.WithHint("its keys are %s", strings.Join(keys, ", "))
			}
			break
		}
	}
	return n
}

// Get returns the member with a key that the schema knows. It may be missing.
func (n Node) Get(key string) Node {
	var found *item
	if n.is("{", "an object") {
		if i := slices.IndexFunc(n.item.members, func(m *item) bool { return m.key == key }); i >= 0 {
			found = n.item.members[i]
		}
	}
	return n.child(found, "."+key, key)
}

// Need is Get for a required key.
func (n Node) Need(key string) Node {
	member := n.Get(key)
	if n.Present() && !member.Present() {
		_ = member.fail(n.doc.rules.Missing, n.Place(), "is required")
	}
	return member
}

// Follow returns the value at a JSON Pointer, which is required.
func (n Node) Follow(pointer string) Node {
	n = n.Sealed()
	for _, segment := range strings.Split(pointer, "/")[1:] {
		if !n.Present() || !startsWith(n.text(), "[") {
			n = n.Need(strings.ReplaceAll(strings.ReplaceAll(segment, "~1", "/"), "~0", "~"))
			continue
		}
		items := n.Items(MaxNodes)
		i, err := strconv.Atoi(segment)
		if err != nil || i < 0 || i >= len(items) || segment != strconv.Itoa(i) {
			n.Fail("has no item %q; it has %d", segment, len(items))
			return n.child(nil, "", "")
		}
		n = items[i]
	}
	return n
}

// Members ranges, in the document's order, over an object of at most limit
// keys of the user's choosing. Those keys stay out of paths.
func (n Node) Members(limit int) iter.Seq2[string, Node] {
	return func(yield func(string, Node) bool) {
		if !n.isObject() || !n.fits(limit) {
			return
		}
		for _, m := range n.item.members {
			if !yield(m.key, n.Sealed().child(m, "."+m.key, "")) {
				return
			}
		}
	}
}

// Items returns the members of an array of at most limit.
func (n Node) Items(limit int) []Node {
	if !n.is("[", "an array") || !n.fits(limit) {
		return nil
	}
	items := make([]Node, len(n.item.members))
	for i, m := range n.item.members {
		index := strconv.Itoa(i)
		items[i] = n.child(m, "["+index+"]", index)
	}
	return items
}

func (n Node) fits(limit int) bool {
	ok := len(n.item.members) <= limit
	if !ok {
		n.Fail("has %d entries; the limit is %d", len(n.item.members), limit)
	}
	return ok
}

// Raw returns the text of any value.
func (n Node) Raw() json.RawMessage {
	if n.item == nil {
		return nil
	}
	if n.item.repeated != nil {
		n.failRepeated()
	}
	return json.RawMessage(n.text())
}

// RawObject returns the text of an object with any keys.
func (n Node) RawObject() json.RawMessage {
	if !n.is("{", "an object") {
		return nil
	}
	return n.Raw()
}

// Bool returns a boolean.
func (n Node) Bool() bool { return n.is("tf", "true or false") && n.text() == "true" }

// Int returns an integer from low to high. 1.0 is not an integer.
func (n Node) Int(low, high int64) int64 {
	if n.item == nil {
		return 0
	}
	i, err := strconv.ParseInt(n.text(), 10, 64)
	switch {
	case err == nil && low <= i && i <= high:
		return i
	case low == high:
		n.Fail("must be the integer %d", low)
	default:
		n.Fail("must be an integer from %d to %d", low, high)
	}
	return 0
}

// Float returns a number from low to high.
func (n Node) Float(low, high float64) float64 {
	if n.item == nil {
		return 0
	}
	f, err := strconv.ParseFloat(n.text(), 64)
	if err != nil || f < low || f > high {
		n.Fail("must be a number from %v to %v", low, high)
		return 0
	}
	return f
}

// Text returns a string of low to high bytes.
func (n Node) Text(low, high int) string {
	what := "a string of " + strconv.Itoa(low) + " to " + strconv.Itoa(high) + " bytes"
	return n.Match(what, func(s string) bool { return low <= len(s) && len(s) <= high })
}

// Match returns a string that ok accepts; what describes those.
func (n Node) Match(what string, ok func(string) bool) string {
	if !n.is(`"`, what) {
		return ""
	}
	s := unquote(n.text())
	if !ok(s) {
		n.Fail("must be %s", what)
		return ""
	}
	return s
}

// OneOf returns one of the given strings.
func (n Node) OneOf(choices ...string) string {
	return n.Match("one of: "+strings.Join(choices, ", "), func(s string) bool { return slices.Contains(choices, s) })
}

// ID returns a string that bundle.IsID accepts.
func (n Node) ID() string { return n.Match(bundle.IDRule, bundle.IsID) }

// File returns a file name that is Confined.
func (n Node) File() string {
	return n.Match(`a relative path under this file's folder, without ".."`, Confined)
}

// Sets of characters for IsWord.
const (
	Lower        = "abcdefghijklmnopqrstuvwxyz"
	Digits       = "0123456789"
	Alphanumeric = Lower + "ABCDEFGHIJKLMNOPQRSTUVWXYZ" + Digits
)

// IsWord reports whether s is one of first and then any of rest, in at most limit bytes.
func IsWord(s, first, rest string, limit int) bool {
	return len(s) <= limit && startsWith(s, first) && strings.Trim(s[1:], rest) == ""
}
