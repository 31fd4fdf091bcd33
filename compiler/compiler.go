// Package compiler turns source text into a Program for package vm.
//
// Compiling takes time and memory in proportion to the source, and is bounded by quotas as a run is.
package compiler

import (
	"context"
	"slices"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/lang"
)

// A Program is compiled code. It never changes, so any number of goroutines may run it at once.
type Program bytecode.Unit

// Tools returns the sorted names of the tools that p can call.
func (p *Program) Tools() []string { return slices.Clone((*bytecode.Unit)(p).Parts().Tools) }

// An Option changes how a program is compiled. A vm.Option converts to one, and
// its limits then bound the compiler too.
type Option eval.Option

// WithName sets the file name that errors show.
func WithName(name string) Option { return Option(eval.NameOption(name)) }

// Compile compiles source, under the default limits of time and memory.
// The error is a *lang.Error.
func Compile(ctx context.Context, source string, options ...Option) (*Program, error) {
	var settings eval.Settings
	for _, o := range options {
		eval.Option(o).Apply(&settings)
	}
	unit, err := compile.Program(ctx, source, &settings)
	if err != nil {
		return nil, lang.ErrorOf(err)
	}
	return (*Program)(unit), nil
}
