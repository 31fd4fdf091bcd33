package sandbox_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/testkit/wasmtest"
	"github.com/ptc/ptc/sandbox"
)

var probe = sync.OnceValues(func() ([]byte, error) { return wasmtest.Build("./testdata/probe") })

func loadProbe(t *testing.T, cfg sandbox.Config) *sandbox.Module {
	t.Helper()
	wasm, err := probe()
	if err != nil {
		t.Fatal(err)
	}
	cfg.CacheDir, cfg.LoadTimeout = sharedCache, 5*time.Minute
	return load(t, wasm, cfg)
}

func ask(t *testing.T, m *sandbox.Module, tool string) string {
	t.Helper()
	got, err := m.Call(t.Context(), tool, nil)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Trim(string(got), `"`)
}

func TestNothingIsGrantedByDefault(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	m := loadProbe(t, sandbox.Config{})
	for tool, path := range map[string]string{"read": file, "read-raw": "grants_test.go", "list": ".", "write": file} {
		_, err := m.Call(t.Context(), tool, []byte(path))
		wantReason(t, err, sandbox.Exit)
	}
	wantAnswer(t, m, "a tool's name", "", `"a tool's name"`)
	wantAnswer(t, m, "environment", "", `"0"`)
	wantAnswer(t, m, "time", "", `"1640995200"`)
	wantAnswer(t, m, "sleep", "", `"awake"`)
	if first, second := ask(t, m, "random"), ask(t, m, "random"); first != second {
		t.Errorf("real randomness: %s, then %s", first, second)
	}
	if other, err := m.Call(t.Context(), "random", []byte("{}")); err != nil || strings.Trim(string(other), `"`) == ask(t, m, "random") {
		t.Errorf("another call drew the same bytes, %s: %v", other, err)
	}
	_, err := m.Call(t.Context(), "hoard", nil)
	wantReason(t, err, sandbox.MemoryLimit)
}

func TestGrantedClock(t *testing.T) {
	m := loadProbe(t, sandbox.Config{Clock: true})
	before := time.Now().Unix()
	if got, _ := strconv.ParseInt(ask(t, m, "time"), 10, 64); got < before || got > time.Now().Unix() {
		t.Errorf("the guest's time is %d, ours %d", got, before)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := m.Call(ctx, "sleep", nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the deadline", err)
	}
}

func TestGrantedFolder(t *testing.T) {
	top := t.TempDir()
	granted, outside := filepath.Join(top, "granted"), filepath.Join(top, "outside")
	in := func(name string) string { return filepath.Join(granted, name) }
	if err := errors.Join(
		os.MkdirAll(in("sub"), 0o700),
		os.WriteFile(in("file"), []byte("inside"), 0o600),
		os.WriteFile(outside, []byte("outside"), 0o600),
		os.Symlink("../file", in("sub/near")),
		os.Symlink("../outside", in("relative")),
		os.Symlink(outside, in("absolute")),
		os.Symlink("..", in("up")),
		syscall.Mkfifo(in("pipe"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(in("file"))
	m := loadProbe(t, sandbox.Config{Folders: map[string]string{"data": granted}})
	wantAnswer(t, m, "read", "/data/file", `"inside"`)
	wantAnswer(t, m, "read", "/data/sub/near", `"inside"`)
	wantAnswer(t, m, "read-raw", "sub/../file", `"inside"`)
	wantAnswer(t, m, "list", "/data/sub", `"near "`)

	for tool, paths := range map[string][]string{
		"read":     {outside, "/data/../outside", "/data/relative", "/data/absolute", "/data/up/outside", "/data/pipe"},
		"read-raw": {outside, "../outside", "sub/../../outside", "relative"},
		"list":     {"/", "/data/up"},
		"write":    {"/data/file", "/data/new"},
		"truncate": {"/data/file"}, "touch": {"/data/file"}, "remove": {"/data/file"}, "rename": {"/data/file"}, "mkdir": {"/data/file"},
	} {
		for _, path := range paths {
			t.Run(tool, func(t *testing.T) {
				_, err := m.Call(t.Context(), tool, []byte(path))
				wantReason(t, err, sandbox.Exit)
			})
		}
	}
	entries, _ := os.ReadDir(granted)
	if after, err := os.Stat(in("file")); err != nil || !after.ModTime().Equal(before.ModTime()) || len(entries) != 6 {
		t.Errorf("the folder has changed: %v, %v", entries, err)
	}
}
