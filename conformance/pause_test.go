package conformance

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/ptc/ptc"
)

// The stored pause is of this program, with the data {:order {:id 7}}:
//
//	(let [found (tool/find {:id (:id data/order)})] [(:cents found) (str (:at found)) (tool/refund {:id (:id data/order)})])
func TestStoredPause(t *testing.T) {
	type order struct {
		ID int `json:"id"`
	}
	type charge struct {
		Cents float64   `json:"cents"`
		At    time.Time `json:"at"`
	}
	env, err := ptc.New(ptc.Config{Resumable: true, Tools: []ptc.Tool{
		ptc.NewTool("find", ptc.Read, func(context.Context, order) (charge, error) { return charge{}, nil }),
		ptc.NewTool("refund", ptc.Write, func(_ context.Context, o order) (int, error) { return o.ID, nil }),
	}})
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile("stored/v2-journal/pause.jsonl")
	pause := new(ptc.Pause)
	if err == nil {
		err = pause.UnmarshalBinary(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	if r, err := env.Resume(t.Context(), pause, pause.Pending()[0].Approve()); err != nil || r.Value.String() != `[4200.0 "2026-01-02T03:04:05Z" 7]` {
		t.Errorf("got %v, %v", r.Value, err)
	}
}
