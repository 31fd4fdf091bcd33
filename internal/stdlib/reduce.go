package stdlib

import "github.com/ptc/ptc/internal/rt"

var reductions = []rt.Builtin{}
