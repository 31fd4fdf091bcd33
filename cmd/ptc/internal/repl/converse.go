package repl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/version"
)

const (
	prompt         = "ptc> "
	continuePrompt = "...> "

	// MaxSource bounds a script, or a form as it is typed. The session's own limit may be lower.
	MaxSource = 16 << 20
)

// errDropped is what a console returns when the person gives up on a form.
var errDropped = errors.New("the form was dropped")

// A console is where an interactive session gets its forms.
type console interface {
	// line prompts for one line, and returns it without its end.
	line(prompt string) (string, error)
	// begin is told of each whole entry, and returns the context to run it in.
	begin(ctx context.Context, entry string) (context.Context, context.CancelFunc)
}

// Converse is an interactive session on a stream: it prompts, but cannot edit. It ends with the stream.
func (r *REPL) Converse(ctx context.Context, in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, MaxSource)
	return r.interact(ctx, &stream{lines, r.Out})
}

type stream struct {
	lines *bufio.Scanner
	out   io.Writer
}

func (s *stream) line(prompt string) (string, error) {
	if _, err := io.WriteString(s.out, prompt); err != nil {
		return "", err
	}
	switch {
	case s.lines.Scan():
		return s.lines.Text(), nil
	case errors.Is(s.lines.Err(), bufio.ErrTooLong):
		return "", errTooLong()
	case s.lines.Err() != nil:
		return "", s.lines.Err()
	}
	return "", io.EOF
}

func (*stream) begin(ctx context.Context, _ string) (context.Context, context.CancelFunc) {
	return context.WithCancel(ctx)
}

func errTooLong() error { return fmt.Errorf("a form is longer than %d bytes", MaxSource) }

func (r *REPL) interact(ctx context.Context, c console) error {
	err := r.Say("PTC-Lisp " + version.Number + ". Type :help for help, and :quit or Ctrl-D to leave.")
	for err == nil {
		var entry string
		switch entry, err = r.awaitEntry(ctx, c); {
		case errors.Is(err, errDropped):
			err = nil
		case errors.Is(err, io.EOF):
			// What is left is unfinished, and its error says where.
			return errors.Join(r.Say(""), r.enter(ctx, c, entry))
		case err == nil:
			err = r.enter(ctx, c, entry)
		}
	}
	if errors.Is(err, errQuit) {
		return nil
	}
	return err
}

// enter runs a meta command or evaluates a form. Its error ends the session.
func (r *REPL) enter(ctx context.Context, c console, entry string) error {
	if forms, err := read(entry); err == nil && len(forms) == 0 {
		return nil
	}
	ctx, done := c.begin(ctx, entry)
	defer done()
	if command, argument := r.command(entry); command != nil {
		return r.report(command.Run(ctx, argument))
	}
	return r.report(r.eval(ctx, Form{Kind: Interactive, Source: entry}))
}

// awaitEntry is readEntry, given up when ctx ends: a read of standard input cannot be canceled.
func (r *REPL) awaitEntry(ctx context.Context, c console) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	var entry string
	done := make(chan error, 1)
	go func() {
		var err error
		entry, err = r.readEntry(c)
		done <- err
	}()
	select {
	case err := <-done:
		return entry, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// readEntry reads a meta command's line, or lines until no bracket or string is open.
func (r *REPL) readEntry(c console) (string, error) {
	var entry strings.Builder
	var open openForms
	for ask := prompt; ; ask = continuePrompt {
		line, err := c.line(ask)
		if err != nil {
			return entry.String(), err
		}
		if ask == continuePrompt {
			entry.WriteByte('\n')
		} else if command, _ := r.command(line); command != nil {
			return line, nil
		}
		entry.WriteString(line)
		if entry.Len() > MaxSource {
			return "", errTooLong()
		}
		// The reader has the last word, but asking it at every line of a long form would take quadratic time.
		const short = 4 << 10
		if open.scan(line) && entry.Len() > short {
			continue
		}
		if _, err := read(entry.String()); !syntax.Incomplete(err) {
			return entry.String(), nil
		}
	}
}

func read(source string) ([]syntax.Form, error) {
	return syntax.Read(value.ScratchHeap(), &fault.Source{Text: source})
}

// openForms follows brackets and strings from line to line.
type openForms struct {
	depth    int
	inString bool
}

// scan takes the next line, and reports whether something is still open.
func (o *openForms) scan(line string) bool {
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == '"':
			o.inString = !o.inString
		case o.inString:
		case c == ';':
			i = len(line)
		case c == '(' || c == '[' || c == '{':
			o.depth++
		case c == ')' || c == ']' || c == '}':
			o.depth--
		}
	}
	return o.depth > 0 || o.inString
}
