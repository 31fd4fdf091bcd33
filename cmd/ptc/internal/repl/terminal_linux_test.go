package repl_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ptc/ptc/internal/testkit/testbin"
	"github.com/ptc/ptc/internal/testkit/wait"
)

const (
	up, left            = "\x1b[A", "\x1b[D"
	ctrlC, ctrlD, ctrlR = "\x03", "\x04", "\x12"
)

// A person sits at a pseudo-terminal on which the built binary runs.
type person struct {
	*testing.T
	keyboard *os.File // and screen
	line     *os.File // the program's end
	cmd      *exec.Cmd
	unread   string
}

func sit(t *testing.T, home string, args ...string) *person {
	t.Helper()
	p := &person{T: t}
	p.keyboard, p.line = testbin.Terminal(t, 80)
	p.cmd = exec.CommandContext(t.Context(), testbin.Path(t), append([]string{"repl"}, args...)...)
	p.cmd.Dir, p.cmd.Env = home, []string{"TERM=xterm", "XDG_CACHE_HOME=" + home}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = p.line, p.line, p.line
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p.must(p.cmd.Start())
	p.see("ptc> ")
	return p
}

func (p *person) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// see waits for each text in turn.
func (p *person) see(texts ...string) {
	p.Helper()
	p.must(p.keyboard.SetReadDeadline(time.Now().Add(time.Minute)))
	for _, text := range texts {
		for buffer := make([]byte, 4096); !strings.Contains(p.unread, text); {
			n, err := p.keyboard.Read(buffer)
			p.unread += string(buffer[:n])
			if err != nil {
				p.Fatalf("waiting for %q: %v, after %q", text, err, p.unread)
			}
		}
		_, p.unread, _ = strings.Cut(p.unread, text)
	}
}

func (p *person) press(keys string, texts ...string) {
	p.Helper()
	_, err := p.keyboard.WriteString(keys)
	p.must(err)
	p.see(texts...)
}

// ask types keys and Enter, and waits for a line of answer and the next prompt.
func (p *person) ask(keys, answer string) {
	p.Helper()
	p.press(keys+"\r", "\n"+answer+"\r\n", "ptc> ")
}

// leaves waits for the program to end with status, and the terminal as it was.
func (p *person) leaves(status int) {
	p.Helper()
	if err := p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != status {
		p.Errorf("got %v, want exit status %d", err, status)
	}
	mode, err := unix.IoctlGetTermios(int(p.line.Fd()), unix.TCGETS)
	p.must(err)
	if cooked := uint32(unix.ICANON | unix.ECHO | unix.ISIG); mode.Lflag&cooked != cooked {
		p.Errorf("the terminal is left in mode %#o", mode.Lflag)
	}
}

func TestEditingAndCompletion(t *testing.T) {
	p := sit(t, t.TempDir())
	p.ask(`(str "日本" 1)`+strings.Repeat(left, 4)+"語", `"日本語1"`)
	p.ask("(interpo\t 0 [1 2])", "[1 0 2]")
	p.ask("(def quince 7)", "#'quince")
	p.ask("(when-fir\t [x [quin\t]] x)", "7")
	p.press("(map\t\t", "map-indexed", "mapcat")
	p.press(ctrlC, "\n", "ptc> ")
	p.press("{:a [1\r", "...> ")
	p.ask("2]}", "{:a [1 2]}")
	p.ask(`(println "\u001b[2J")`, `\u001b[2J`)
	p.press(":qu\t\r")
	p.leaves(0)
}

func TestHistoryOutlastsTheSession(t *testing.T) {
	home := t.TempDir()
	p := sit(t, home)
	p.ask("(+ 40 2)", "42")
	p.press("(* 6 ; a comment must not swallow the next line\r", "...> ")
	p.ask("9)", "54")
	p.press(ctrlD)
	p.leaves(0)
	if info, err := os.Stat(filepath.Join(home, "ptc", "repl-history")); err != nil || info.Mode() != 0o600 {
		t.Errorf("got %v, %v; want an owner-only file", info, err)
	}

	p = sit(t, home)
	p.ask(up, "54")
	p.ask(ctrlR+"40", "42")
}

func TestCtrlCEndsOnlyTheForm(t *testing.T) {
	home := t.TempDir()
	p := sit(t, home)
	p.ask("(def n 1)", "#'n")
	p.press("(def n\r", "...> ")
	p.press("77", "77") // the editor shows its prompt a moment before it takes Ctrl-C as a key
	p.press(ctrlC, "ptc> ")
	const endless = "(do (def n 2) (loop [] (recur)))"
	p.press(endless + "\r")
	wait.Until(t, "the form has started", func() bool {
		history, _ := os.ReadFile(filepath.Join(home, "ptc", "repl-history"))
		return strings.Contains(string(history), endless)
	})
	p.press(ctrlC, "Error (canceled)", "ptc> ")
	p.ask("n", "1")
}

func TestTerminationRestoresTheTerminal(t *testing.T) {
	home := t.TempDir()
	p := sit(t, home, "--trace", "t.jsonl")
	p.press("(+ 1", "1")
	p.must(p.cmd.Process.Signal(syscall.SIGTERM))
	p.leaves(1)
	if trace, err := os.ReadFile(filepath.Join(home, "t.jsonl")); !strings.Contains(string(trace), "run-stopped") {
		t.Errorf("got the trace %q, %v", trace, err)
	}
}

func TestPrivateSessionKeepsNoHistory(t *testing.T) {
	home := t.TempDir()
	if err := errors.Join(
		os.WriteFile(filepath.Join(home, "app.clj"), []byte("(ns app) (defn pin [input] (:pin input))"), 0o600),
		os.WriteFile(filepath.Join(home, "ptc.json"), []byte(`{"version": 1, "input": {"value": {"pin": 4471}}, "events": {"policy": "private"},
			"workflow": {"components": [{"id": "app", "path": "app.clj"}], "entry": "app/pin"}}`), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	p := sit(t, home, "-m", "ptc.json", "--private-terminal")
	p.ask("(app/p\t data/i\t)", "4471")
	p.ask(up, "4471")
	p.press(ctrlD)
	p.leaves(0)
	if left, _ := os.ReadDir(home); len(left) != 2 {
		t.Errorf("left behind: %v", left)
	}
}
