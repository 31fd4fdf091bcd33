package sandbox_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/ptc/ptc/internal/testkit/wait"
	w "github.com/ptc/ptc/internal/testkit/wasmtest"
	"github.com/ptc/ptc/sandbox"
)

// status returns the fields of a process's stat file from its state on, or nil.
func status(pid int) []string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, rest, _ := strings.Cut(string(stat), ") ")
	return strings.Fields(rest)
}

func children() (pids []int) {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range all {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		if s := status(pid); len(s) > 1 && s[1] == strconv.Itoa(os.Getpid()) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func onlyChild(t *testing.T) int {
	t.Helper()
	pids := children()
	if len(pids) != 1 {
		t.Fatalf("the children are %v, want one", pids)
	}
	return pids[0]
}

// spinning reports whether a process has had a tenth of a second of CPU, which only a guest takes.
func spinning(pid int) bool {
	ticks, _ := strconv.Atoi(status(pid)[11])
	return ticks >= 10
}

func TestChildIsBareKeptAndReplaced(t *testing.T) {
	m := load(t, w.Unruly().Bytes(), sandbox.Config{})
	pid := onlyChild(t)
	if env, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)); err != nil || len(env) > 0 {
		t.Errorf("the environment has %d bytes, %v", len(env), err)
	}
	for _, tool := range []string{"refuse", "abort", "stdout-flood", "grow-heap"} {
		if _, err := m.Call(t.Context(), tool, nil); err == nil || onlyChild(t) != pid {
			t.Errorf("%s: %v; the child is %d, and was %d", tool, err, onlyChild(t), pid)
		}
	}
	if _, err := m.Call(t.Context(), "grow-stack", nil); err == nil || slices.Contains(children(), pid) {
		t.Errorf("a bloated child was kept, after %v", err)
	}

	wantAnswer(t, m, "say", "1", "1")
	pid = onlyChild(t)
	errs := make(chan error)
	go func() {
		_, err := m.Call(t.Context(), "loop", nil)
		errs <- err
	}()
	wait.Until(t, "the guest runs", func() bool { return spinning(pid) })
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	wantReason(t, <-errs, sandbox.Crash)
	wantAnswer(t, m, "say", "2", "2")

	m.Close()
	if len(children()) > 0 {
		t.Errorf("%v outlive Close", children())
	}
}

// again returns a command that runs the current test in another process, with a variable set.
func again(t *testing.T, variable string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"=1", "TMPDIR="+t.TempDir())
	return cmd
}

func TestChildDiesWithItsParent(t *testing.T) {
	if os.Getenv("SANDBOX_TEST_PARENT") != "" {
		m := load(t, w.Unruly().Bytes(), sandbox.Config{})
		fmt.Println(onlyChild(t))
		_, err := m.Call(t.Context(), "recurse", nil)
		t.Fatal("the call ended: ", err)
	}
	parent := again(t, "SANDBOX_TEST_PARENT")
	stdout, _ := parent.StdoutPipe()
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	var pid int
	if _, err := fmt.Fscan(bufio.NewReader(stdout), &pid); err != nil {
		t.Fatal(err)
	}
	wait.Until(t, "the guest runs", func() bool { return spinning(pid) })
	_ = parent.Process.Kill()
	_ = parent.Wait()
	wait.Until(t, "the child is gone", func() bool { s := status(pid); return len(s) == 0 || s[0] == "Z" })
}

func TestLoadNeedsMain(t *testing.T) {
	if os.Getenv("SANDBOX_TEST_FORGET_MAIN") != "" {
		load(t, w.Unruly().Bytes(), sandbox.Config{})
		return
	}
	if said, _ := again(t, "SANDBOX_TEST_FORGET_MAIN").Output(); !strings.Contains(string(said), "call sandbox.Main first") {
		t.Errorf("got %s", said)
	}
}
