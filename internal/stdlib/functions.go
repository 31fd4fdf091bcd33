package stdlib

import "github.com/ptc/ptc/internal/rt"

var functions = []rt.Builtin{}
