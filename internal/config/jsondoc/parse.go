package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// The bounds of a JSON document.
const (
	MaxDepth = 64
	MaxNodes = 100_000
)

// BOM is the UTF-8 byte order mark, which parsing skips and hashes cover.
const BOM = "\ufeff"

// Rules say how the faults of one kind of document are reported.
type Rules struct {
	Source    *diag.Source
	Syntax    diag.Code // not JSON
	Duplicate diag.Code // a repeated key
	Limit     diag.Code // too deep, or too many nodes
	Missing   diag.Code // a required key is absent
	Invalid   diag.Code // any other fault of shape

	// Secret is for a document that may hold credentials or data. Explanations
	// then give line and column without the line's text.
	Secret bool
}

// Fail returns a diagnostic about the text at p.
func (r Rules) Fail(code diag.Code, p fault.Place, format string, args ...any) *diag.Diagnostic {
	d := diag.New(code, format, args...).In(r.Source)
	if !r.Secret {
		return d.At(p)
	}
	d.Why.Message = p.String() + ": " + d.Why.Message
	return d
}

// A Document is parsed JSON, and the first fault found in its shape.
type Document struct {
	rules  Rules
	source *fault.Source
	root   *item
	err    *diag.Diagnostic
}

// An item is a JSON value and where it stands.
type item struct {
	key             string // in an object
	keyAt, from, to int
	members         []*item
	repeated        *item // the first member, at any depth, whose key came before
}

// Parse reads one strict JSON value. A repeated key is reported later, by the
// Node that holds it or by Err, so that its path has only names the reader knows.
func Parse(name string, data []byte, rules Rules) (*Document, error) {
	text := bytes.TrimPrefix(data, []byte(BOM))
	p := parser{
		Document: &Document{rules: rules, source: &fault.Source{Name: name, Text: string(text)}},
		dec:      jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true)),
	}
	var err error
	if p.root, err = p.value(1); err != nil {
		return nil, err
	}
	if rest := strings.TrimLeft(p.source.Text[p.root.to:], space); rest != "" {
		return nil, rules.NotJSON(p.place(len(text) - len(rest)))
	}
	return p.Document, nil
}

const space = " \t\r\n"

func (d *Document) place(offset int) fault.Place {
	return fault.Place{Source: d.source, Offset: offset}
}

type parser struct {
	*Document
	dec   *jsontext.Decoder
	nodes int
}

func (p *parser) value(depth int) (*item, error) {
	kind := p.dec.PeekKind()
	container := kind == '{' || kind == '['
	it, err := p.token(container)
	if err != nil {
		return nil, err
	}
	p.nodes++
	switch {
	case p.nodes > MaxNodes:
		return nil, p.rules.Fail(p.rules.Limit, p.place(it.from), "the document has more than %d values", MaxNodes)
	case depth > MaxDepth:
		return nil, p.rules.Fail(p.rules.Limit, p.place(it.from), "values nest more than %d deep", MaxDepth)
	case container:
		return it, p.members(it, kind == '{', depth)
	}
	if text := p.source.Text[it.from:it.to]; kind == '0' && strings.ContainsAny(text, ".eE") {
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			return nil, p.rules.Fail(p.rules.Syntax, p.place(it.from), "the number is too large for a float")
		}
	}
	return it, nil
}

func (p *parser) members(it *item, object bool, depth int) error {
	seen := map[string]bool{}
	for kind := p.dec.PeekKind(); kind != '}' && kind != ']'; kind = p.dec.PeekKind() {
		var key *item
		var err error
		if object {
			if key, err = p.token(false); err != nil {
				return err
			}
		}
		member, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		if object {
			member.key, member.keyAt = unquote(p.source.Text[key.from:key.to]), key.from
			if seen[member.key] && it.repeated == nil {
				it.repeated = member
			}
			seen[member.key] = true
		}
		if it.repeated == nil {
			it.repeated = member.repeated
		}
		it.members = append(it.members, member)
	}
	end, err := p.token(true)
	if err == nil {
		it.to = end.to
	}
	return err
}

// token reads a bracket or a scalar.
func (p *parser) token(bracket bool) (*item, error) {
	var err error
	text := jsontext.Value("[")
	if bracket {
		_, err = p.dec.ReadToken()
	} else {
		text, err = p.dec.ReadValue()
	}
	if err == nil {
		to := int(p.dec.InputOffset())
		return &item{from: to - len(text), to: to}, nil
	}
	offset := len(p.source.Text)
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		offset = int(e.ByteOffset)
	}
	return nil, p.rules.NotJSON(p.place(offset))
}

