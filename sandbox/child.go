package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"syscall"
)

// childName is a child's whole command line. It has no environment to be told by.
const childName = "ptc-sandbox"

// What a child may take besides the guest's linear memory.
const (
	engineBytes     = 256 << 20 // tables, the call stack and the engine itself
	bytesPerCompile = 32        // more, for each byte of the module
	leftoverBytes   = 64 << 20  // a child that has grown by this much is replaced
	maxOpenFiles    = 256
)

// mainCalled keeps Load from starting a program that would not stop at Main,
// but run all over again.
var mainCalled atomic.Bool

// Main is the entry of the child processes. Call it first in main, and in
// TestMain. In a child it never returns; otherwise it returns at once.
//
// A child runs the program's package initializers too, with no environment.
func Main() {
	if len(os.Args) != 1 || os.Args[0] != childName {
		mainCalled.Store(true)
		return
	}
	// One to run the guest, which never yields, and one to watch the parent.
	runtime.GOMAXPROCS(2)
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline")) // however it ends, it is over
		os.Exit(1)
	}()
	err := serve(context.Background(), os.NewFile(requestsFD, "requests"), os.NewFile(repliesFD, "replies"))
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// serve loads a module and runs it for each request, until something breaks.
func serve(ctx context.Context, requests io.Reader, replies io.Writer) error {
	reply := func(v verdict, body []byte) error {
		header, err := json.Marshal(v)
		if err != nil {
			return err
		}
		return send(replies, header, body)
	}
	header, wasm, err := receive(requests, MaxModuleBytes)
	if err != nil {
		return err
	}
	var cfg Config
	if err := json.Unmarshal(header, &cfg); err != nil {
		return err
	}
	// The mapping comes first and is always held, so that the heap can't take its share.
	memory, err := mapMemory(int(cfg.MemoryBytes))
	if err != nil {
		return err
	}
	if err := confine(engineBytes+bytesPerCompile*int64(len(wasm)), cfg.MemoryBytes); err != nil {
		return fmt.Errorf("setting resource limits: %w", err)
	}
	g, err := compile(ctx, wasm, cfg, memory)
	failure, refused := errors.AsType[*Error](err)
	if err != nil && !refused {
		return err
	}
	if err := reply(verdict{Failure: failure}, nil); err != nil {
		return err
	}
	debug.FreeOSMemory()
	rested := heldBytes()
	for {
		tool, args, err := receive(requests, maxJSONBytes)
		if err != nil {
			return err
		}
		stdout, v := g.run(ctx, string(tool), args)
		v.Retire = v.Retire || heldBytes() > rested+leftoverBytes
		if err := reply(v, stdout); err != nil {
			return err
		}
		if err := memory.renew(); err != nil {
			return err
		}
	}
}

// confine lets this process grow by allowance, besides the guest's linear memory.
func confine(allowance, linear int64) error {
	debug.SetMemoryLimit(allowance * 3 / 4) // collect garbage rather than die of it
	return errors.Join(
		lower(syscall.RLIMIT_CORE, 0),
		lower(syscall.RLIMIT_NOFILE, maxOpenFiles),
		limitMemory(allowance, linear),
	)
}

// lower sets a resource limit for good, unless it is lower already.
func lower(resource int, to int64) error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(resource, &limit); err != nil {
		return err
	}
	n := min(limit.Cur, uint64(to))
	return syscall.Setrlimit(resource, &syscall.Rlimit{Cur: n, Max: n})
}

// heldBytes is the memory that the Go runtime has not given back.
func heldBytes() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.Sys - stats.HeapReleased
}
