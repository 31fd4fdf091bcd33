package wasmtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Print returns a guest that prints text.
func Print(text string) Guest {
	return Guest{Data: text, Main: Write(1, Data, int32(len(text)))}
}

// A Vice is one way for a guest to misbehave: a tool of Unruly.
type Vice struct {
	Name   string
	Reason string // as package sandbox reports it
	code   string
}

// Vices lists what Unruly can do. The names differ in length, for ifTool.
func Vices() []Vice {
	forever := func(code string) string { return Loop + code + Again + End }
	return []Vice{
		{"loop", "timeout", forever("")},
		{"abort", "trap", Unreachable},
		{"refuse", "exit", Write(2, Data, 2) + Const(3) + CallExit},
		{"recurse", "timeout", Const(62) + CallHelper},
		{"not-json", "invalid_result", Write(1, Data, 2)},
		{"grow-heap", "memory_limit", Loop + Const(16) + MemoryGrow + Const(-1) + NotEqual + AgainIf + End + Unreachable},
		{"grow-stack", "trap", Const(-1) + CallHelper},
		{"grow-tables", "memory_limit", forever(NullFunc + Const(1<<22) + TableGrow + Drop)},
		{"stdout-flood", "output_limit", forever(Write(1, Data, 4096))},
		{"stderr-floods", "output_limit", forever(Write(2, Data, 4096))},
		{"one-huge-table", "memory_limit", NullFunc + Const(1<<27) + TableGrow + Drop},
		{"read-past-limit", "trap", Const(-4) + Load + Drop},
	}
}

// Unruly returns a guest with a tool for each vice. Any other tool, such as
// "say", echoes its arguments.
func Unruly() Guest {
	half := Param + Const(1) + Sub + CallHelper
	g := Guest{Data: "no", Helper: Param + If + half + half + End} // 2ⁿ calls, n deep, and no loop
	for _, vice := range Vices() {
		g.Main += ifTool(vice.Name, vice.code)
	}
	g.Main += Echo()
	return g
}

// Build compiles a Go package for WASI.
func Build(pkg string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "wasmtest")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	out := filepath.Join(dir, "guest.wasm")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", out, pkg)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if said, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building %s: %w\n%s", pkg, err, said)
	}
	return os.ReadFile(out)
}
