package toolgate

import (
	"errors"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
)

// answer makes the Result of the Answer, whoever gave it, and marks a failure that may have left a change behind.
func answer(c *Call, next Gate) error {
	err := next.Pass(c)
	if err == nil {
		c.Result, err = decode(c)
	}
	f, failed := errors.AsType[*Failure](err)
	if !failed {
		return err
	}
	if errors.Is(f, ErrSuspend) { // and no journal has taken it up
		return c.Thread.Trip(fault.New(fault.NoJournal, "tool/%s asked for a pause, and this run keeps no journal to go on from", c.Tool.Name).
			WithHint("the host must set Config.Resumable, or start the application with a journal"))
	}
	f.after(c.Tool.Effect)
	return err
}

func decode(c *Call) (value.Value, error) {
	t, tool := c.Thread, c.Tool
	if int64(len(c.Answer)) > c.Quota.ResultBytes {
		return value.Nil, failureOf(ErrOversized, false)
	}
	if c.typed != nil && tool.Output == nil {
		return c.typed.Value, t.Alloc(c.typed.Bytes)
	}
	v, err := codec.ParseJSON(&t.Heap, string(c.Answer), codec.ParseOptions{Strict: true})
	if err != nil && t.Err() == nil {
		return value.Nil, &Failure{Kind: ProviderError, Reason: string(provider.InvalidResult), Cause: err}
	}
	if tool.Output == nil || tool.OutputUnchecked || err != nil {
		return v, t.Err()
	}
	broken := tool.Output.Check(&t.Heap, v, 1)
	switch {
	case broken == nil || t.Err() != nil:
		return v, t.Err()
	case tool.OffSchema != nil:
		return value.Nil, failureOf(tool.OffSchema, false)
	}
	return value.Nil, &Failure{Kind: InvalidResult, Reason: "output_schema_mismatch", Cause: &broken[0]}
}
