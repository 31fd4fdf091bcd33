package stdlib

import "github.com/ptc/ptc/internal/rt"

var edits = []rt.Builtin{}
