package stdlib

import "github.com/ptc/ptc/internal/rt"

var arithmetic = []rt.Builtin{}
