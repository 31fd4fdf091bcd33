package batchtest

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/testkit/wait"
)

// A Process is a child that ends with its test, if not before.
type Process struct {
	*exec.Cmd
	t      *testing.T
	output output
	ended  chan struct{}
}

// output is both of a child's streams.
type output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

// Start starts cmd, and keeps what it writes unless that has somewhere to go.
func Start(t *testing.T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Cmd: cmd, t: t, ended: make(chan struct{})}
	cmd.Stdout = &p.output
	if cmd.Stderr == nil {
		cmd.Stderr = &p.output
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.ended)
		_ = cmd.Wait() // Expect reads the status
	}()
	t.Cleanup(p.Kill)
	return p
}

// Said returns the output so far.
func (p *Process) Said() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return p.output.text.String()
}

// Kill is kill -9.
func (p *Process) Kill() {
	_ = p.Process.Kill() // it may have ended
	<-p.ended
}

// Interrupt is Ctrl-C.
func (p *Process) Interrupt() { _ = p.Process.Signal(os.Interrupt) } // the same

// Await waits until ready is true, and fails the test if p ends first.
func (p *Process) Await(ready func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(wait.Patience); !ready(); time.Sleep(10 * time.Millisecond) {
		if (p.hasEnded() || time.Now().After(deadline)) && !ready() {
			p.t.Fatalf("waited in vain on %v, which said:\n%s", p.Args[1:], p.Said())
		}
	}
}

// AwaitText waits until p has said text.
func (p *Process) AwaitText(text string) {
	p.t.Helper()
	p.Await(func() bool { return strings.Contains(p.Said(), text) })
}

func (p *Process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Expect waits for p to end with a status, having said each of texts.
func (p *Process) Expect(status int, texts ...string) {
	p.t.Helper()
	p.Await(p.hasEnded)
	if got := p.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("%v ended with %d, want %d:\n%s", p.Args[1:], got, status, p.Said())
	}
	Contains(p.t, p.Said(), texts...)
}

// Contains checks that text has each of parts.
func Contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.4000s", part, text)
		}
	}
}
