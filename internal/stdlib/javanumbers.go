package stdlib

import "github.com/ptc/ptc/internal/rt"

var javaNumbers = []rt.Builtin{}
