package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
	"golang.org/x/term"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
)

// OnTerminal reports whether in and out are the process's own streams, and both a terminal.
func OnTerminal(in io.Reader, out io.Writer) bool {
	return in == os.Stdin && out == os.Stdout && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// HistoryFile returns where entries are kept between sessions, or "" if the user has no such place.
func HistoryFile() string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "ptc", "repl-history")
}

// Edit is an interactive session on the process's terminal. It handles SIGINT,
// which must not end ctx. With no history file, entries last only for the session.
func (r *REPL) Edit(ctx context.Context, history string) error {
	t := &terminal{State: liner.NewLiner(), history: history}
	defer t.Close()

	// A Ctrl-C that just misses its form must not end the process.
	stray := make(chan os.Signal, 1)
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)

	t.SetCtrlCAborts(true)
	t.SetMultiLineMode(true)
	t.SetTabCompletionStyle(liner.TabPrints)
	t.SetWordCompleter(r.complete)
	t.recall()
	return r.interact(ctx, t)
}

type terminal struct {
	*liner.State
	history string
}

func (t *terminal) line(prompt string) (string, error) {
	line, err := t.Prompt(prompt)
	if errors.Is(err, liner.ErrPromptAborted) {
		err = errDropped
	}
	return line, err
}

func (t *terminal) begin(ctx context.Context, entry string) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	t.remember(oneLine(entry))
	return ctx, stop
}

// oneLine returns an entry as the editor can recall it. Comments go, or they would swallow what follows.
func oneLine(entry string) string {
	if strings.Contains(entry, "\n") {
		if forms, err := read(entry); err == nil {
			entry = syntax.Print(forms)
		}
	}
	return fault.Printable(strings.TrimSpace(strings.ReplaceAll(entry, "\n", " ")))
}

// remember appends, so that sessions side by side lose nothing. History is a
// convenience: here and in recall, a file that cannot be used is passed over.
func (t *terminal) remember(line string) {
	t.AppendHistory(line)
	const longest = 4 << 10
	if t.history == "" || len(line) > longest || os.MkdirAll(filepath.Dir(t.history), 0o700) != nil {
		return
	}
	if f, err := os.OpenFile(t.history, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = f.WriteString(line + "\n")
		_ = f.Close()
	}
}

// recall loads the history, and shortens a file that has grown to twice what the editor keeps.
func (t *terminal) recall() {
	data, _ := jsondoc.ReadFile(t.history, MaxSource)
	count := 0
	for line := range strings.Lines(string(data)) {
		t.AppendHistory(fault.Printable(strings.TrimSpace(line)))
		count++
	}
	if count > 2*liner.HistoryLimit {
		var kept strings.Builder
		_, _ = t.WriteHistory(&kept)
		_ = os.WriteFile(t.history, []byte(kept.String()), 0o600)
	}
}
