package stdlib

import "github.com/ptc/ptc/internal/rt"

var parallel = []rt.Builtin{}
