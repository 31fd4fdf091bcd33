package check

import (
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// A kinds is a set of the kinds of value that the checker tells apart.
type kinds uint16

const (
	isNil kinds = 1 << iota
	isFalse
	isTrue
	isNumber
	isString
	isKeyword
	isSeq // a vector, a list or a stream
	isMap
	isSet
	isFunction
	isInstant
	isOther // only an unknown shape has it

	isBoolean    = isFalse | isTrue
	isFalsy      = isNil | isFalse
	isName       = isString | isKeyword
	isCollection = isSeq | isMap | isSet
	isSeqable    = isCollection | isString | isNil
	isCallable   = isCollection | isKeyword | isFunction
	isAnything   = isOther<<1 - 1
)

// A Shape is a set of values, which has at least all that some expression can give.
// It is immutable, and may contain itself. Outside this package, nil is the shape of which nothing is known.
type Shape struct {
	kinds kinds
	// declared says that it comes from a schema, a signature or the data, and not from the program's own text.
	declared bool
	// converts says that a tool may make one of a value of another kind, as it does an instant of a string.
	converts bool
	whole    bool // its numbers are integers

	texts  []string    // all that its strings and keywords can be; nil for any
	number value.Value // the only number that it can be, or nil
	item   *Shape      // of a sequence or a set
	tuple  []*Shape    // the items of a sequence, if their number is known
	record *record     // of a map
	fn     *function   // nil if it is not known which
	miss   *miss       // the read that gave its nil
}

// A record is what is known of a map.
type record struct {
	fields   []field
	rest     *Shape // the values of all other keys; nil if the map is closed
	keys     *Shape // those other keys; nil if they are not known
	declared bool
	envelope bool // it is the answer of a manifest's tool
}

// A field is a key that is a string or a keyword. No two of a record have one id.
type field struct {
	id, name string // the id has _ for each -
	shape    *Shape
	keyword  bool
	optional bool
	loose    bool // its spelling is not known
}

// A miss is a read of a key that a map of the program's own does not have.
type miss struct {
	key    string
	record *record
}

// The bounds of what a shape remembers.
const (
	maxFields = 512
	maxTuple  = 16
	maxTexts  = 64
)

var (
	unknown = &Shape{kinds: isAnything}
	// murky is unknown, and may tell of another value's kind. So a branch on it may be dead for all that the checker can see.
	murky = &Shape{kinds: isAnything}
	// spoilt is unknown because of a fault that has been reported. That a form gets past it excuses nothing.
	spoilt = &Shape{kinds: isAnything}
	// never is the shape of what does not return, and of the items of an empty collection.
	never = &Shape{}

	null     = &Shape{kinds: isNil}
	yes      = &Shape{kinds: isTrue}
	no       = &Shape{kinds: isFalse}
	boolean  = &Shape{kinds: isBoolean}
	number   = &Shape{kinds: isNumber}
	text     = &Shape{kinds: isString}
	keyword  = &Shape{kinds: isKeyword}
	anyName  = &Shape{kinds: isName}
	anyMap   = mapOf(unknown)
	anySeq   = seqOf(unknown)
	maybeNum = &Shape{kinds: isNumber | isNil}
)

func seqOf(item *Shape) *Shape { return &Shape{kinds: isSeq, item: item} }
func setOf(item *Shape) *Shape { return &Shape{kinds: isSet, item: item} }
func mapOf(vals *Shape) *Shape { return &Shape{kinds: isMap, record: &record{rest: vals}} }

func tableOf(keys, vals *Shape) *Shape { return (&record{keys: keys, rest: vals}).shape() }

func (r *record) shape() *Shape { return &Shape{kinds: isMap, record: r} }

func orUnknown(s *Shape) *Shape {
	if s == nil {
		return unknown
	}
	return s
}

func decided(b bool) *Shape {
	if b {
		return yes
	}
	return no
}

func (s *Shape) isUnknown() bool { return s.kinds&isOther != 0 }

// may reports whether some value of s is of one of the kinds.
func (s *Shape) may(k kinds) bool { return s.kinds&k != 0 }

// is reports whether s has values, and all are of those kinds.
func (s *Shape) is(k kinds) bool { return s.kinds != 0 && s.kinds&^k == 0 }

// isOrNil reports whether s is of those kinds whenever it is not nil, and is not always nil.
func (s *Shape) isOrNil(k kinds) bool { return s.may(k) && s.is(k|isNil) }

// name returns the text of a shape that is one string or one keyword.
func (s *Shape) name() (string, bool) {
	if len(s.texts) == 1 && (s.kinds == isString || s.kinds == isKeyword) {
		return s.texts[0], true
	}
	return "", false
}

// with returns s with other kinds, which need nothing that s lacks.
func (s *Shape) with(k kinds) *Shape {
	switch {
	case k == s.kinds || s.isUnknown():
		return s
	case k == 0:
		return never
	}
	changed := *s
	changed.kinds = k
	return &changed
}

func (s *Shape) orNil() *Shape          { return s.with(s.kinds | isNil) }
func (s *Shape) without(k kinds) *Shape { return s.with(s.kinds &^ k) }

func newField(name string, isKeyword bool, s *Shape) field {
	return field{id: value.Underscored(name), name: name, keyword: isKeyword, shape: s}
}

// index returns the place of the field that has an id, or -1.
func (r *record) index(id string) int {
	for i := range r.fields {
		if r.fields[i].id == id {
			return i
		}
	}
	return -1
}

// add appends f to a record that is being made. Two spellings of one key become a field of which nothing is known.
func (r *record) add(f field) {
	if i := r.index(f.id); i >= 0 {
		r.fields[i].blur()
	} else {
		r.fields = append(r.fields, f)
	}
}

func (f *field) blur() { f.shape, f.optional, f.loose = unknown, true, true }

// isFoundBy follows the rules of flexible keys, for a key that has the field's id.
func (f *field) isFoundBy(name string, isKeyword bool) bool {
	return !f.loose && (f.name == name || isKeyword && f.name == f.id)
}

// String names the kinds of s: "a string or nil".
func (s *Shape) String() string {
	if s == nil || s.isUnknown() {
		return "anything"
	}
	return s.kinds.String()
}

func (k kinds) String() string {
	var names []string
	for _, kind := range [...]struct {
		kinds
		name string
	}{
		{isBoolean, "a boolean"}, {isNumber, "a number"}, {isString, "a string"}, {isKeyword, "a keyword"}, {isSeq, "a vector"},
		{isMap, "a map"}, {isSet, "a set"}, {isFunction, "a function"}, {isInstant, "an instant"}, {isNil, "nil"},
	} {
		if k&kind.kinds != 0 {
			names = append(names, kind.name)
		}
	}
	return strings.Join(names, " or ")
}
