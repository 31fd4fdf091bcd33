package stdlib

import "github.com/ptc/ptc/internal/core/eval"

var formats = []eval.Builtin{}
