package main

import (
	"errors"
	"io/fs"
)

// A program is compiled, and has its data in the engine's own values.
type program struct {
	run    func() error        // the part that is timed
	result func() (any, error) // of the last run, as something that encoding/json can write
}

// An engine is one way to run the workloads.
type engine struct {
	name      string
	extension string // of its programs
	// load makes a sandbox, compiles source, and converts data, which is JSON or nil.
	load func(source string, data []byte) (program, error)
}

const (
	subject = "ptc"
	limit   = "go" // plain Go, which no interpreter can beat
)

func allEngines() []engine {
	return []engine{
		{subject, "clj", loadPtc},
		{"starlark", "star", loadStarlark},
		{"expr", "expr", loadExpr},
		{"lua", "lua", loadLua},
		{"goja", "js", loadGoja},
		{name: limit},
	}
}

func (e engine) isPeer() bool { return e.name != subject && e.name != limit }

// errNoVersion says that a workload has not been written for an engine.
var errNoVersion = errors.New("no version for this engine")

// prepare returns the engine's version of w, once it has given the right result.
func (e engine) prepare(w workload, d *dataset) (program, error) {
	p, err := e.program(w, d)
	if err != nil {
		return p, err
	}
	return p, w.check(p, d)
}

func (e engine) program(w workload, d *dataset) (program, error) {
	if e.name == limit {
		return plainProgram(plainVersion(w.Name), d), nil
	}
	source, err := files.ReadFile("workloads/" + w.Name + "." + e.extension)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return program{}, errNoVersion
	case err != nil:
		return program{}, err
	case w.Cold:
		return e.coldProgram(string(source)), nil
	}
	data, err := d.input(w.Data)
	if err != nil {
		return program{}, err
	}
	return e.load(string(source), data)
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
