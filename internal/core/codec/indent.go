package codec

import (
	"bytes"
	"encoding/json"

	"github.com/ptc/ptc/internal/core/value"
)

const indent = "  "

// IndentJSON lays out compact JSON text with one item a line.
func IndentJSON(h *value.Heap, compact string) (value.Value, error) {
	if err := h.Step(len(compact) / 4); err != nil {
		return value.Nil, err
	}
	size := max(indentedSize(compact), 2*len(compact)) // json.Indent asks for that much
	if h.Reserve(len(compact)+size, 1) != nil || h.Step(size/16) != nil {
		return value.Nil, h.Err()
	}
	out := bytes.NewBuffer(make([]byte, 0, size))
	if err := json.Indent(out, []byte(compact), "", indent); err != nil {
		return value.Nil, h.Descend(len(compact)) // only its depth can be at fault
	}
	return h.StringOf(out.Bytes()), h.Err()
}

// indentedSize bounds the size of the indented text, which grows with the square of its depth.
func indentedSize(compact string) int {
	size, depth, quoted := len(compact), 0, false
	for i := 0; i < len(compact); i++ {
		switch c := compact[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ':':
			size++
		case c == '[' || c == '{':
			depth++
			size += 1 + depth*len(indent)
		case c == ']' || c == '}':
			depth--
			size += 1 + depth*len(indent)
		case c == ',':
			size += 1 + depth*len(indent)
		}
	}
	return size
}
