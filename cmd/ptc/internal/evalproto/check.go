package evalproto

import (
	"context"
	"time"

	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/lang"
)

// Check runs nothing, and replies with the findings of p as the next turn of session, which may be nil.
// The shape of the data is that of a JSON Schema or, if that is nil, of p's own data. Its error is the schema's.
func Check(ctx context.Context, session *machine.Session, p Program, schema []byte) (r Reply, err error) {
	start := time.Now()
	var world check.World
	if schema != nil {
		if world.Data, err = check.FromSchema(schema); err != nil {
			return r, err
		}
	} else if !p.Data.IsNil() {
		world.Data = check.FromData(p.Data)
	}
	if session == nil {
		session = machine.NewSession()
	}
	r = Reply{Status: eval.OK, Findings: []*replyError{}}
	for _, found := range session.Findings(ctx, p.Source, &eval.Settings{Name: p.Name, Limits: p.Limits}, world) {
		e := lang.ErrorOf(found)
		r.Found, r.Findings = append(r.Found, e), append(r.Findings, failure(e).Error)
	}
	r.Usage.DurationUS = time.Since(start).Microseconds()
	return r, nil
}
