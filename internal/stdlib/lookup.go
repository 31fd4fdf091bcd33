package stdlib

import "github.com/ptc/ptc/internal/rt"

var lookups = []rt.Builtin{}
