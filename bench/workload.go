package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"reflect"
)

//go:embed workloads
var files embed.FS

// A workload is one task, written once for each engine.
type workload struct {
	Name     string
	Group    string // workloads that share a geometric mean
	Data     string // the name of its input
	OneSize  bool   // its work is not in proportion to its data, so -scale leaves it out
	Cold     bool   // a run includes making the sandbox and compiling
	Expected any    // at scale 1
}

func loadWorkloads() ([]workload, error) {
	text, err := files.ReadFile("workloads/workloads.json")
	if err != nil {
		return nil, err
	}
	var all []workload
	err = json.Unmarshal(text, &all)
	return all, err
}

// A job is a workload with its input at one scale, and the result that it must give.
type job struct {
	workload
	input input
	want  any
}

func (w workload) at(scale int) (job, error) {
	in, err := makeInput(w.Data, scale)
	j := job{w, in, w.Expected}
	if err == nil && (scale != 1 || w.Expected == nil) {
		j.want, err = j.referenceResult()
	}
	if err != nil {
		return j, fmt.Errorf("%s: %w", w.Name, err)
	}
	return j, nil
}

// referenceResult stands in for a stored one. It is gopher-lua's, since every workload is written in Lua.
func (j job) referenceResult() (any, error) {
	p, err := gopherLua().program(j)
	if err != nil {
		return nil, fmt.Errorf("the result to expect comes from lua: %w", err)
	}
	return p.answer()
}

// check runs p once, and compares its result with the one wanted.
func (j job) check(p program) error {
	got, err := p.answer()
	if err == nil && !reflect.DeepEqual(got, j.want) {
		return fmt.Errorf("wrong result: got %v, want %v", got, j.want)
	}
	return err
}
