package eval

import (
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// What a program may print, and the least that a line counts.
const (
	maxPrintBytes = 1_000_000
	minLineBytes  = 16
	pieceBytes    = 32 // more, where only the heap bounds their number
)

// Prints are what an evaluation has printed.
type Prints struct {
	Lines   Lines
	Bytes   int  // in all workers
	dropped bool // more was printed than is kept

	captured int // of the Bytes, those that with-out-str has yet to return
}

// Lines is a linked list, so that each level of pmap joins its tasks' prints at no cost.
type Lines struct {
	first, last *piece
	// IsCaptured says that they are for a with-out-str, and so must be whole and exact.
	IsCaptured bool
}

// A piece is what one call has printed.
type piece struct {
	text     string
	endsLine bool
	next     *piece
}

// Empty reports whether nothing is in l.
func (l *Lines) Empty() bool { return l.first == nil }

// Join moves more to the end of l.
func (l *Lines) Join(more Lines) {
	switch {
	case more.Empty():
	case l.Empty():
		l.first, l.last = more.first, more.last
	default:
		l.last.next, l.last = more.first, more.last
	}
}

// All returns the lines, and a last one that says so if more were dropped.
func (p *Prints) All() (all []string) {
	var begun []string
	for l := p.Lines.first; l != nil; l = l.next {
		begun = append(begun, l.text)
		if l.endsLine || l.next == nil {
			all, begun = append(all, strings.Join(begun, "")), begun[:0]
		}
	}
	if p.dropped {
		all = append(all, DroppedLine)
	}
	return all
}

// DroppedLine ends prints that were cut.
const DroppedLine = "... (the rest of the output was dropped)"

// Print keeps a copy of text, if there is room for it. A newline at its end ends the line.
func (t *Thread) Print(text string) error {
	whole := text
	text, endsLine := strings.CutSuffix(text, "\n")
	p, size := &t.Prints, max(len(text), minLineBytes)
	if p.Lines.IsCaptured {
		size += pieceBytes
		p.captured += size
	} else if p.dropped = p.dropped || p.Bytes-p.captured+size > maxPrintBytes; p.dropped {
		return t.Err()
	}
	if err := t.Alloc(size); err != nil {
		return err
	}
	p.Bytes += size
	added := &piece{text: strings.Clone(text), endsLine: endsLine}
	p.Lines.Join(Lines{first: added, last: added})
	if t.OnPrint != nil && !p.Lines.IsCaptured {
		t.OnPrint(strings.Clone(whole))
	}
	return nil
}

// Capture calls f, and returns what that prints.
func (t *Thread) Capture(f value.Value) (value.Value, error) {
	outer := t.Prints.Lines
	t.Prints.Lines = Lines{IsCaptured: true}
	_, err := t.Apply(f, nil, nil)
	printed := t.Prints.Lines
	t.Prints.Lines = outer

	b := value.TextBuilder{Heap: &t.Heap}
	for l := printed.first; l != nil; l = l.next {
		size := max(len(l.text), minLineBytes) + pieceBytes
		t.Prints.Bytes, t.Prints.captured = t.Prints.Bytes-size, t.Prints.captured-size
		if err == nil && t.Scan(len(l.text)) == nil {
			b.Add(l.text)
			if l.endsLine {
				b.AddByte('\n')
			}
		}
	}
	text, _ := b.Done()
	return text, err
}
