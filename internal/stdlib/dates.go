package stdlib

import "github.com/ptc/ptc/internal/rt"

var dates = []rt.Builtin{}
