package saved

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/ptc/ptc/internal/config/jsondoc"
)

// A Head is what the lines of both files have in common.
type Head struct {
	RunID     string `json:"run_id"`
	TraceID   string `json:"trace_id"`
	Version   int    `json:"schema_version"`
	Sequence  int    `json:"sequence"`
	Timestamp string `json:"timestamp"`

	Time time.Time      `json:"-"`
	Line jsontext.Value `json:"-"` // all of it, as it was written
}

// check checks the keys that every line has, given the members that it should not have.
func (h *Head) check(version int, strangers jsontext.Value) (err error) {
	switch {
	case h.Version == 0:
		return errors.New(`it has no "schema_version"`)
	case h.Version != version:
		return refuse(ErrVersion, "its schema_version is %d, and only %d can be read", h.Version, version)
	case strangers != nil:
		return errors.New("it has a key that is not in the format")
	case h.RunID == "" || h.TraceID == "" || h.Sequence < 1:
		return errors.New(`it needs a "run_id", a "trace_id" and a "sequence" from 1`)
	}
	if h.Time, err = time.Parse(time.RFC3339Nano, h.Timestamp); err != nil {
		return errors.New(`its "timestamp" is not an RFC 3339 time`)
	}
	return nil
}

// eachLine calls read for every line of the file at path that is not blank. A
// last line with no end that is not whole JSON is torn, and is left out. So are
// the zeros that a power cut leaves at the end of a file.
func eachLine(path string, data []byte, read func(line []byte) error) (torn bool, err error) {
	number := 0
	for line := range bytes.Lines(bytes.TrimRight(bytes.TrimPrefix(data, []byte(jsondoc.BOM)), "\x00")) {
		number++
		text := bytes.TrimSpace(line)
		switch {
		case len(text) == 0:
			continue
		case line[len(line)-1] != '\n' && text[0] == '{' && !jsontext.Value(text).IsValid():
			return true, nil
		}
		if err := read(text); err != nil {
			return false, fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	return false, nil
}

// decode reads a line. Its error quotes nothing, for the line may be private.
func decode[T any](line []byte, into *T) error {
	err := json.Unmarshal(line, into)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s has the wrong type", cmp.Or(string(wrong.JSONPointer), "the line"))
	}
	switch {
	case err == nil:
		return nil
	case !utf8.Valid(line):
		return errors.New("the line is not UTF-8 text")
	}
	return errors.New("the line is not JSON")
}

// A body is the member of a line whose shape depends on the line's type.
type body struct {
	into    any // a pointer to a struct
	present bool
}

func (b *body) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	b.present = d.PeekKind() != 'n'
	return json.UnmarshalDecode(d, b.into)
}

// The starts of the members that name a line's type.
const (
	eventTypeKey  = `,"type":"`
	recordTypeKey = `,"record_type":"`
)

// typeOf returns the type of a line, which must be known before its body is read, and is written after it.
// In a canonical line only scalars follow, so it is found from the end. Any other line is read twice.
func typeOf(line []byte, key string) []byte {
	if at := bytes.LastIndex(line, []byte(key)); at >= 0 {
		rest := line[at+len(key):]
		name, _, _ := bytes.Cut(rest, []byte(`"`))
		if bytes.IndexByte(rest, '}') == len(rest)-1 && bytes.IndexByte(name, '\\') < 0 {
			return name
		}
	}
	var l struct {
		Event  string `json:"type"`
		Record string `json:"record_type"`
	}
	_ = decode(line, &l) // reading all of it will say what is wrong
	if key == eventTypeKey {
		return []byte(l.Event)
	}
	return []byte(l.Record)
}
