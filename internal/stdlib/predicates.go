package stdlib

import "github.com/ptc/ptc/internal/rt"

var predicates = []rt.Builtin{}
