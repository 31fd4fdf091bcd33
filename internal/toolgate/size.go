package toolgate

import (
	"errors"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// size turns the arguments into JSON, and refuses those that have no such form or too long a one.
func size(c *Call, next Gate) (err error) {
	if c.Tool.Served() {
		return next.Pass(c)
	}
	args, form := c.Args, codec.ToolArguments
	if c.Tool.ExactKeys {
		form = codec.Result
	}
	if c.Tool.Respelled && c.Tool.Input != nil {
		args = c.Tool.Input.AsListed(&c.Thread.Heap, args)
	}
	if c.Tool.LooseKeywords && c.Tool.Input != nil {
		args = c.Tool.Input.AsMeant(&c.Thread.Heap, args)
	}
	if c.JSON, err = encode(c.Thread, args, form, c.Quota.ArgumentBytes); err != nil {
		return err
	}
	return next.Pass(c)
}

// Encode returns the JSON that a tool gets for args, or a *Failure of kind ProtocolError.
func Encode(t *eval.Thread, args value.Value, limit int64) ([]byte, error) {
	return encode(t, args, codec.ToolArguments, limit)
}

func encode(t *eval.Thread, args value.Value, form codec.Form, limit int64) ([]byte, error) {
	json, err := codec.AppendJSON(&t.Heap, nil, args, form, limit)
	if err == nil || t.Err() != nil {
		return json, t.Err()
	}
	f := &Failure{Kind: ProtocolError, Reason: InvalidArguments, Cause: err}
	if errors.Is(err, codec.ErrTooLarge) {
		f.Reason = ArgumentExceeded
	} else if form, ok := errors.AsType[*codec.FormError](err); ok && form.Collision {
		f.Reason = AmbiguousArguments
	}
	return nil, f
}
