package stdlib

import "github.com/ptc/ptc/internal/rt"

var slicing = []rt.Builtin{}
