package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
)

// Traits that many declarations share.
var (
	inspects      = eval.Traits{Use: eval.Inspects}
	readsEnd      = eval.Traits{Use: eval.ReadsEnd}
	hasEffects    = eval.Traits{Effects: true}
	callsFirst    = eval.Traits{Calls: 1 << 0}
	callsFirstTwo = eval.Traits{Calls: 1<<0 | 1<<1}
	callsSecond   = eval.Traits{Calls: 1 << 1}
	callsThird    = eval.Traits{Calls: 1 << 2}
	callsAny      = eval.Traits{Calls: 1<<8 - 1}
	takesName     = eval.Traits{TakesName: true, Effects: true}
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

// eachItem is for a builtin that calls its first argument with each item.
func eachItem(stage eval.Stage) eval.Traits {
	return eval.Traits{Calls: 1 << 0, Stage: stage}
}

// playing returns traits with a stage.
func playing(stage eval.Stage, traits eval.Traits) eval.Traits {
	traits.Stage = stage
	return traits
}

func eagerly(traits eval.Traits) eval.Traits {
	traits.Eager = true
	return traits
}
