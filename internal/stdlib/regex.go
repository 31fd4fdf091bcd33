package stdlib

import "github.com/ptc/ptc/internal/rt"

var regexes = []rt.Builtin{}
