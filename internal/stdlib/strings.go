package stdlib

import "github.com/ptc/ptc/internal/rt"

var texts = []rt.Builtin{}
