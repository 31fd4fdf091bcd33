package codec

import (
	"math"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// ParseOptions are the choices in reading JSON.
type ParseOptions struct {
	Keywords bool // keys become keywords, not strings
	Strict   bool // a repeated key is an error; otherwise the last wins
	MaxDepth int  // arrays and objects inside each other; 0 leaves it to the meter
	MaxNodes int  // values of all kinds, keys not counted; 0 for any number
}

// ParseJSON reads the one JSON value in text, with objects in written order. It fails with a *SyntaxError, or
// with the meter's. The value is billed, and keeps no part of text alive.
func ParseJSON(h *value.Heap, text string, o ParseOptions) (value.Value, error) {
	return parse(h, text, o, new(memory))
}

// A JSONSeries reads one text after another for the host, so that their objects share shapes.
// It keeps a few of the texts alive. The zero value is ready for use.
type JSONSeries struct{ memory memory }

// Parse is ParseJSON with no options.
func (s *JSONSeries) Parse(h *value.Heap, text string) (value.Value, error) {
	v, err := parse(h, text, ParseOptions{}, &s.memory)
	s.memory.earlier += len(text)
	return v, err
}

func parse(h *value.Heap, text string, o ParseOptions, m *memory) (value.Value, error) {
	r := reader{h: h, s: text, ParseOptions: o, memory: m}
	v, ok := r.document()
	if !ok && h.Err() == nil {
		return value.Nil, r.report()
	}
	return v, h.Err()
}

const byteOrderMark = "\ufeff"

// ParseJSONOrNil is ParseJSON for a program, to which bad text is nil. It skips a byte order mark.
func ParseJSONOrNil(h *value.Heap, text string, o ParseOptions) (value.Value, error) {
	r := reader{h: h, s: strings.TrimPrefix(text, byteOrderMark), ParseOptions: o, memory: recall(h, o)}
	v, _ := r.document()
	r.earlier += r.i
	return v, h.Err()
}

// ParseJSONLines is ParseJSONOrNil for each line of text that is not blank.
func ParseJSONLines(h *value.Heap, text string, o ParseOptions) (value.Value, error) {
	defer h.Release(len(h.Held))
	r := reader{h: h, ParseOptions: o, memory: new(memory)}
	rows := newList(h)
	text = strings.TrimPrefix(text, byteOrderMark)
	for start := 0; start < len(text) && h.Err() == nil; {
		end := len(text)
		if n := strings.IndexByte(text[start:], '\n'); n >= 0 {
			end = start + n
		}
		h.Tick(1 + (end-start)/64)
		r.s, r.i = text[:end], start
		if r.peek() != 0 || r.i < end {
			v, _ := r.document()
			rows.add(h, v)
		}
		start = end + 1
	}
	return rows.done(h), h.Err()
}

// A reader descends recursively. Its stack of unfinished items is the heap's
// Held, so a measurement sees all that has been read. Methods report whether
// they succeeded; if not, the meter has tripped or problem is set.
type reader struct {
	ParseOptions
	h     *value.Heap
	s     string
	i     int
	nodes int

	*memory
	problem problem
}

// A memory is what a reader learns from one document and uses on the next.
type memory struct {
	keys     []span // of the objects being read that no layout predicted
	layouts  layouts
	shorts   *shortStrings
	keywords bool // the layouts are for that option
	earlier  int  // bytes of other texts
}

const memorySize = 704

// recall returns the memory of the program's earlier parses, which makes the usage workload 2.7 times as fast.
// It refers to their texts, but the heap drops it before it forgives any garbage.
func recall(h *value.Heap, o ParseOptions) *memory {
	m, ok := h.Memo.(*memory)
	if !ok || m.keywords != o.Keywords {
		h.Charge(memorySize)
		m = &memory{keywords: o.Keywords}
		h.Memo = m
	}
	return m
}

// A span is a string of the text, with its quotes, and where it starts.
type span struct {
	text string
	lo   int
}

func (r *reader) document() (value.Value, bool) {
	defer r.h.Release(len(r.h.Held))
	r.keys, r.problem.path = r.keys[:0], r.problem.path[:0]
	if r.nodes = r.MaxNodes; r.nodes == 0 {
		r.nodes = math.MaxInt
	}
	v, ok := r.value(0)
	if !ok {
		return value.Nil, false
	}
	r.peek()
	if r.i < len(r.s) {
		return value.Nil, r.expected(wantEnd)
	}
	return v, true
}

// peek passes over white space, and returns the next byte, or 0 at the end.
func (r *reader) peek() byte {
	if r.i < len(r.s) && r.s[r.i] > ' ' {
		return r.s[r.i]
	}
	return r.skipSpace()
}

func (r *reader) skipSpace() byte {
	s := r.s
	for i := r.i; i < len(s); i++ {
		if c := s[i]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			r.i = i
			return c
		}
		if i%1024 == 0 && r.h.Scan(1024) != nil {
			break
		}
	}
	r.i = len(s)
	return 0
}

