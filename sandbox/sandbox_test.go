package sandbox_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	w "github.com/ptc/ptc/internal/testkit/wasmtest"
	"github.com/ptc/ptc/sandbox"
)

// sharedCache lets the Go guests compile once for all tests.
var sharedCache string

func TestMain(m *testing.M) {
	if os.Getenv("SANDBOX_TEST_FORGET_MAIN") == "" {
		sandbox.Main()
	}
	var err error
	if sharedCache, err = os.MkdirTemp("", "sandbox-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(sharedCache)
	m.Run()
}

func load(t testing.TB, wasm []byte, cfg sandbox.Config) *sandbox.Module {
	t.Helper()
	if cfg.Timeout == 0 {
		cfg.Timeout = time.Minute // the machine may be busy
	}
	m, err := sandbox.Load(t.Context(), wasm, cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := m.Close(); err != nil {
			t.Error(err)
		}
	})
	return m
}

func wantAnswer(t testing.TB, m *sandbox.Module, tool, args, want string) {
	t.Helper()
	if got, err := m.Call(t.Context(), tool, []byte(args)); err != nil || string(got) != want {
		t.Errorf("%s(%s) = %s, %v; want %s", tool, args, got, err, want)
	}
}

func wantReason(t testing.TB, err error, want sandbox.Reason) sandbox.Error {
	t.Helper()
	failure, ok := errors.AsType[*sandbox.Error](err)
	if !ok || failure.Reason != want {
		t.Fatalf("got %#v, want %s", err, want)
	}
	return *failure
}

// commit has m's guest misbehave, and checks how that ends.
func commit(t testing.TB, m *sandbox.Module, vice w.Vice) {
	t.Helper()
	if vice.Reason == string(sandbox.Timeout) { // m's own timeout must be long, for the other calls
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if _, err := m.Call(ctx, vice.Name, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the deadline", err)
		}
		return
	}
	_, err := m.Call(t.Context(), vice.Name, nil)
	wantReason(t, err, sandbox.Reason(vice.Reason))
	if text := err.Error(); len(text) > 4200 {
		t.Errorf("the error is %d bytes long", len(text))
	}
}

func TestTheCallAfterAnyViceWorks(t *testing.T) {
	m := load(t, w.Unruly().Bytes(), sandbox.Config{})
	for _, vice := range w.Vices() {
		t.Run(vice.Name, func(t *testing.T) {
			if info, _ := debug.ReadBuildInfo(); vice.Name == "grow-stack" && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
				t.Skip("with the race detector's own memory, the limit comes before the end of the stack")
			}
			commit(t, m, vice)
			wantAnswer(t, m, "say", `{"n":9007199254740993}`, `{"n":9007199254740993}`)
		})
	}
}

func TestTimeout(t *testing.T) {
	for _, eager := range []bool{false, true} {
		m := load(t, w.Guest{Main: w.Loop + w.Again + w.End, Eager: eager}.Bytes(), sandbox.Config{Timeout: 20 * time.Millisecond})
		for range 2 {
			_, err := m.Call(t.Context(), "any", nil)
			wantReason(t, err, sandbox.Timeout)
		}
	}
	_, err := sandbox.Load(t.Context(), w.Unruly().Bytes(), sandbox.Config{LoadTimeout: time.Nanosecond})
	wantReason(t, err, sandbox.Timeout)
}

func TestExitKeepsStatusAndPrintableStderr(t *testing.T) {
	guest := w.Guest{Data: "bad\x1b[2J\xff\n", Main: w.Write(2, w.Data, 9) + w.Const(7) + w.CallExit}
	_, err := load(t, guest.Bytes(), sandbox.Config{}).Call(t.Context(), "any", nil)
	if failure := wantReason(t, err, sandbox.Exit); failure.ExitCode != 7 || err.Error() != "exit status 7: bad\\u001b[2J\ufffd" {
		t.Errorf("got %#v", failure)
	}
}

