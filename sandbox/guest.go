package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	wasi "github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

const (
	pageBytes      = 64 << 10
	maxStderrBytes = 1 << 20
)

// A guest is a compiled module, in the child.
type guest struct {
	engine         wazero.Runtime
	code           wazero.CompiledModule
	world          wazero.ModuleConfig // what every call sees
	memory         *memory
	maxResultBytes int
}

// compile fails with an *Error if the fault is the module's.
func compile(ctx context.Context, wasm []byte, cfg Config, memory *memory) (*guest, error) {
	if !bytes.HasPrefix(wasm, []byte("\x00asm\x01\x00\x00\x00")) {
		return nil, fail(InvalidModule, "this is not a binary WebAssembly module; text and components (WASI 0.2) are not supported")
	}
	mounts, err := mount(cfg.Folders)
	if err != nil {
		return nil, err
	}
	// Unless told otherwise, wazero gives no environment, and fakes the clock.
	g := &guest{memory: memory, maxResultBytes: cfg.MaxResultBytes}
	g.world = wazero.NewModuleConfig().WithName("").WithStartFunctions().WithFSConfig(mounts)
	if cfg.Clock {
		g.world = g.world.WithSysWalltime().WithSysNanotime().WithSysNanosleep()
	}

	dir := filepath.Join(cfg.CacheDir, fmt.Sprintf("%x", sha256.Sum256(wasm)))
	err = g.translate(ctx, wasm, dir)
	if err != nil && strings.Contains(err.Error(), "compilationcache") { // a damaged entry; the engine has no type for it
		if err = os.RemoveAll(dir); err == nil {
			err = g.translate(ctx, wasm, dir)
		}
	}
	if err != nil {
		return nil, err
	}
	if _, err := wasi.Instantiate(ctx, g.engine); err != nil {
		return nil, err
	}
	return g, g.checkCommand()
}

// translate compiles to machine code, or finds it in dir. We leave out the
// engine's cancellation checks: they slow a tight loop 14 times, and miss recursion.
func (g *guest) translate(ctx context.Context, wasm []byte, dir string) error {
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return err
	}
	g.engine = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCompilationCache(cache).WithDebugInfoEnabled(false))
	g.code, err = g.engine.CompileModule(ctx, wasm)
	if _, disk := errors.AsType[*os.PathError](err); err == nil || disk {
		return err
	}
	return fail(InvalidModule, "the module is malformed: %v", err)
}

// checkCommand refuses now a module whose every call would fail.
func (g *guest) checkCommand() error {
	start, memory := g.code.ExportedFunctions()["_start"], g.code.ExportedMemories()["memory"]
	if start == nil || len(start.ParamTypes()) > 0 || memory == nil || len(g.code.ImportedMemories()) > 0 {
		return fail(InvalidModule, "the module is not a WASI command: it must export _start, and a memory of its own as \"memory\"")
	}
	if need := int64(memory.Min()) * pageBytes; need > int64(len(g.memory.pages)) {
		return fail(MemoryLimit, "the module starts with %d bytes of memory, over the limit of %d", need, len(g.memory.pages))
	}
	offered := g.engine.Module(wasi.ModuleName).ExportedFunctionDefinitions()
	for _, f := range g.code.ImportedFunctions() {
		from, name, _ := f.Import()
		ours := offered[name]
		if from != wasi.ModuleName || ours == nil ||
			!slices.Equal(f.ParamTypes(), ours.ParamTypes()) || !slices.Equal(f.ResultTypes(), ours.ResultTypes()) {
			return fail(InvalidModule, "the module imports %.80q from %.80q, which is not a function of WASI preview 1", name, from)
		}
	}
	return nil
}

// randomOf returns bytes that follow from the call alone. They tell the guest nothing of the
// outside, and yet the identifiers that it makes for different calls do not collide.
func randomOf(tool string, args []byte) io.Reader {
	digest := sha256.Sum256(args)
	return rand.NewChaCha8(sha256.Sum256(append(digest[:], tool...))) //nolint:gosec // it is meant to be repeatable
}

// run makes one call, in an instance of its own.
func (g *guest) run(ctx context.Context, tool string, args []byte) ([]byte, verdict) {
	var (
		stdout bytes.Buffer
		stderr head
		v      verdict
	)
	world := g.world.WithArgs("tool", tool).WithStdin(bytes.NewReader(args)).WithRandSource(randomOf(tool, args)).
		WithStdout(&stream{name: "stdout", to: &stdout, limit: g.maxResultBytes}).
		WithStderr(&stream{name: "stderr", to: &stderr, limit: maxStderrBytes})
	instance, err := g.engine.InstantiateModule(experimental.WithMemoryAllocator(ctx, g.memory), g.code, world)
	if err == nil {
		_, err = instance.ExportedFunction("_start").Call(ctx)
		v.Retire = instance.Close(ctx) != nil
	} else {
		v.Retire = true // a start function may have opened files, and there is no instance to close
	}
	if v.Failure = g.judge(err); v.Failure != nil {
		v.Failure.Stderr = string(stderr.kept)
		return nil, v
	}
	return stdout.Bytes(), v
}

// judge says what the end of an instance means. It returns nil for success.
func (g *guest) judge(err error) *Error {
	exit, exited := errors.AsType[*sys.ExitError](err)
	flood, flooded := errors.AsType[*Error](err)
	switch {
	case err == nil || exited && exit.ExitCode() == 0:
		return nil
	case flooded:
		return flood
	case g.memory.refused:
		return fail(MemoryLimit, "the guest needed more than %d bytes of memory", len(g.memory.pages))
	case exited:
		failure := fail(Exit, "exit status %d", exit.ExitCode())
		failure.ExitCode = exit.ExitCode()
		return failure
	}
	return fail(Trap, "the guest trapped: %s", strings.TrimPrefix(firstLine(err.Error()), "wasm error: "))
}

// A stream is the guest's stdout or stderr.
type stream struct {
	name           string
	to             io.Writer
	limit, written int
}

// Write stops the guest at the limit. It could ignore an error, so we panic:
// the engine unwinds it and returns the value, as it does for proc_exit.
func (s *stream) Write(b []byte) (int, error) {
	if len(b) > s.limit-s.written {
		panic(fail(OutputLimit, "the guest wrote more than %d bytes to %s", s.limit, s.name))
	}
	s.written += len(b)
	return s.to.Write(b)
}
