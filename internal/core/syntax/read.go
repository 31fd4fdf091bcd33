package syntax

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

var errIncomplete = errors.New("the source ends too soon")

// Incomplete reports whether more input could mend err, as when a bracket is still open.
func Incomplete(err error) bool { return errors.Is(err, errIncomplete) }

type reader struct {
	room     *Room // may be nil
	h        *value.Heap
	memory   value.Reservation
	source   *fault.Source
	text     string
	at       int
	open     []Form // the items of all unfinished collections
	spare    []Form // room for the items of finished ones
	inLambda bool
	keywords [16]value.Value // the latest, by a hash
	// suspect is the first bracket whose indentation says it should have been closed.
	suspect int
	// runaway is just past the first quote whose text spans lines and ends where another's would begin.
	runaway int
}

// Read returns the forms of a source. Their memory stays held in h.
func Read(h *value.Heap, source *fault.Source) ([]Form, error) { return (*Room)(nil).Read(h, source) }

// Read is the function Read, and uses what space the room has.
func (room *Room) Read(h *value.Heap, source *fault.Source) ([]Form, error) {
	r := reader{room: room, h: h, memory: h.NewReservation(), source: source, text: source.Text, suspect: -1}
	if err := r.checkEncoding(); err != nil {
		return nil, err
	}
	return r.items(-1, 0)
}

func (r *reader) checkEncoding() error {
	if len(r.text) > value.MaxLen {
		return fault.New(fault.SourceTooLarge, "the source is larger than %d bytes", value.MaxLen)
	}
	if strings.HasPrefix(r.text, "\ufeff") {
		r.at = len("\ufeff")
	}
	if err := r.h.Scan(len(r.text)); err != nil || utf8.ValidString(r.text) {
		return err
	}
	bad := 0
	for c, size := utf8.DecodeRuneInString(r.text); c != utf8.RuneError || size > 1; c, size = utf8.DecodeRuneInString(r.text[bad:]) {
		bad += size
	}
	return r.fail(bad, "the source is not UTF-8 text").WithHint("save the file as UTF-8")
}

func (r *reader) place(at int) fault.Place { return fault.Place{Source: r.source, Offset: at} }

func (r *reader) fail(at int, format string, args ...any) *fault.Error {
	return fault.New(fault.ParseError, format, args...).At(r.place(at))
}

// ended is the error for a source that stops inside what opened at start. It points there, not at the end.
func (r *reader) ended(start int, what string) *fault.Error {
	e := r.fail(start, "the source ends inside %s", what)
	e.Cause = errIncomplete
	return e
}

// items reads up to the bracket that closes the one at start; or, with -1, up to the end.
func (r *reader) items(start, depth int) ([]Form, error) {
	first := len(r.open)
	for {
		if err := r.skip(depth); err != nil {
			return nil, err
		}
		if r.at == len(r.text) || isCloser(r.text[r.at]) {
			if err := r.close(start); err != nil {
				return nil, err
			}
			return r.finish(first)
		}
		if start >= 0 && r.suspect < 0 && r.text[r.at-1] == '\n' && r.text[r.at] == '(' {
			r.suspect = start
		}
		f, err := r.form(depth)
		if err == nil && len(r.open) == cap(r.open) {
			r.open, err = r.allocate(r.open, max(32, len(r.open)*3/2))
		}
		if err != nil {
			return nil, err
		}
		r.open = append(r.open, f)
	}
}

func isCloser(c byte) bool { return c == ')' || c == ']' || c == '}' }

func closerOf(c byte) byte { return ")]}"[strings.IndexByte("([{", c)] }