func TestResultMustBeOneJSONValue(t *testing.T) {
	m := load(t, w.Unruly().Bytes(), sandbox.Config{MaxResultBytes: 16})
	wantAnswer(t, m, "say", " [1.0, null]\r\n", "[1.0, null]")
	wantAnswer(t, m, "say", `"fourteen bytes"`, `"fourteen bytes"`)
	_, err := m.Call(t.Context(), "say", []byte(`"fourteen bytes" `))
	wantReason(t, err, sandbox.OutputLimit)

	for stdout, want := range map[string]string{
		"":              "no JSON value",
		"{} {}":         "goes on after its JSON value, at byte 2",
		`{"a":1,"a":2}`: "duplicate",
		"\"\xff\"":      "UTF-8",
		"[1,":           "at byte 3",
		"\ufeff{}":      `\ufeff`,
	} {
		_, err := m.Call(t.Context(), "say", []byte(stdout))
		if failure := wantReason(t, err, sandbox.InvalidResult); !strings.Contains(failure.Message, want) {
			t.Errorf("%q: got %q, want %q in it", stdout, failure.Message, want)
		}
	}
}

func TestMemoryLimitIsExact(t *testing.T) {
	guest := w.Print("1")
	guest.Main = w.Const(3) + w.MemoryGrow + w.Drop + w.Const(4<<16-4, 1) + w.Store + guest.Main
	wantAnswer(t, load(t, guest.Bytes(), sandbox.Config{MemoryBytes: 4 << 16}), "any", "", "1")
	_, err := load(t, guest.Bytes(), sandbox.Config{MemoryBytes: 4<<16 - 1}).Call(t.Context(), "any", nil)
	wantReason(t, err, sandbox.MemoryLimit)
}

func TestCallsShareNoState(t *testing.T) {
	// It prints the sum of a global, a word of memory, a word of grown memory
	// and the table's size, and then changes them all.
	const near, far = 1024, 1<<16 + 1024
	sum := w.GlobalGet + w.Const(near) + w.Load + w.Add + w.Const(far) + w.Load + w.Add + w.NullFunc + w.Const(1) + w.TableGrow + w.Add
	guest := w.Guest{Main: w.Const(1) + w.MemoryGrow + w.Drop +
		w.Const(w.Data, '0') + sum + w.Add + w.Store + w.Write(1, w.Data, 1) +
		w.Const(1) + w.GlobalSet + w.Const(near, 1) + w.Store + w.Const(far, 1) + w.Store}
	m := load(t, guest.Bytes(), sandbox.Config{Processes: 1})
	for range 3 {
		wantAnswer(t, m, "any", "", "0")
	}
}

func TestAKillHarmsNoOtherCall(t *testing.T) {
	m := load(t, w.Unruly().Bytes(), sandbox.Config{Processes: 2})
	var calls sync.WaitGroup
	calls.Go(func() { commit(t, m, w.Vices()[0]) })
	for i := range 8 {
		calls.Go(func() {
			for j := range 20 {
				n := fmt.Sprint(100*i + j)
				wantAnswer(t, m, "say", n, n)
			}
		})
	}
	calls.Wait()
}

