package stdlib

import "github.com/ptc/ptc/internal/rt"

var sets = []rt.Builtin{}