func (r *reader) close(start int) error {
	switch {
	case start < 0 && r.at == len(r.text):
		return nil
	case start < 0:
		return r.fail(r.at, "this %c closes nothing", r.text[r.at]).WithHint("remove it, or look for a bracket closed too early")
	case r.at == len(r.text) && r.suspect >= 0:
		return r.ended(r.suspect, "an unclosed "+r.text[r.suspect:][:1])
	case r.at == len(r.text):
		return r.ended(start, "an unclosed "+r.text[start:][:1])
	case r.text[r.at] != closerOf(r.text[start]):
		line, column := r.place(start).LineColumn()
		return r.fail(r.at, "found %c where %c was due", r.text[r.at], closerOf(r.text[start])).
			WithHint("the unclosed %c opens at line %d, column %d", r.text[start], line, column)
	}
	r.at++
	if r.suspect == start {
		r.suspect = -1
	}
	return nil
}

// allocate returns a copy of forms with the given capacity.
func (r *reader) allocate(forms []Form, capacity int) ([]Form, error) {
	if err := r.memory.Add((capacity - cap(forms)) * formSize); err != nil {
		return nil, err
	}
	return append(r.room.take(capacity), forms...), nil
}

// finish moves the open items from first on to a place of their own.
func (r *reader) finish(first int) (items []Form, err error) {
	n := len(r.open) - first
	if n > cap(r.spare) {
		if r.spare, err = r.allocate(nil, max(n, min(4+(len(r.text)-r.at)/4, 128))); err != nil {
			return nil, err
		}
	}
	items = append(r.spare[:0:n], r.open[first:]...)
	r.spare, r.open = r.spare[n:n], r.open[:first]
	return items, nil
}

// skip passes over space, comments and forms dropped by #_.
func (r *reader) skip(depth int) error {
	for r.at < len(r.text) {
		switch c := r.text[r.at]; {
		case c == ' ' || c == ',' || '\t' <= c && c <= '\r':
			r.at++
		case c == ';':
			for r.at < len(r.text) && r.text[r.at] != '\n' && r.text[r.at] != '\r' {
				r.at++
			}
		case c == '#' && strings.HasPrefix(r.text[r.at:], "#_"):
			if _, err := r.after("#_", depth); err != nil {
				return err
			}
		case c >= utf8.RuneSelf:
			space, size := utf8.DecodeRuneInString(r.text[r.at:])
			if !unicode.IsSpace(space) {
				return nil
			}
			r.at += size
		default:
			return nil
		}
	}
	return nil
}

func (r *reader) descend(depth int) error {
	if depth > meter.MaxSourceDepth {
		return r.h.Trip(TooDeep().At(r.place(r.at)))
	}
	return nil
}

// TooDeep is the error for forms nested past the limit.
func TooDeep() *fault.Error {
	return fault.New(fault.DepthExceeded, "forms are nested more than %d levels deep", meter.MaxSourceDepth)
}

// after reads the form that follows a prefix.
func (r *reader) after(prefix string, depth int) (Form, error) {
	start := r.at
	r.at += len(prefix)
	err := r.descend(depth + 1)
	if err == nil {
		err = r.skip(depth + 1)
	}
	switch {
	case err != nil:
		return Form{}, err
	case r.at == len(r.text):
		return Form{}, r.ended(start, "a form with a prefix")
	case isCloser(r.text[r.at]):
		return Form{}, r.fail(r.at, "a form must follow the prefix")
	}
	return r.form(depth + 1)
}

// form reads the form that starts here.
func (r *reader) form(depth int) (f Form, err error) {
	if err := r.h.Step(1); err != nil {
		return f, err
	}
	start := r.at
	switch r.text[start] {
	case '(':
		f, err = r.collection(List, depth)
	case '[':
		f, err = r.collection(Vector, depth)
	case '{':
		f, err = r.collection(Map, depth)
	case '"':
		f.Value, err = r.string()
	case '\\':
		f.Value, err = r.character()
	case '\'':
		f, err = r.wrapped("'", "quote", depth)
	case '^':
		return r.annotated(depth)
	case '#':
		f, err = r.dispatch(depth)
	case '@':
		f, err = r.wrapped("@", "clojure.core/deref", depth)
	case '`', '~':
		err = r.fail(start, "%c is not supported", r.text[start]).WithHint("there are no macros: write a function, and quote data with '")
	default:
		f, err = r.token()
	}
	if f.Kind < List {
		r.h.Tick((r.at - start) / 16) // a token is read a character at a time
	}
	f.Start, f.End = int32(start), int32(r.at)
	return f, err
}

