package replay

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/fault"
)

// How much a diff shows.
const (
	maxPlaces    = 5
	maxLines     = 24  // at one place
	contextLines = 2   // around a changed one
	lineWidth    = 160 // in bytes
	maxDescent   = 32  // below this, JSON is compared as text
	maxAligned   = 500 // lines a side, for aligning them is quadratic
)

// diff shows how two canonical JSON values differ: each place by its JSON
// Pointer, with "-" before what was recorded and "+" before what is there now.
// A nil value is an absent one. The text is safe for a terminal.
func diff(was, now []byte) string {
	var d differ
	d.values("", was, now, 0)
	if d.places > maxPlaces {
		d.WriteString("and at more places\n")
	}
	return d.String()
}

type differ struct {
	strings.Builder
	places int
}

func (d *differ) values(at jsontext.Pointer, was, now jsontext.Value, depth int) {
	if bytes.Equal(was, now) || d.places > maxPlaces {
		return
	}
	var kind jsontext.Kind
	if was.Kind() == now.Kind() && depth < maxDescent {
		kind = was.Kind()
	}
	switch kind {
	case '{':
		a, b := decoded[map[string]jsontext.Value](was), decoded[map[string]jsontext.Value](now)
		keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			d.values(at.AppendToken(key), a[key], b[key], depth+1)
		}
	case '[':
		a, b := decoded[[]jsontext.Value](was), decoded[[]jsontext.Value](now)
		// Without their common end, one added item does not shift all that follow.
		_, tail := common(a, b, func(x, y jsontext.Value) bool { return bytes.Equal(x, y) })
		a, b = a[:len(a)-tail], b[:len(b)-tail]
		for i := range max(len(a), len(b)) {
			d.values(at.AppendToken(strconv.Itoa(i)), item(a, i), item(b, i), depth+1)
		}
	case '"':
		a, b := decoded[string](was), decoded[string](now)
		if strings.Contains(a, "\n") || strings.Contains(b, "\n") {
			d.place(at, strings.Split(a, "\n"), strings.Split(b, "\n"))
			return
		}
		fallthrough
	default:
		d.place(at, asLines(was), asLines(now))
	}
}

// decoded reads JSON that is known to be a T.
func decoded[T any](text []byte) (v T) {
	_ = json.Unmarshal(text, &v)
	return v
}

func item[T any](items []T, i int) (v T) {
	if i < len(items) {
		v = items[i]
	}
	return v
}

func asLines(v jsontext.Value) []string {
	if v == nil {
		return nil
	}
	return []string{string(v)}
}

// common counts the items that a and b share at their start, and then at their end.
func common[T any](a, b []T, same func(x, y T) bool) (head, tail int) {
	n := min(len(a), len(b))
	for head < n && same(a[head], b[head]) {
		head++
	}
	for head+tail < n && same(a[len(a)-1-tail], b[len(b)-1-tail]) {
		tail++
	}
	return head, tail
}

// An edit is a line of a diff. Its mark is '-', '+' or ' '.
type edit struct {
	mark byte
	text string
}

func (d *differ) place(at jsontext.Pointer, was, now []string) {
	d.places++
	if d.places > maxPlaces {
		return
	}
	if at != "" {
		fmt.Fprintf(d, "at %s\n", window(string(at), 0))
	}
	// Long lines are shown from just before the first difference.
	head, _ := common(was, now, equal)
	column, _ := common([]byte(item(was, head)), []byte(item(now, head)), equal)
	edits, shown, skipped := align(was, now), 0, false
	for i, e := range edits {
		near := edits[max(i-contextLines, 0):min(i+contextLines+1, len(edits))]
		switch {
		case !slices.ContainsFunc(near, func(e edit) bool { return e.mark != ' ' }):
			skipped = shown > 0
			continue
		case shown == maxLines:
			d.WriteString("    …\n")
			return
		case skipped:
			d.WriteString("    …\n")
		}
		from := 0
		if e.mark != ' ' && (e.text == item(was, head) || e.text == item(now, head)) {
			from = column
		}
		fmt.Fprintf(d, "  %c %s\n", e.mark, window(e.text, from))
		shown, skipped = shown+1, false
	}
}

func equal[T comparable](x, y T) bool { return x == y }

// align returns the edits that turn was into now, keeping a longest common subsequence.
func align(was, now []string) (edits []edit) {
	add := func(mark byte, lines ...string) {
		for _, line := range lines {
			edits = append(edits, edit{mark, line})
		}
	}
	head, tail := common(was, now, equal)
	a, b := was[head:len(was)-tail], now[head:len(now)-tail]
	add(' ', was[:head]...)

	kept := make([][]int16, min(len(a), maxAligned)+1) // kept[i][j] is for a[i:] and b[j:]
	for i := len(kept) - 1; i >= 0; i-- {
		kept[i] = make([]int16, min(len(b), maxAligned)+1)
		for j := len(kept[i]) - 2; j >= 0 && i+1 < len(kept); j-- {
			kept[i][j] = max(kept[i+1][j], kept[i][j+1])
			if a[i] == b[j] {
				kept[i][j] = kept[i+1][j+1] + 1
			}
		}
	}
	i, j := 0, 0
	for i+1 < len(kept) && j+1 < len(kept[i]) {
		switch {
		case a[i] == b[j]:
			add(' ', a[i])
			i, j = i+1, j+1
		case kept[i+1][j] >= kept[i][j+1]:
			add('-', a[i])
			i++
		default:
			add('+', b[j])
			j++
		}
	}
	add('-', a[i:]...)
	add('+', b[j:]...)
	add(' ', was[len(was)-tail:]...)
	return edits
}

// window returns as much of a line as fits, including the byte at column.
func window(line string, column int) string {
	const lead = lineWidth / 4
	start := max(min(column-lead, len(line)-lineWidth), 0)
	end := min(start+lineWidth, len(line))
	for start > 0 && !utf8.RuneStart(line[start]) {
		start--
	}
	for end < len(line) && !utf8.RuneStart(line[end]) {
		end++
	}
	text := strings.ReplaceAll(fault.Printable(line[start:end]), "\n", `\n`)
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}
