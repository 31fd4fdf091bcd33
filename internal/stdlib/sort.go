package stdlib

import "github.com/ptc/ptc/internal/rt"

var sorting = []rt.Builtin{}
