package bytecode

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// A Unit is a compiled program. The public Program is defined over it, so it exports no field.
type Unit struct {
	_     [0]func()
	parts Parts
}

// Parts are the contents of a Unit.
type Parts struct {
	Main       value.Value // a function of no arguments
	Protos     []*Proto    // by Index
	Globals    []Slot      // that the program adds, after any its session had
	Tools      []string    // that it names, sorted
	Uses       []*eval.Definition
	Reach      *eval.Reach     // what its own code can read of the data, if Settings.FindsReach
	HasEffects bool            // it may make a function that has some
	Doubts     []eval.CallSite // only for a component

	ReadsHistory bool // it names *1, *2 or *3
}

// A Slot holds a definition.
type Slot struct {
	Name string
	// Initial is Unbound, or the builtin that the name means until its def has run.
	Initial value.Value
}

// Parts returns the contents of u.
func (u *Unit) Parts() *Parts { return &u.parts }
