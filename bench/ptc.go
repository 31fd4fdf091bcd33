package main

import (
	"context"
	"encoding/json"
	"time"

	"github.com/ptc/ptc"
)

// loadPtc sets every quota, high enough for ten times the data. The peers run with none.
func loadPtc(source string, data []byte) (program, error) {
	ctx := context.Background()
	env, err := ptc.New(ptc.Config{Limits: ptc.Limits{Timeout: time.Minute, HeapBytes: 256 << 20, Steps: 1e10}})
	if err != nil {
		return program{}, err
	}
	compiled, err := env.Compile(ctx, source)
	if err != nil {
		return program{}, err
	}
	var input any
	if data != nil {
		if input, err = ptc.ValueOf(json.RawMessage(data)); err != nil {
			return program{}, err
		}
	}
	var last ptc.Result
	return program{
		run: func() (err error) {
			last, err = compiled.Run(ctx, input)
			return err
		},
		result: func() (out any, err error) {
			err = last.Decode(&out)
			return out, err
		},
	}, nil
}
