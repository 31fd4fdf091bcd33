package rt

import "strings"

// What a program may print, and the least that a line counts.
const (
	maxPrintBytes = 1_000_000
	minLineBytes  = 16
)

// Prints are the lines that an evaluation has printed.
type Prints struct {
	Lines   []string
	Bytes   int  // in all workers
	Dropped bool // more was printed than is kept
}

// DroppedLine ends prints that were cut.
const DroppedLine = "... (the rest of the output was dropped)"

// Println keeps a copy of line, if there is room for it.
func (t *Thread) Println(line string) error {
	p, size := &t.Prints, max(len(line), minLineBytes)
	if p.Dropped = p.Dropped || p.Bytes+size > maxPrintBytes; p.Dropped {
		return t.Err()
	}
	if err := t.Alloc(size); err != nil {
		return err
	}
	p.Bytes += size
	p.Lines = append(p.Lines, strings.Clone(line))
	return nil
}
