package reply

import (
	"encoding/base64"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/core/value"
)

const maxMedia, maxMediaDepth = 20, 16

// TakeMedia returns the images and sounds in a value as MCP content, and the value with a mention in the place of their data.
func TakeMedia(v value.Value) (value.Value, []mcp.Content) {
	m := &media{h: value.ScratchHeap()}
	v, _ = m.take(v, 0)
	return v, m.found
}

type media struct {
	h     *value.Heap
	found []mcp.Content
}

func (m *media) take(v value.Value, depth int) (_ value.Value, changed bool) {
	if depth > maxMediaDepth || len(m.found) == maxMedia {
		return v, false
	}
	switch {
	case v.Is(value.KindVector):
		return m.takeItems(v, depth)
	case v.Is(value.KindMap) && m.attach(v):
		key := value.FrozenString("data")
		if _, has := m.h.Lookup(v, key); !has {
			key = value.FrozenKeyword("data")
		}
		return m.h.Assoc(v, key, value.FrozenString(fmt.Sprintf("(attachment %d)", len(m.found)))), true
	case v.Is(value.KindMap):
		keys, vals := m.h.Entries(v)
		for i := range keys {
			if part, took := m.take(vals[i], depth+1); took {
				v, changed = m.h.Assoc(v, keys[i], part), true
			}
		}
	}
	return v, changed
}

func (m *media) takeItems(v value.Value, depth int) (_ value.Value, changed bool) {
	var copied []value.Value
	whole := v
	for i := range v.Len() {
		item, took := m.take(v.At(i), depth+1)
		if took && !changed {
			whole, copied = m.h.MakeVector(v.Len())
			for j := range copied {
				copied[j] = v.At(j)
			}
		}
		changed = changed || took
		if took {
			copied[i] = item
		}
	}
	return whole, changed
}

// attach takes an item that is an image or a sound as MCP writes them, and reports whether it was one.
func (m *media) attach(item value.Value) bool {
	text := func(key string) string {
		if v, _ := m.h.Get(item, value.FrozenKeyword(key)); v.IsName() {
			return v.Text()
		}
		return ""
	}
	kind := text("type")
	if kind != "image" && kind != "audio" || text("mimeType") == "" {
		return false
	}
	data, err := base64.StdEncoding.DecodeString(text("data"))
	switch {
	case err != nil || len(data) == 0:
		return false
	case kind == "image":
		m.found = append(m.found, &mcp.ImageContent{Data: data, MIMEType: text("mimeType")})
	default:
		m.found = append(m.found, &mcp.AudioContent{Data: data, MIMEType: text("mimeType")})
	}
	return true
}
