package stdlib

import "github.com/ptc/ptc/internal/rt"

var comparison = []rt.Builtin{}
