package stdlib

import "github.com/ptc/ptc/internal/core/eval"

var decimals = []eval.Builtin{}
