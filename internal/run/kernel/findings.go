package kernel

import (
	"context"
	"sync"

	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
)

// describer returns what tells the checker of env's tools. It reads a tool's schemas when a program first names it.
func (env *environment) describer() func(name string) (check.Tool, bool) {
	var known sync.Map
	return func(name string) (check.Tool, bool) {
		if described, ok := known.Load(name); ok {
			return described.(check.Tool), true
		}
		tool := env.tools[name]
		if tool == nil {
			return check.Tool{}, false
		}
		described := check.Tool{
			Input: check.FromContract(tool.InputSchema, tool.Input), Output: check.FromContract(tool.OutputSchema, tool.Output),
			Enveloped: !env.plain, Respelled: tool.Respelled, LooseKeywords: tool.LooseKeywords,
		}
		known.Store(name, described)
		return described, true
	}
}

// UnstartedTool is what the checker can know of a tool before its provider has started.
func UnstartedTool(name string) (check.Tool, bool) {
	return check.Tool{Enveloped: true}, !isReserved(name)
}

// screen checks j, and reports whether it may run. If not, it ends e with the findings.
func (c *caller) screen(ctx context.Context, e *Evaluation, j *job, session *machine.Session, settings *eval.Settings) bool {
	found := session.Findings(ctx, j.source, settings, check.World{Data: check.FromKeys(j.data), Tool: j.env.describe, SparesNil: true})
	if len(found) == 0 || len(found) == 1 && !check.Reports(found[0].Reason) {
		return true // the turn will meet an error of the compiler's itself, and has limits of its own
	}
	if c.Script != nil && c.Script.RanDespite(e.ID, found[0]) {
		return true
	}
	e.Verdict, e.Err, e.Findings = EvaluationError, found[0], found
	c.Wording.Stopped(e.ID, string(j.env.place), e.Err)
	return false
}
