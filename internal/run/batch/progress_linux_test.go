package batch_test

import (
	"bufio"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/testkit/batchtest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

func TestProgressBar(t *testing.T) {
	w := newWorld(t, "", `{}`, `{"look":"hold"}`)
	screen, line := testbin.Terminal(t, 39)
	cmd := w.command(arguments("in.jsonl", "out")...)
	cmd.Stderr, cmd.Env = line, []string{"TERM=xterm"}
	p := batchtest.Start(t, cmd)
	if err := screen.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	frames := bufio.NewReader(screen)
	see := func(want string) {
		t.Helper()
		for last := ""; last != "\r"+want+"\x1b[K"; {
			frame, err := frames.ReadString('K')
			if err != nil {
				t.Fatalf("the last frame is %q, want %q: %v", last, want, err)
			}
			last = frame
		}
	}
	see("[##########..........] 1/2, 1 running,") // one column short of wrapping
	w.Release()
	see("")
	p.Expect(0)
	if strings.Count(p.Said(), "\n") != 1 || strings.Contains(p.Said(), "\r") {
		t.Errorf("standard output has %q", p.Said())
	}
}
