package app_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/app"
)

func TestARunPausesAndGoesOnInAnotherApp(t *testing.T) {
	path := manifest(t, `(println "before") (let [answers (pmap #(tool/pay {:n % :to "<a&b>"}) [1 2 (:n input)])] (println "after") (map #(or (:value %) (:details %)) answers))`,
		`,"providers":{"workflow":[{"name":"go","config":{"allow":["pay"]}}]}`)
	paid := 0
	pay := ptc.NewTool("pay", ptc.Write, func(context.Context, object) (int, error) {
		paid++
		return 100, nil
	})
	dir := filepath.Join(t.TempDir(), "journal")
	o, err := load(t, path, pay).Start(t.Context(), object{"n": 3}, app.Journal{Dir: dir, AskBeforeWrites: true})
	if !errors.Is(err, ptc.ErrSuspend) || o.Code != "run_suspended" || len(o.Pending) != 3 || paid > 0 {
		t.Fatalf("%v: %+v", err, o)
	}
	var calls []app.PendingCall
	stored, _ := json.Marshal(o.Pending)
	if err := json.Unmarshal(stored, &calls); err != nil {
		t.Fatal(err)
	}

	later, forged := load(t, path, pay), calls[0]
	forged.Arguments = calls[2].Arguments
	if o, _ := later.Resume(t.Context(), dir, forged.Approve()); o.Code != "journal_mismatch" {
		t.Errorf("other arguments were approved: %+v", o)
	}
	if o, _ := later.Resume(t.Context(), dir, calls[0].Approve(), calls[2].Answer([]byte(`"by hand"`))); len(o.Pending) != 1 || paid != 1 {
		t.Fatalf("with one call undecided: %+v", o)
	}
	for range 2 {
		o, err = later.Resume(t.Context(), dir, calls[1].Deny("no"))
		if err != nil || string(o.Result) != `[100,"no","by hand"]` || paid != 1 || !slices.Equal(o.Prints, []string{"before", "after"}) {
			t.Errorf("%v: %s, with %d paid and the prints %q", err, o.Result, paid, o.Prints)
		}
	}
}
