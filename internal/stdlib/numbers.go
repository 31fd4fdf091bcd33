package stdlib

import "github.com/ptc/ptc/internal/rt"

var numbers = []rt.Builtin{}
