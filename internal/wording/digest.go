package wording

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/value"
)

func sum(parts ...string) string { return canon.Sum(canon.Strings(parts)) }

// digest identifies data, whatever the order of its maps and however it prints.
func digest(h *value.Heap, v value.Value) string { return canon.Sum(appendData(h, nil, v, 0)) }

func appendData(h *value.Heap, text []byte, v value.Value, depth int) []byte {
	switch {
	case h.Descend(depth) != nil:
	case v.IsName():
		text = canon.AppendString(text, v.Text())
	case v.IsInt():
		text = strconv.AppendInt(text, v.Int(), 10)
	case v.Is(value.KindFloat):
		text = strconv.AppendFloat(text, v.Float(), 'f', -1, 64)
	case v.Is(value.KindVector):
		text = append(text, '[')
		for i := range v.Len() {
			text = appendData(h, text, v.At(i), depth+1)
		}
		text = append(text, ']')
	case v.IsCollection():
		text = appendUnordered(h, text, v, depth+1)
	default:
		printed, _ := codec.Printed(h, v, math.MaxInt32) // the run's heap has bounded it
		text = append(text, printed...)
	}
	return append(text, ' ')
}

func appendUnordered(h *value.Heap, text []byte, coll value.Value, depth int) []byte {
	var entries [][]byte
	for key, member := range h.Unordered(coll) {
		entry := appendData(h, nil, key, depth)
		if coll.Is(value.KindMap) {
			entry = appendData(h, entry, member, depth)
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, bytes.Compare)
	text = append(append(text, '{'), bytes.Join(entries, []byte{','})...)
	return append(text, '}')
}
