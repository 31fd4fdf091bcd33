package stdlib

import "github.com/ptc/ptc/internal/rt"

var walking = []rt.Builtin{}