func (r *reader) collection(kind Kind, depth int) (Form, error) {
	start := r.at
	if err := r.descend(depth + 1); err != nil {
		return Form{}, err
	}
	r.at++
	items, err := r.items(start, depth+1)
	if err == nil && kind == Map && len(items)%2 != 0 {
		err = r.fail(start, "this map has a key without a value").WithHint("write {:key value, :key value}")
	}
	return Form{Kind: kind, Items: items}, err
}

// wrapped reads prefix and x as (head x).
func (r *reader) wrapped(prefix, head string, depth int) (Form, error) {
	start := int32(r.at)
	f, err := r.after(prefix, depth)
	if err != nil {
		return f, err
	}
	return Form{Kind: List, Items: []Form{NewSymbol(head, start), f}}, r.memory.Add(2 * formSize)
}

// NewSymbol returns a symbol that the source does not spell out.
func NewSymbol(name string, at int32) Form {
	return Form{Kind: Symbol, Start: at, End: at, Value: value.FrozenString(name)}
}

func (r *reader) annotated(depth int) (Form, error) {
	meta, err := r.after("^", depth)
	if err != nil {
		return meta, err
	}
	f, err := r.after("", depth)
	f.Private = f.Private || meta.Keyword() == "private"
	for i := 0; meta.Kind == Map && i < len(meta.Items); i += 2 {
		f.Private = f.Private || meta.Items[i].Keyword() == "private" && meta.Items[i+1].Value.Truthy()
	}
	return f, err
}

// namespacedMap reads #:ns{:a 1} as {:ns/a 1}.
func (r *reader) namespacedMap(depth int) (Form, error) {
	start := r.at
	r.at += len("#:")
	ns := r.word()
	m, err := r.after("", depth)
	if err != nil {
		return m, err
	}
	if ns == "" || strings.Contains(ns, "/") || m.Kind != Map {
		return Form{}, r.fail(start, "#: must be followed by a namespace and a map").WithHint("write #:user{:id 1}, or {:user/id 1}")
	}
	for i := 0; i < len(m.Items) && err == nil; i += 2 {
		key := &m.Items[i]
		if name, isBare := strings.CutPrefix(key.Keyword(), "_/"); isBare {
			key.Value = r.h.NewKeyword(name)
		} else if name != "" && !strings.Contains(name, "/") {
			var qualified Form
			qualified, err = r.qualifiedKeyword(ns, name)
			key.Value = qualified.Value
		}
	}
	return m, err
}

func (r *reader) dispatch(depth int) (Form, error) {
	start := r.at
	switch r.text[start:min(start+2, len(r.text))] {
	case "#{":
		r.at++
		return r.collection(Set, depth)
	case "#(":
		if r.inLambda {
			return Form{}, r.fail(start, "#(…) cannot hold another #(…)").WithHint("write one of them as (fn [x] …)")
		}
		r.at++
		r.inLambda = true
		f, err := r.collection(Lambda, depth)
		r.inLambda = false
		return f, err
	case `#"`:
		r.at++
		pattern, err := r.quoted("a regex")
		return Form{Kind: Regex, Value: value.FrozenString(pattern)}, err
	case "#'":
		return r.wrapped("#'", Var, depth)
	case "#:":
		return r.namespacedMap(depth)
	case "##":
		return r.symbolicNumber()
	}
	r.at++
	tag := r.word()
	e := r.fail(start, "#%s is not supported", value.Clip(tag, 40))
	if tag == "inst" {
		return Form{}, e.WithHint(`write (Instant/parse "…") or (LocalDate/parse "…")`)
	}
	return Form{}, e.WithHint(`# opens only #{set}, #(function), #"regex", #'name and #_dropped; a comment starts with ;`)
}