func (r *reader) value(depth int) (value.Value, bool) {
	c := r.peek()
	r.nodes--
	if r.nodes < 0 {
		return value.Nil, r.fail(TooManyNodes, r.i, "")
	}
	if r.h.Step(1) != nil {
		return value.Nil, false
	}
	switch c {
	case '"':
		return r.string()
	case '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return r.number()
	case '{', '[':
		depth++
		if r.MaxDepth > 0 && depth > r.MaxDepth {
			return value.Nil, r.fail(TooDeep, r.i, "")
		}
		r.i++
		if r.h.Descend(depth) != nil {
			return value.Nil, false
		}
		if c == '{' {
			return r.object(depth)
		}
		return r.array(depth)
	case 't':
		return value.True, r.word("true")
	case 'f':
		return value.False, r.word("false")
	case 'n':
		return value.Nil, r.word("null")
	}
	return value.Nil, r.expected(wantValue)
}

func (r *reader) word(w string) bool {
	if !strings.HasPrefix(r.s[r.i:], w) {
		return r.expected(wantValue)
	}
	r.i += len(w)
	return true
}

func (r *reader) array(depth int) (value.Value, bool) {
	if r.peek() == ']' {
		r.i++
		return value.EmptyVector, true
	}
	items := newList(r.h)
	for {
		v, ok := r.value(depth)
		if !ok {
			return value.Nil, r.within(step{index: items.n})
		}
		items.add(r.h, v)
		switch r.peek() {
		case ',':
			r.i++
		case ']':
			r.i++
			return items.done(r.h), true
		default:
			return value.Nil, r.expected(wantArrayComma)
		}
	}
}

// A list gathers items of unknown number on top of Held. It packs each
// chunkSize of them into a vector, so the stack stays short, nothing is copied
// more than twice, and the result has no room to spare.
type list struct{ base, n int }

const chunkSize = 128

func newList(h *value.Heap) list { return list{base: len(h.Held)} }

func (l *list) add(h *value.Heap, v value.Value) {
	h.Hold(v)
	l.n++
	if l.n%chunkSize == 0 {
		from := len(h.Held) - chunkSize
		h.Held[from] = h.NewVector(h.Held[from:]...)
		h.Release(from + 1)
	}
}

func (l *list) done(h *value.Heap) value.Value {
	v, slots := h.MakeVector(l.n)
	loose := l.base + l.n/chunkSize
	for _, chunk := range h.Held[l.base:loose] {
		slots = slots[copy(slots, chunk.Flat()):]
	}
	copy(slots, h.Held[loose:])
	h.Release(l.base)
	return v
}

// maxNumber bounds the bytes of a number. It is more than the largest integer has.
const maxNumber = value.MaxIntBits / 3

// digits reads digits from s[i:] on to the end of n, which may overflow.
func digits(s string, i int, n uint64) (end int, sum uint64) {
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		n = n*10 + uint64(s[i]-'0')
	}
	return i, n
}

func (r *reader) number() (value.Value, bool) {
	s := r.s[r.i:]
	s = s[:min(len(s), maxNumber)]
	first, sign := 0, int64(1)
	if s[0] == '-' {
		first, sign = 1, -1
	}
	end, n := digits(s, first, 0)
	if end > 64 {
		r.h.Tick(end / 32) // it may yet be refused
	}
	switch {
	case end == first:
		return value.Nil, r.expected(wantValue)
	case s[first] == '0' && end > first+1:
		return value.Nil, r.fail(Malformed, r.i, "a number cannot have a leading zero; drop it, or put the text in quotes")
	case end < len(s) && (s[end] == '.' || s[end]|0x20 == 'e'):
		return r.float(s, end, n, float64(sign))
	}
	r.i += end
	if end-first <= 18 {
		return value.Int(sign * int64(n)), true
	}
	v, err := parseInteger(r.h, s[:end])
	return v, err == nil
}

// float reads the number that s starts with, whose whole part is n and stops at point.
func (r *reader) float(s string, point int, n uint64, sign float64) (value.Value, bool) {
	end := point
	if s[point] == '.' {
		if end, n = digits(s, point+1, n); end == point+1 {
			return value.Nil, r.fail(Malformed, r.i+end, "a number needs a digit after its point")
		}
	}
	if end < len(s) && s[end]|0x20 == 'e' {
		from := end + 1
		if from < len(s) && (s[from] == '+' || s[from] == '-') {
			from++
		}
		if end, _ = digits(s, from, 0); end == from {
			r.h.Tick(end / 32)
			return value.Nil, r.fail(Malformed, r.i+end, "a number needs a digit in its exponent")
		}
	} else if end <= 16 {
		// Up to 15 digits and their power of ten are exact, so one division rounds correctly.
		r.i += end
		return value.Float(sign * float64(n) / math.Pow10(end-point-1)), true
	}
	if r.h.Step(floatSteps+end) != nil {
		return value.Nil, false
	}
	if end == maxNumber {
		return value.Nil, r.fail(Malformed, r.i, "a number has too many digits")
	}
	f, err := strconv.ParseFloat(s[:end], 64)
	if err != nil {
		r.h.Charge(64 + end)
		return value.Nil, r.fail(Malformed, r.i, "a number is too large for a 64-bit float")
	}
	r.i += end
	return value.Float(f), true
}