func unquote(quoted string) string {
	text, _ := jsontext.AppendUnquote(nil, quoted) // the decoder has checked it
	return string(text)
}

// NotJSON returns the diagnostic for text that stops being JSON at p. It
// names the usual slips, and quotes nothing.
func (r Rules) NotJSON(p fault.Place) *diag.Diagnostic {
	switch text := p.Source.Text; {
	case isUTF16(text):
		return diag.New(r.Syntax, "%s is saved as UTF-16", p.Source.Name).In(r.Source).WithHint("save it as UTF-8")
	case strings.Trim(text, space) == "":
		return diag.New(r.Syntax, "%s is empty", p.Source.Name).In(r.Source)
	}
	var message string
	message, p.Offset = slip(p.Source.Text, p.Offset)
	return r.Fail(r.Syntax, p, "%s", message)
}

// NotJSONLine is NotJSON for one line of JSON Lines, which stops being JSON at offset.
func NotJSONLine(line []byte, offset int64) error {
	text := strings.TrimRight(string(line), space)
	switch {
	case isUTF16(text):
		return errors.New("the text is saved as UTF-16; save it as UTF-8")
	case strings.Contains(text, "}\r{"):
		return errors.New("lines end in a carriage return alone; end them with LF or CR LF")
	}
	message, at := slip(text, min(int(offset), len(text)))
	return fmt.Errorf("not JSON at byte %d: %s", at+1, message)
}

func isUTF16(text string) bool {
	return strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") || strings.IndexByte(text[:min(len(text), 2)], 0) >= 0
}

// slip guesses why text stops being JSON at offset, and says where to look.
func slip(text string, offset int) (string, int) {
	before, after := strings.TrimRight(text[:offset], space), strings.TrimLeft(text[offset:], space)
	closes := func(s string) bool { return startsWith(strings.TrimLeft(s, space), "]}") }
	first, size := utf8.DecodeRuneInString(after)
	message := "this is not valid JSON"
	switch {
	case after == "":
		offset, message = len(before), "the text ends before every quote and bracket is closed"
	case first == utf8.RuneError && size == 1:
		message = "this byte is not UTF-8; save the file as UTF-8"
	case jsontext.Value(before).IsValid(jsontext.AllowDuplicateNames(true)):
		message = "text follows the end of the JSON value, and a document holds only one"
	case inString(text[:offset]):
		message = `a string needs its closing quote on the same line, and \\ for a backslash`
	case unicode.In(first, unicode.Z, unicode.Cf):
		message = "an invisible character, such as a no-break space, is not JSON; remove it"
	case first == ',' && closes(after[1:]):
		message = "JSON allows no comma before a closing bracket"
	case strings.HasSuffix(before, ",") && closes(after):
		offset, message = len(before)-1, "JSON allows no comma before a closing bracket"
	case strings.HasPrefix(after, "```"):
		message = "this is a Markdown fence: remove its two lines"
	case before == "" && startsWith(after, "(;"):
		message = "this is Lisp, and JSON is needed here"
	case strings.HasPrefix(after, "NaN") || strings.HasPrefix(after, "Infinity"):
		message = "JSON has no NaN or Infinity"
	case startsWith(after, "-+."+Digits) && endsWith(before, ":[,"):
		message = "this number is malformed, or too large for a float"
	case startsWith(after, "/#;"):
		message = "JSON has no comments"
	case startsWith(after, "'“‘"):
		message = `JSON strings take straight double quotes: "`
	case closes(after) && !endsWith(before, ":"):
		message = "this bracket does not match the open one"
	case startsWith(after, `"{[`) && endsWith(before, `"]}0123456789el`):
		message = "a comma or colon is missing before this"
	case unicode.IsLetter(first) || endsWith(before, Lower):
		message = "keys and strings need double quotes; the only bare words are true, false and null"
	}
	return message, offset
}

// inString reports whether text, which is JSON as far as it goes, ends inside a string.
func inString(text string) (inside bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			inside = !inside
		}
	}
	return inside
}

func startsWith(s, chars string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return strings.ContainsRune(chars, r)
}

func endsWith(s, chars string) bool {
	r, _ := utf8.DecodeLastRuneInString(s)
	return strings.ContainsRune(chars, r)
}
