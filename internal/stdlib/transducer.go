package stdlib

import "github.com/ptc/ptc/internal/rt"

var transducers = []rt.Builtin{}
