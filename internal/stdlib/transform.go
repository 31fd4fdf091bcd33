package stdlib

import "github.com/ptc/ptc/internal/rt"

var transforms = []rt.Builtin{}
