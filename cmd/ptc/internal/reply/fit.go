package reply

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/value"
)

// fit prints as much of v as the room allows, with every bracket and quote closed.
// If anything is left out, rest is an expression for what follows the first cut, given v as *1.
func fit(v value.Value, room int) (text, rest string) {
	f := &fitter{h: value.ScratchHeap()}
	return f.show(v, room, nil), f.rest
}

type fitter struct {
	h    *value.Heap
	rest string
}

// Below leastRoom, or past maxFitDepth, a part is not worth starting on.
const leastRoom, maxFitDepth = 80, 12

func (f *fitter) whole(v value.Value, room int) (string, bool) {
	text, err := codec.Printed(value.ScratchHeap(), v, int64(max(room, 1)))
	return text, err == nil
}

func (f *fitter) show(v value.Value, room int, path []string) string {
	if text, fits := f.whole(v, room); fits {
		return text
	}
	switch {
	case room < leastRoom || len(path) > maxFitDepth:
	case v.Is(value.KindString):
		return f.showString(v.Text(), room, path)
	case v.Is(value.KindMap):
		return f.showMap(v, room, path)
	case v.Is(value.KindVector):
		return "[" + f.showItems(v, room, path) + "]"
	case v.Is(value.KindSet):
		return "#{" + f.showItems(v, room, path) + "}"
	default:
		f.cutAt("(str %s)", path) // only a string can be read in parts
	}
	f.cutAt("%s", path)
	return "…"
}

// cutAt notes the first cut. form takes the expression for the part at path.
func (f *fitter) cutAt(form string, path []string) {
	part := "*1"
	if path != nil {
		part = "(get-in *1 [" + strings.Join(path, " ") + "])"
	}
	if f.rest == "" {
		f.rest = fmt.Sprintf(form, part)
	}
}

func (f *fitter) showString(s string, room int, path []string) string {
	for chars := room; ; chars = chars * 9 / 10 {
		if head := codec.Head(f.h, s, chars); len(head) < len(s) {
			if text, fits := f.whole(value.FrozenString(head), room); fits {
				f.cutAt(fmt.Sprintf("(subs %%s %d)", f.h.CharCount(value.FrozenString(head))), path)
				return strings.TrimSuffix(text, `"`) + `…"`
			}
		}
	}
}

// showItems gives whole items, and the start of one that is too long if it is the first, or the last after a few short ones.
func (f *fitter) showItems(v value.Value, room int, path []string) string {
	var items []string
	half := room / 2
	for item := range f.h.All(v) {
		text, fits := f.whole(item, room)
		if at := len(items); !fits && v.Is(value.KindVector) && (at == 0 || at == v.Len()-1 && room > half) {
			items = append(items, f.show(item, room, append(slices.Clone(path), strconv.Itoa(at))))
		}
		if !fits {
			break
		}
		items, room = append(items, text), room-len(text)-1
	}
	return strings.Join(f.withMore(items, v.Len(), path), " ")
}

func (f *fitter) withMore(shown []string, count int, path []string) []string {
	if len(shown) == count {
		return shown
	}
	f.cutAt(fmt.Sprintf("(drop %d %%s)", len(shown)), path)
	return append(shown, fmt.Sprintf("… (%d of %d shown)", len(shown), count))
}

// showMap gives the short entries whole, since a total or a cursor often follows a long list. The long ones share what is left.
func (f *fitter) showMap(m value.Value, room int, path []string) string {
	keys, vals := f.h.Entries(m)
	share := max(room/len(keys), 2*leastRoom)
	var names, texts []string
	long := 0
	for i := range keys {
		name, fits := f.whole(keys[i], room-leastRoom*(long+1))
		if !fits {
			break
		}
		text, fits := f.whole(vals[i], min(share, room-len(name)))
		if !fits {
			text = ""
			long++
		}
		names, texts, room = append(names, name), append(texts, text), room-len(name)-len(text)-2
	}
	for i, name := range names {
		if texts[i] == "" {
			texts[i] = f.show(vals[i], room/long, append(slices.Clone(path), f.keyExpression(keys[i], name)))
			room, long = room-len(texts[i]), long-1
		}
		texts[i] = name + " " + texts[i]
	}
	return "{" + strings.Join(f.withMore(texts, len(keys), path), " ") + "}"
}

// keyExpression returns what gives a key. A keyword made from data, such as a column's name, may not read as it prints.
func (f *fitter) keyExpression(key value.Value, printed string) string {
	isOdd := func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("-_0123456789", r) }
	if !key.Is(value.KindKeyword) || key.Text() != "" && !strings.ContainsFunc(key.Text(), isOdd) {
		return printed
	}
	name, _ := f.whole(value.FrozenString(key.Text()), 8*MaxValueBytes) // it fitted without escapes
	return "(keyword " + name + ")"
}
