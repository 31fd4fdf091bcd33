package main

import (
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

func TestTheCheckerPassesEveryWorkload(t *testing.T) {
	for _, w := range mustLoadWorkloads(t) {
		source, err := files.ReadFile("workloads/" + w.Name + ".clj")
		if err != nil {
			t.Fatal(err)
		}
		in, err := makeInput(w.Data, 1)
		if err != nil {
			t.Fatal(err)
		}
		worlds := []check.World{{}}
		if in.json != nil {
			data, err := codec.ParseJSON(value.NewHeap(t.Context(), meter.Limits{}), string(in.json), codec.ParseOptions{})
			if err != nil {
				t.Fatal(err)
			}
			worlds = append(worlds, check.World{Data: check.FromData(data)})
		}
		for _, world := range worlds {
			settings := &eval.Settings{Name: w.Name, Limits: meter.Limits{Timeout: time.Minute}}
			for _, e := range compile.Check(t.Context(), string(source), settings, world) {
				t.Error(e.Explain(true))
			}
		}
	}
}
