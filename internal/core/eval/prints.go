package eval

import "strings"

// What a program may print, and the least that a line counts.
const (
	maxPrintBytes = 1_000_000
	minLineBytes  = 16
)

// Prints are the lines that an evaluation has printed.
type Prints struct {
	Lines   Lines
	Bytes   int  // in all workers
	Dropped bool // more was printed than is kept
}

// Lines is a linked list, so that each level of pmap joins its tasks' prints at no cost.
type Lines struct{ first, last *line }

type line struct {
	text string
	next *line
}

// Empty reports whether l has no line.
func (l *Lines) Empty() bool { return l.first == nil }

// Join moves more to the end of l.
func (l *Lines) Join(more Lines) {
	switch {
	case l.Empty():
		*l = more
	case !more.Empty():
		l.last.next, l.last = more.first, more.last
	}
}

// All returns the lines, and a last one that says so if more were dropped.
func (p *Prints) All() (all []string) {
	for l := p.Lines.first; l != nil; l = l.next {
		all = append(all, l.text)
	}
	if p.Dropped {
		all = append(all, DroppedLine)
	}
	return all
}

// DroppedLine ends prints that were cut.
const DroppedLine = "... (the rest of the output was dropped)"

// Println keeps a copy of text, if there is room for it.
func (t *Thread) Println(text string) error {
	p, size := &t.Prints, max(len(text), minLineBytes)
	if p.Dropped = p.Dropped || p.Bytes+size > maxPrintBytes; p.Dropped {
		return t.Err()
	}
	if err := t.Alloc(size); err != nil {
		return err
	}
	p.Bytes += size
	added := &line{text: strings.Clone(text)}
	p.Lines.Join(Lines{added, added})
	return nil
}
