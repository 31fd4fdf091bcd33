package stdlib

import "github.com/ptc/ptc/internal/rt"

var introspection = []rt.Builtin{}
