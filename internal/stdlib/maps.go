package stdlib

import "github.com/ptc/ptc/internal/rt"

var mapping = []rt.Builtin{}
