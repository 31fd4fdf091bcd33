package stdlib

import "github.com/ptc/ptc/internal/rt"

var grouping = []rt.Builtin{}
