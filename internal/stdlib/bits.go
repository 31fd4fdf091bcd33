package stdlib

import "github.com/ptc/ptc/internal/rt"

var bitwise = []rt.Builtin{}
