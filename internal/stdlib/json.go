package stdlib

import "github.com/ptc/ptc/internal/rt"

var jsonText = []rt.Builtin{}
