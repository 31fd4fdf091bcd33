package stdlib

import (
	"strings"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var textFormatting = []eval.Builtin{{
	Name: "format", Args: "[template & args]", Fn: formatText,
	Doc: "Fills in the directives of template as Java does: %s %d %f %e %x %o %b %c %n %%, with a position, flags, a width and a precision.",
	Examples: examples{
		{Source: `(format "%-5s|%,d" "eu" 12500)`, Want: `"eu   |12,500"`},
		{Source: `(format "%.1f%%" 12.25)`, Want: `"12.3%"`},
	},
}}

type formatFlags uint8

// The flags in the order of formatFlagLetters, and then the other optional parts of a directive.
const (
	padRight formatFlags = 1 << iota
	padZeros
	showPlus
	groupThousands
	hasWidth
	hasPrecision

	formatFlagLetters = "-0+,"
)

// A directive is %[position$][flags][width][.precision]verb.
type directive struct {
	position  int // of its argument, from 1; or 0 for the next in turn
	flags     formatFlags
	width     int
	precision int
	verb      byte
}

// allowedFlags returns what may go with a verb, if it is one.
func allowedFlags(verb byte) (formatFlags, bool) {
	const padded, signed = hasWidth | padRight, hasWidth | padRight | padZeros | showPlus
	switch verb {
	case 's', 'S', 'b':
		return padded | hasPrecision, true
	case 'c', '%':
		return padded, true
	case 'd':
		return signed | groupThousands, true
	case 'x', 'X', 'o':
		return signed, true
	case 'f':
		return signed | groupThousands | hasPrecision, true
	case 'e', 'E':
		return signed | hasPrecision, true
	}
	return 0, verb == 'n'
}

func formatText(t *eval.Thread, a eval.Args) (value.Value, error) {
	template, err := a.Str(0)
	if err != nil {
		return value.Nil, err
	}
	h := &t.Heap
	if err := h.Scan(len(template)); err != nil {
		return value.Nil, err
	}
	if v, ok := formatBare(h, a); ok {
		return v, nil
	}
	b := value.TextBuilder{Heap: h}
	for turn := 0; template != ""; {
		percent := strings.IndexByte(template, '%')
		if percent < 0 {
			b.Add(template)
			break
		}
		if percent > 0 {
			b.Add(template[:percent])
		}
		h.Tick(1)
		var d directive
		rest, problem := d.read(h, template[percent+1:])
		if d.position == 0 && d.verb != '%' && d.verb != 'n' {
			turn++
			d.position = turn
		}
		if problem == nil && d.position >= len(a) {
			problem = fault.New(fault.RuntimeError, "the template needs more than the %s given", eval.Plural(len(a)-1, "value"))
		}
		if problem != nil {
			return value.Nil, problem.WithClass(fault.IllegalFormat).WithDetail("at %q", value.Clip(template[percent:], 20))
		}
		if err := d.write(t, &b, a); err != nil {
			return value.Nil, err
		}
		template = rest
	}
	return b.Done()
}

// formatBare fills in a short template whose directives are all %s and %d, with
// strings and integers. Most are such, and this takes half the instructions.
func formatBare(h *value.Heap, a eval.Args) (value.Value, bool) {
	var pieces [9]value.Value
	template, n, from, turn := a[0].Text(), 0, 0, 1
	if len(template) > 128 {
		return value.Nil, false
	}
	for i := range len(template) {
		if template[i] != '%' {
			continue
		}
		if i+1 == len(template) || turn == len(a) || n+3 > len(pieces) || template[i+1] != 's' && (template[i+1] != 'd' || !a[turn].IsInt()) {
			return value.Nil, false
		}
		if i > from {
			pieces[n], n = a[0].Part(from, i), n+1
		}
		pieces[n], n, from, turn = a[turn], n+1, i+2, turn+1
	}
	if from < len(template) {
		pieces[n], n = a[0].Part(from, len(template)), n+1
	}
	return h.Concat(pieces[:n], value.EmptyString)
}

// read parses what follows a percent sign.
func (d *directive) read(h *value.Heap, s string) (rest string, problem *fault.Error) {
	if s != "" && s[0] < 'A' {
		s = d.readOptions(h, s)
	}
	if s != "" {
		d.verb, rest = s[0], s[1:]
	}
	allowed, known := allowedFlags(d.verb)
	padding := d.flags & (padRight | padZeros)
	switch {
	case !known:
		return "", fault.New(fault.RuntimeError, "the template has an unknown directive").
			WithHint("use %s with the flags - 0 + and comma, or %s for a percent sign", "%s %d %f %e %x %o %b %c %n", "%%")
	case d.flags&^allowed != 0:
		return "", fault.New(fault.RuntimeError, "a directive has a flag, width or precision that its kind does not take").
			WithHint("0, + and comma go with numbers, and a precision with %s", "%f, %e and %s")
	case padding != 0 && (d.flags&hasWidth == 0 || padding == padRight|padZeros):
		return "", fault.New(fault.RuntimeError, "the flags - and 0 need a width, and exclude each other")
	}
	return rest, nil
}

func (d *directive) readOptions(h *value.Heap, s string) string {
	if n, rest := leadingCount(h, s); n > 0 && strings.HasPrefix(rest, "$") {
		d.position, s = n, rest[1:]
	}
	for ; s != ""; s = s[1:] {
		i := strings.IndexByte(formatFlagLetters, s[0])
		if i < 0 || d.flags&(1<<i) != 0 {
			break
		}
		d.flags |= 1 << i
	}
	if d.width, s = leadingCount(h, s); d.width > 0 {
		d.flags |= hasWidth
	}
	if after, ok := strings.CutPrefix(s, "."); ok {
		if n, rest := leadingCount(h, after); len(rest) < len(after) {
			d.flags, d.precision, s = d.flags|hasPrecision, n, rest
		}
	}
	return s
}

// leadingCount reads digits. What is too large becomes a count that no text can have.
func leadingCount(h *value.Heap, s string) (n int, rest string) {
	for ; s != "" && '0' <= s[0] && s[0] <= '9' && h.Step(1) == nil; s = s[1:] {
		n = min(n*10+int(s[0]-'0'), value.MaxLen+1)
	}
	return n, s
}

func (d *directive) write(t *eval.Thread, b *value.TextBuilder, a eval.Args) (err error) {
	h, v := &t.Heap, a[d.position]
	if d.flags == 0 && (d.verb == 's' || d.verb == 'd' && v.IsInt()) {
		return codec.Str(h, b, v)
	}
	switch d.verb {
	case 's', 'S':
		v, err = strOf(h, v)
	case 'b':
		v, err = strOf(h, value.Bool(v.Truthy()))
	case 'c':
		v, err = charArg(t, a, d.position)
	case '%':
		v = value.FrozenString("%")
	case 'n':
		v = value.FrozenString("\n")
	default:
		return d.writeNumber(h, b, a)
	}
	if err != nil {
		return err
	}
	return d.writeText(h, b, v)
}

func (d *directive) writeText(h *value.Heap, b *value.TextBuilder, v value.Value) (err error) {
	if d.flags&hasPrecision != 0 {
		v = h.Substring(v, 0, h.SkipChars(v, 0, d.precision))
	}
	if d.verb == 'S' {
		if v, err = upperCase.convert(h, v); err != nil {
			return err
		}
	}
	padding := 0
	if d.width > 0 {
		padding = d.width - h.CharCount(v)
	}
	if d.flags&padRight == 0 {
		addRepeated(b, blanks, padding)
	}
	b.Add(v.Text())
	if d.flags&padRight != 0 {
		addRepeated(b, blanks, padding)
	}
	return h.Err()
}

// What addRepeated copies from.
const (
	blanks     = "                                "
	zeroDigits = "00000000000000000000000000000000"
)

// addRepeated appends n of the byte that fill is made of.
func addRepeated(b *value.TextBuilder, fill string, n int) {
	if b.Grow(n) {
		for ; n > 0; n -= len(fill) {
			b.Add(fill[:min(n, len(fill))])
		}
	}
}
