package stdlib

import "github.com/ptc/ptc/internal/rt"

var exceptions = []rt.Builtin{}
