package batch

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/ptc/ptc/internal/run/units"
)

// A progress is a session at one moment.
type progress struct {
	done, total, notPassed, inFlight int
	tokens                           int64
	elapsed                          time.Duration
}

func (s *session) progress() progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	done := s.summary.finished()
	return progress{done, s.folder.Inputs * s.folder.Repeat, done - s.summary.passed, s.inFlight, s.summary.spent.tokens(), time.Since(s.began)}
}

// A bar is one line of a terminal, redrawn in place. A nil bar draws nothing.
type bar struct {
	terminal *os.File
	before   int // runs finished by earlier processes, which say nothing of our pace
}

func newBar(w io.Writer, before int) *bar {
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		return &bar{f, before}
	}
	return nil
}

func (b *bar) draw(p progress) {
	if b == nil {
		return
	}
	width, _, _ := term.GetSize(int(b.terminal.Fd()))
	if width < 2 {
		width = 80
	}
	const cells = 20
	full := min(cells*p.done/p.total, cells)
	text := fmt.Sprintf("[%s%s] %s/%s, %d running", strings.Repeat("#", full), strings.Repeat(".", cells-full), units.Number(p.done), units.Number(p.total), p.inFlight)
	if p.notPassed > 0 {
		text += ", " + units.Number(p.notPassed) + " not passed"
	}
	if ours := p.done - b.before; ours > 0 {
		text += ", " + time.Duration(float64(p.elapsed)*float64(p.total-p.done)/float64(ours)).Round(time.Second).String() + " left"
	}
	if p.tokens > 0 {
		text += ", " + units.Count(p.tokens, "token")
	}
	fmt.Fprintf(b.terminal, "\r%s\x1b[K", text[:min(len(text), width-1)]) // a line that wraps could not be redrawn
}

func (b *bar) clear() {
	if b != nil {
		fmt.Fprint(b.terminal, "\r\x1b[K")
	}
}
