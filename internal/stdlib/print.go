package stdlib

import "github.com/ptc/ptc/internal/rt"

var printing = []rt.Builtin{}
