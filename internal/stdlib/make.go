package stdlib

import "github.com/ptc/ptc/internal/rt"

var makers = []rt.Builtin{}
