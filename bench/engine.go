package main

import (
	"errors"
	"io/fs"
	"os/exec"
)

// A role says how an engine's time is compared with ptc's.
type role int

const (
	subject  role = iota // ptc
	peer                 // an interpreter in Go; the lead is over the fastest of these
	limit                // plain Go, which no interpreter can beat
	external             // the command of the engine's name, with a ratio of its own
)

// An engine is one way to run the workloads.
type engine struct {
	name      string
	role      role
	extension string // of its programs
	load      loader
}

// A loader makes a sandbox, compiles source, and converts data, which is JSON or nil.
type loader func(source string, data []byte) (program, error)

func allEngines() []engine {
	return []engine{
		{"ptc", subject, "clj", loadPtc},
		{"starlark", peer, "star", loadStarlark},
		{"expr", peer, "expr", loadExpr},
		gopherLua(),
		{"goja", peer, "js", loadGoja},
		{name: "go", role: limit},
		{"lua5.4", external, "lua", luaCommand("lua5.4")},
		{"luajit", external, "lua", luaCommand("luajit", "-joff")},
	}
}

func gopherLua() engine { return engine{"lua", peer, "lua", loadLua} }

func (e engine) isMissing() bool {
	if e.role != external {
		return false
	}
	_, err := exec.LookPath(e.name)
	return err != nil
}

// errNoVersion says that a workload has not been written for an engine.
var errNoVersion = errors.New("no version for this engine")

// prepare returns the engine's version of j, once it has given the right result. The caller closes it.
func (e engine) prepare(j job) (program, error) {
	p, err := e.program(j)
	if err != nil {
		return program{}, err
	}
	if err := j.check(p); err != nil {
		p.close()
		return program{}, err
	}
	return p, nil
}

func (e engine) program(j job) (program, error) {
	if e.role == limit {
		f := plainVersion(j.Name)
		if f == nil {
			return program{}, errNoVersion
		}
		return plainProgram(f, j.input.structs), nil
	}
	source, err := files.ReadFile("workloads/" + j.Name + "." + e.extension)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return program{}, errNoVersion
	case err != nil:
		return program{}, err
	case j.Cold && e.role == external: // a script cannot make a fresh sandbox
		return program{}, errNoVersion
	case j.Cold:
		return e.coldProgram(string(source)), nil
	}
	return e.load(string(source), j.input.json)
}

// coldProgram loads source anew for each run.
func (e engine) coldProgram(source string) program {
	var last program
	return program{
		run: func() (err error) {
			if last, err = e.load(source, nil); err != nil {
				return err
			}
			return last.run()
		},
		result: func() (any, error) { return last.result() },
	}
}
