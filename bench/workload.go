package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"reflect"
)

//go:embed workloads
var files embed.FS

// A group is a set of workloads that share a geometric mean.
type group string

const (
	core   group = "core"   // ten whole programs, on every engine that can express them
	varied group = "varied" // six more of other shapes, on Starlark and Lua
	fixed  group = "fixed"  // the fixed costs of a run, which have no mean and do not grow with data
)

// A workload is one task, written once for each engine.
type workload struct {
	Name     string
	Group    group
	Data     string // which input of the dataset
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

// check runs p once, and compares its result with the expected one. No result
// is stored for larger data: there the plain Go version gives it.
func (w workload) check(p program, d *dataset) error {
	if err := p.run(); err != nil {
		return err
	}
	result, err := p.result()
	if err != nil {
		return err
	}
	got, err := asJSON(result)
	if err != nil {
		return err
	}
	want := w.Expected
	if d.scale != 1 {
		if want, err = asJSON(plainVersion(w.Name)(d)); err != nil {
			return err
		}
	}
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("wrong result: got %v, want %v", got, want)
	}
	return nil
}

// asJSON returns x as encoding/json would read it back, so that the engines' types do not matter.
func asJSON(x any) (any, error) {
	text, err := json.Marshal(x)
	if err != nil {
		return nil, err
	}
	var back any
	err = json.Unmarshal(text, &back)
	return back, err
}
