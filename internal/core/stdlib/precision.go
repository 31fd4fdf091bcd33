package stdlib

import (
	"context"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// WithPrecision takes a precision, the name of a rounding mode, and the body of a with-precision as a function.
var WithPrecision = eval.Builtin{Fn: withPrecision, Traits: callsThird}

func withPrecision(t *eval.Thread, a eval.Args) (value.Value, error) {
	c, err := mathContextOf(a[:2])
	if err != nil {
		return value.Nil, err
	}
	outer := t.Engine
	defer func() { t.Engine = outer }()
	e := &preciseEngine{Engine: outer, t: t, context: c}
	if enclosing, ok := outer.(*preciseEngine); ok {
		e.Engine = enclosing.Engine
	}
	t.Engine = e
	return e.Engine.Apply(a[2], nil, nil)
}

// precisionOf returns the context of the innermost with-precision that is running.
func precisionOf(t *eval.Thread) mathContext {
	if e, ok := t.Engine.(*preciseEngine); ok {
		return e.context
	}
	return mathContext{}
}

// A preciseEngine is the thread's Engine inside a with-precision. Tasks change only in Await
// and Parallel, so it steps aside for those, and no task ever sees the precision of another.
type preciseEngine struct {
	eval.Engine // the machine's own
	t           *eval.Thread
	context     mathContext
}

func (e *preciseEngine) enter() { e.t.Engine = e }
func (e *preciseEngine) leave() { e.t.Engine = e.Engine }

// Await implements eval.Engine.
func (e *preciseEngine) Await(work func(ctx context.Context)) error {
	e.leave()
	defer e.enter()
	return e.Engine.Await(work)
}

// Parallel implements eval.Engine. The tasks inherit the precision, as in Clojure.
func (e *preciseEngine) Parallel(n int, task func(i int) (value.Value, error)) (value.Value, error) {
	e.leave()
	defer e.enter()
	return e.Engine.Parallel(n, func(i int) (value.Value, error) {
		e.enter()
		defer e.leave()
		return task(i)
	})
}
