package mcp

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
)

// plain returns the value that a fronted server meant.
func (r *toolResult) plain() []byte {
	texts := r.texts()
	switch {
	case r.Structured != nil && r.Structured.Kind() != 'n':
		return r.structure()
	case len(r.Content) == 0:
		return []byte("null")
	case len(texts) == len(r.Content):
		return plainText(texts)
	}
	items := make([][]byte, len(r.Content))
	for i, c := range r.Content {
		items[i] = c.raw
		if c.isText() {
			items[i] = canon.AppendString(nil, *c.Text)
		}
	}
	return oneOrAll(items)
}

// structure keeps the shape that the tool has promised, and adds the items that it would lose under a key of their own.
func (r *toolResult) structure() []byte {
	var lost [][]byte
	for _, c := range r.Content {
		if !c.isText() && !holds(r.Structured, c.raw) {
			lost = append(lost, c.raw)
		}
	}
	if lost == nil {
		return r.Structured
	}
	var members object
	if json.Unmarshal(r.Structured, &members) != nil || members["attachments"] != nil {
		return vector(slices.Insert(lost, 0, []byte(r.Structured)))
	}
	open := r.Structured[:len(r.Structured)-1]
	if len(members) > 0 {
		open = append(slices.Clip(open), ',')
	}
	return slices.Concat(open, []byte(`"attachments":`), vector(lost), []byte("}"))
}

// holds reports whether structure already has the data of an image or a sound.
func holds(structure, item []byte) bool {
	var media struct {
		Data jsontext.Value `json:"data"`
	}
	return json.Unmarshal(item, &media) == nil && media.Data != nil && bytes.Contains(structure, media.Data)
}

func plainText(texts []string) []byte {
	parsed := make([][]byte, len(texts))
	for i, text := range texts {
		if parsed[i] = collection(text); parsed[i] == nil {
			return canon.AppendString(nil, strings.Join(texts, "\n"))
		}
	}
	return oneOrAll(parsed)
}

// collection returns the JSON object or array that text is, or nil.
func collection(text string) []byte {
	if text = strings.TrimSpace(text); text == "" || text[0] != '{' && text[0] != '[' {
		return nil
	}
	v := jsontext.Value(text)
	if v.Format(jsontext.AllowInvalidUTF8(true)) != nil {
		return nil
	}
	return v
}

func oneOrAll(values [][]byte) []byte {
	if len(values) == 1 {
		return values[0]
	}
	return vector(values)
}

func vector(values [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(values, []byte(",")), []byte("]"))
}
