package stdlib

import "github.com/ptc/ptc/internal/rt"

var javaMethods = []rt.Builtin{}
