package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
)

// Traits that many declarations share.
var (
	inspects      = eval.Traits{Use: eval.Inspects}
	readsEnd      = eval.Traits{Use: eval.ReadsEnd}
	borrowsCallee = eval.Traits{Use: eval.BorrowsCallee}
	takesName     = eval.Traits{TakesName: true}
)

// unary is for a builtin that inspects its argument, and is an operation on that and a constant.
func unary(code op.Code, right int64) eval.Traits {
	return eval.Traits{Use: eval.Inspects, Inline: eval.Inline{Op: code, Args: 1, Right: right}}
}

// binary is for a builtin that inspects its arguments, and is an operation when it has two.
func binary(code op.Code) eval.Traits {
	return eval.Traits{Use: eval.Inspects, Inline: eval.Inline{Op: code, Args: 2}}
}

// chain is binary for a builtin that works through more arguments from the left.
func chain(code op.Code) eval.Traits {
	return eval.Traits{Use: eval.Inspects, Inline: eval.Inline{Op: code, Args: 2, Chains: true}}
}

// itemAtEnd is for a builtin that reads the item at a fixed index.
func itemAtEnd(index int64) eval.Traits {
	return eval.Traits{Use: eval.ReadsEnd, Inline: eval.Inline{Op: op.Nth, Args: 1, Right: index}}
}
