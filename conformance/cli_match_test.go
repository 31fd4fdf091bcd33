package conformance_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ptc/ptc/conformance/internal/suite"
)

// A textWant is what a stream or file must hold.
type textWant struct {
	Text  *string           `json:"text"`
	Has   []string          `json:"has"`
	Lacks []string          `json:"lacks"`
	JSON  json.RawMessage   `json:"json"`  // a pattern
	JSONL []json.RawMessage `json:"jsonl"` // patterns that some of its lines match, in order
}

func (w textWant) check(got string) error {
	if w.Text != nil && got != *w.Text {
		return fmt.Errorf("want %q", *w.Text)
	}
	for _, part := range w.Has {
		if !strings.Contains(got, part) {
			return fmt.Errorf("lacks %q", part)
		}
	}
	for _, part := range w.Lacks {
		if strings.Contains(got, part) {
			return fmt.Errorf("holds %q", part)
		}
	}
	lines := strings.Split(got, "\n")
	for _, pattern := range w.JSONL {
		i := slices.IndexFunc(lines, func(line string) bool { return match(pattern, []byte(line)) == nil })
		if i < 0 {
			return fmt.Errorf("no line, in order, matches %s", pattern)
		}
		lines = lines[i+1:]
	}
	if w.JSON == nil {
		return nil
	}
	return match(w.JSON, []byte(got))
}

// match says where the JSON in got departs from a pattern.
func match(pattern, got []byte) error {
	want, wantErr := jsonschema.UnmarshalJSON(bytes.NewReader(pattern))
	have, haveErr := jsonschema.UnmarshalJSON(bytes.NewReader(got))
	if err := errors.Join(wantErr, haveErr); err != nil {
		return err
	}
	if problem := suite.Mismatch(want, have, "$"); problem != "" {
		return errors.New(problem)
	}
	return nil
}

// members returns the members of an object, and nil for anything else.
func members(data []byte) (m map[string]json.RawMessage) {
	if json.Unmarshal(data, &m) != nil {
		return nil
	}
	return m
}

// unquoted returns the text of a string, and anything else as it is.
func unquoted(data []byte) (s string) {
	if !bytes.HasPrefix(data, []byte(`"`)) || json.Unmarshal(data, &s) != nil {
		return string(data)
	}
	return s
}
