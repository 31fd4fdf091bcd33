package eval

import "github.com/ptc/ptc/internal/core/fault"

// A CallSite is a call in a component that compiles, but may pass the wrong number of arguments.
type CallSite struct {
	Place     fault.Place
	Arguments int

	// One of these is called.
	Definition *Definition
	Builtin    *Builtin
}
