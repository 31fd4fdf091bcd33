package codec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/value"
)

// An ErrorKind says why JSON text was refused.
type ErrorKind uint8

// The kinds.
const (
	Malformed    ErrorKind = iota // not JSON
	RepeatedKey                   // against ParseOptions.Strict
	TooDeep                       // against ParseOptions.MaxDepth
	TooManyNodes                  // against ParseOptions.MaxNodes
)

// A SyntaxError says what is wrong with JSON text, and where.
type SyntaxError struct {
	Kind         ErrorKind
	Message      string // quotes nothing of the text
	Offset       int    // in bytes
	Line, Column int    // from 1; the column counts code points
	Pointer      string // to the value being read; for a repeated key, to its object
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// A problem is the little that the reader notes when it fails. Only report puts it in words.
type problem struct {
	kind    ErrorKind
	offset  int
	message string // "" if want says it
	want    string
	path    []step // innermost first
}

// A step leads into a value: a key, or if there is none an index.
type step struct {
	key   span
	index int
}

// What the reader may have been looking for.
const (
	wantValue       = "a value"
	wantKey         = "a key in double quotes"
	wantColon       = "a colon after the key"
	wantArrayComma  = "a comma or ]"
	wantObjectComma = "a comma or }"
	wantEnd         = "nothing more after the JSON value"
)

const notUTF8 = "the text is not valid UTF-8; save it in that encoding"

func (r *reader) fail(kind ErrorKind, offset int, message string) bool {
	r.problem.kind, r.problem.offset, r.problem.message = kind, offset, message
	return false
}

func (r *reader) expected(want string) bool {
	r.problem.want = want
	return r.fail(Malformed, r.i, "")
}

// within adds to the path of a failure, on the way out.
func (r *reader) within(s step) bool {
	if r.h.Alloc(64) == nil {
		r.problem.path = append(r.problem.path, s)
	}
	return false
}

func (r *reader) report() error {
	p := &r.problem
	e := &SyntaxError{Kind: p.kind, Message: p.message, Offset: p.offset}
	switch {
	case p.kind == RepeatedKey:
		e.Message = "an object has the same key twice"
	case p.kind == TooDeep:
		e.Message = fmt.Sprintf("arrays and objects are nested more than %d deep", r.MaxDepth)
	case p.kind == TooManyNodes:
		e.Message = fmt.Sprintf("there are more than %d values", r.MaxNodes)
	case p.message == "":
		e.Message, e.Offset = diagnose(r.s, p.offset, p.want)
	}
	path := make([]string, 0, len(p.path))
	for _, s := range slices.Backward(p.path) {
		if s.key == (span{}) {
			path = append(path, strconv.Itoa(s.index))
		} else {
			path = append(path, value.Clip(r.keyValue(s.key).Text(), 1024))
		}
	}
	r.h.Charge(256)
	if err := r.h.Scan(e.Offset); err != nil {
		return err
	}
	before := r.s[:e.Offset]
	e.Pointer = pointer(path)
	e.Line = 1 + strings.Count(before, "\n")
	e.Column = 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	return e
}

// diagnose guesses what the author meant by s[at:], where the reader wanted something else.
func diagnose(s string, at int, want string) (message string, offset int) {
	rest := s[at:]
	starts := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(rest, p) })
	}
	before := strings.TrimRight(s[:at], " \t\r\n")
	c, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "" && before == "":
		return "there is no JSON value: the text is empty", at
	case rest == "":
		return "the text ends too soon: expected " + want, at
	case at < 4 && (starts("\xff\xfe", "\xfe\xff") || strings.Contains(s[:min(len(s), 4)], "\x00")):
		return "the text looks like UTF-16; save it as UTF-8", 0
	case c == utf8.RuneError && size == 1:
		return notUTF8, at
	case c == '\uFEFF':
		return "a byte order mark is not JSON; remove it", at
	case unicode.IsSpace(c) || unicode.Is(unicode.Cf, c):
		return "an invisible character, such as a no-break space, is not JSON; remove it", at
	case starts("//", "/*", "#"):
		return "JSON has no comments; remove this one", at
	case starts("```"):
		return "a Markdown code fence is not JSON; remove it", at
	case want == wantEnd && starts("{", "["):
		return "a second JSON value follows the first; put them in one array", at
	case want != wantValue && want != wantKey:
	case starts("]", "}") && strings.HasSuffix(before, ","):
		return "a trailing comma is not allowed; remove it", len(before) - 1
	case starts("'", "“", "”", "‘"):
		return `strings and keys need straight double quotes (")`, at
	case want == wantKey:
	case starts("NaN", "Infinity", "-Infinity"):
		return "JSON has no NaN or Infinity; write null or a string", at
	case starts("True", "TRUE", "False", "FALSE", "None", "Null", "NULL", "nil", "undefined"):
		return "the only bare words in JSON are true, false and null", at
	case starts("+", ".", "-"):
		return "a number starts with a digit, or a minus and a digit", at
	case unicode.IsLetter(c):
		return "expected a value; text needs double quotes", at
	}
	return "expected " + want, at
}
