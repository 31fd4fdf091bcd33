// Package sandbox runs WebAssembly that nobody trusts, as tools.
//
// A module is a WASI command. Each call starts a fresh instance with the tool's
// name as argument 1 and JSON on stdin, and takes JSON from its stdout. It sees
// no file, network, environment, clock or randomness but what [Config] grants.
//
// The engine, wazero, confines what a guest can reach but not what it can
// spend: it can't interrupt recursion or compilation, and tables and the call
// stack escape its memory cap. So modules are compiled and run in child
// processes, which the kernel bounds and we can kill. A child is this same
// executable started again, so the program must call [Main] first:
//
//	func main() {
//		sandbox.Main()
//		module, err := sandbox.Load(ctx, wasm, sandbox.Config{Timeout: time.Second})
//		…
//		result, err := module.Call(ctx, "csv.parse", args)
//	}
//
// docs/sandbox.md says what isolation is promised on Linux and on macOS.
package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// MaxModuleBytes is the size of the largest module that Load accepts.
const MaxModuleBytes = 32 << 20

const (
	maxJSONBytes   = 32 << 20 // of arguments, and of Config.MaxResultBytes
	maxMemoryBytes = 2 << 30
)

// Config limits a module and says what it may see. A zero limit means its
// default, never "unlimited".
type Config struct {
	// Timeout bounds the guest's part of one call, without any wait for a
	// process. The default is 5 seconds.
	Timeout time.Duration
	// LoadTimeout bounds starting a process and compiling in it. The default is a minute.
	LoadTimeout time.Duration
	// MemoryBytes bounds the guest's linear memory: 64 MiB by default, 2 GiB at most.
	MemoryBytes int64
	// MaxResultBytes bounds its stdout: 1 MiB by default, 32 MiB at most.
	MaxResultBytes int
	// Processes is how many calls may run at once, each in a process that is
	// started when first needed. Other calls wait. The default is 4.
	Processes int

	// Folders grants read-only folders by name: the guest finds Folders["data"]
	// at /data. No path or symbolic link leads out of one.
	Folders map[string]string
	// Clock grants the real time, and sleep. Without it every call starts at the
	// same made-up instant, and sleep returns at once.
	Clock bool

	// CacheDir keeps compiled code between programs. It is created if need be.
	// What it holds is run as machine code, so Load refuses a folder that
	// another user can enter. By default a temporary one lasts until Close.
	CacheDir string
}

// Load compiles a module in a child process, which then waits for calls. It
// runs none of the module's code. ctx covers only loading: call Close when done.
//
// A fault of the module is an *Error. Any other error is ctx's, or about cfg.
func Load(ctx context.Context, wasm []byte, cfg Config) (*Module, error) {
	if !mainCalled.Load() {
		return nil, errors.New("sandbox: call sandbox.Main first in main, and in TestMain")
	}
	if len(wasm) > MaxModuleBytes {
		return nil, fail(InvalidModule, "the module is over %d bytes", MaxModuleBytes)
	}
	cfg, err := cfg.complete()
	if err != nil {
		return nil, fmt.Errorf("sandbox: %w", err)
	}
	m := &Module{wasm: bytes.Clone(wasm), turns: make(chan struct{}, cfg.Processes)}
	if cfg.CacheDir == "" {
		cfg.CacheDir, err = os.MkdirTemp("", "ptc-wasm-")
		m.temporary = cfg.CacheDir
	}
	if err == nil {
		cfg.CacheDir, err = ownFolder(cfg.CacheDir)
	}
	if err != nil {
		return nil, fmt.Errorf("sandbox: the cache of compiled code: %w", err)
	}
	m.cfg = cfg
	m.life, m.end = context.WithCancel(context.WithoutCancel(ctx))
	p, err := m.acquire(ctx)
	if err != nil {
		_ = m.Close() // err matters more than a leftover temporary folder
		return nil, err
	}
	m.release(p)
	return m, nil
}

// complete checks c, fills in its defaults and makes its folders absolute.
func (c Config) complete() (Config, error) {
	switch {
	case c.Timeout < 0 || c.LoadTimeout < 0 || c.MemoryBytes < 0 || c.MaxResultBytes < 0 || c.Processes < 0:
		return c, errors.New("a limit is negative")
	case c.MemoryBytes > maxMemoryBytes:
		return c, fmt.Errorf("MemoryBytes is over %d", int64(maxMemoryBytes))
	case c.MaxResultBytes > maxJSONBytes:
		return c, fmt.Errorf("MaxResultBytes is over %d", maxJSONBytes)
	}
	c.Timeout = cmp.Or(c.Timeout, 5*time.Second)
	c.LoadTimeout = cmp.Or(c.LoadTimeout, time.Minute)
	c.MemoryBytes = cmp.Or(c.MemoryBytes, 64<<20)
	c.MaxResultBytes = cmp.Or(c.MaxResultBytes, 1<<20)
	c.Processes = cmp.Or(c.Processes, 4)

	folders := make(map[string]string, len(c.Folders))
	for name, path := range c.Folders {
		if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "/\x00") {
			return c, fmt.Errorf("the folder name %q is not one path element", name)
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return c, fmt.Errorf("the folder %q: %q is not a folder", name, path)
		}
		var err error
		if folders[name], err = filepath.Abs(path); err != nil {
			return c, err
		}
	}
	c.Folders = folders
	return c, nil
}