func TestCloseFailsCallsAndLeavesNothing(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	m := load(t, w.Unruly().Bytes(), sandbox.Config{Processes: 1})
	errs := make(chan error)
	for range 3 {
		go func() {
			_, err := m.Call(t.Context(), "loop", nil)
			errs <- err
		}()
	}
	time.Sleep(20 * time.Millisecond) // to catch one running and two waiting; any order must pass
	if err := m.Close(); err != nil {
		t.Fatal(err)
	}
	for range 3 {
		if err := <-errs; !errors.Is(err, fs.ErrClosed) {
			t.Errorf("got %v, want ErrClosed", err)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestLoadRefusesBadModules(t *testing.T) {
	good := w.Unruly().Bytes()
	swap := func(from, to string) []byte { return bytes.Replace(good, []byte(from), []byte(to), 1) }
	for _, c := range []struct {
		wasm   []byte
		reason sandbox.Reason
		want   string
	}{
		{nil, sandbox.InvalidModule, "not a binary"},
		{[]byte("(module)"), sandbox.InvalidModule, "not a binary"},
		{good[:len(good)/2], sandbox.InvalidModule, "malformed"},
		{w.Guest{Main: w.Drop}.Bytes(), sandbox.InvalidModule, "malformed"},
		{make([]byte, sandbox.MaxModuleBytes+1), sandbox.InvalidModule, "is over"},
		{swap("_start", "_other"), sandbox.InvalidModule, "_start"},
		{swap("memory", "hidden"), sandbox.InvalidModule, "memory"},
		{swap("fd_read", "connect"), sandbox.InvalidModule, `imports "connect"`},
		{swap("fd_read", "fd_tell"), sandbox.InvalidModule, `imports "fd_tell"`},
		{swap("preview1", "preview2"), sandbox.InvalidModule, "preview2"},
		{w.Guest{Pages: 1024}.Bytes(), sandbox.MemoryLimit, "starts with 67174400 bytes"},
		{append(good[:8:8], "\x03\x05\xff\xff\xff\xff\x0f"...), sandbox.MemoryLimit, "loading"}, // claims 4 billion functions
	} {
		_, err := sandbox.Load(t.Context(), c.wasm, sandbox.Config{})
		if failure := wantReason(t, err, c.reason); !strings.Contains(failure.Message, c.want) {
			t.Errorf("got %q, want %q in it", failure.Message, c.want)
		}
	}
}

func TestDamagedModulesFailCleanly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 40 {
		wasm := w.Guest{Main: w.Echo()}.Bytes()
		wasm[8+random.IntN(len(wasm)-8)] ^= 1 << random.IntN(8)
		m, err := sandbox.Load(t.Context(), wasm, sandbox.Config{Timeout: time.Second})
		if err == nil {
			_, err = m.Call(t.Context(), "any", []byte("1"))
			m.Close()
		}
		if _, ours := errors.AsType[*sandbox.Error](err); err != nil && !ours {
			t.Errorf("module %d: %v", i, err)
		}
	}
}

func TestLoadRefusesBadConfig(t *testing.T) {
	open := t.TempDir()
	if err := os.Chmod(open, 0o755); err != nil {
		t.Fatal(err)
	}
	for want, cfg := range map[string]sandbox.Config{
		"negative":         {Timeout: -1},
		"MemoryBytes":      {MemoryBytes: 1 << 32},
		"MaxResultBytes":   {MaxResultBytes: 1 << 30},
		"one path element": {Folders: map[string]string{"..": open}},
		"is not a folder":  {Folders: map[string]string{"data": filepath.Join(open, "absent")}},
		"mode 0700":        {CacheDir: open},
	} {
		if _, err := sandbox.Load(t.Context(), w.Unruly().Bytes(), cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestCacheIsPrivateReusedAndRepaired(t *testing.T) {
	cfg := sandbox.Config{CacheDir: filepath.Join(t.TempDir(), "cache")}
	entry := func() (path string, info fs.FileInfo) {
		wantAnswer(t, load(t, w.Print("1").Bytes(), cfg), "any", "", "1")
		err := filepath.Walk(cfg.CacheDir, func(p string, i fs.FileInfo, err error) error {
			path, info = p, i
			if err == nil && i.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", p, i.Mode())
			}
			return err
		})
		if err != nil || info.IsDir() {
			t.Fatalf("no entry: %v", err)
		}
		return path, info
	}
	path, first := entry()
	if _, second := entry(); !os.SameFile(first, second) {
		t.Error("the module was compiled again")
	}
	for _, size := range []int64{first.Size() / 2, 0} {
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		if _, repaired := entry(); repaired.Size() != first.Size() {
			t.Errorf("the entry has %d bytes, want %d", repaired.Size(), first.Size())
		}
	}
}
