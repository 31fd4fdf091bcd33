package app_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

func TestAStoredApprovalSendsItsCallOnce(t *testing.T) {
	path := manifest(t, `(:value (tool/pay {}))`, `,"providers":{"workflow":[{"name":"go","config":{"allow":["pay"]}}]}`)
	ctx, crash := context.WithCancel(t.Context())
	var paid atomic.Int32
	a := load(t, path, ptc.NewTool("pay", ptc.Write, func(context.Context, object) (int32, error) {
		if paid.Add(1) == 1 {
			crash()
			<-t.Context().Done()
		}
		return paid.Load(), nil
	}))
	dir := filepath.Join(t.TempDir(), "journal")
	o, _ := a.Start(ctx, object{}, app.Journal{Dir: dir, AskBeforeWrites: true})
	approval := o.Pending[0].Approve()
	_, _ = a.Resume(ctx, dir, approval)
	if o, _ = a.Resume(t.Context(), dir); len(o.Pending) != 1 || !o.Pending[0].PossiblyDone {
		t.Fatalf("after the crash: %+v", o)
	}
	if again, _ := a.Resume(t.Context(), dir, approval); again.Code != "journal_mismatch" || paid.Load() != 1 {
		t.Fatalf("the old approval paid %d times: %+v", paid.Load(), again)
	}
	if o, err := a.Resume(t.Context(), dir, o.Pending[0].Approve()); err != nil || string(o.Result) != "2" {
		t.Errorf("a new approval gave %v: %+v", err, o)
	}
}

// Missions run on other goroutines than the workflow's, and all share one journal.
func TestStoppingAnywhereAmongWorkersAndMissions(t *testing.T) {
	path := manifest(t, `(let [mission #(:value (kernel/eval-source "default" (str "(return " % ")")))]
		(pmap (fn [i]
			[(:value (tool/look {:n i}))
			 (mission (str "(pmap (fn [k] (rand) (System/currentTimeMillis) (tool/look {:n k}) (:value (tool/pay {:n (+ k " (* 10 i) ")}))) [1 2 3])"))
			 (try (pcalls #(do (tool/look {:n 0}) (/ 1 "stop")) #(mission "(count (pmap #(tool/look {:n %}) (range 3)))")) (catch Exception e "caught"))
			 (do (Thread/sleep 1) (:value (tool/pay {:n (+ 100 i)})))])
			(range 3)))`,
		`,"missions":{"default":{"providers":["go"]}},"providers":{
			"workflow":[{"name":"go","config":{"allow":["look","pay"]}}],"mission":[{"name":"go","config":{"allow":["look","pay"]}}]}`)
	type number struct {
		N int `json:"n"`
	}
	var paid sync.Map
	look := func(ctx context.Context, in number) (int, error) {
		time.Sleep(rand.N(time.Millisecond))
		return in.N, ctx.Err()
	}
	a := load(t, path, ptc.NewTool("look", ptc.Read, look), ptc.NewTool("pay", ptc.Write, func(ctx context.Context, in number) (int, error) {
		if _, twice := paid.Swap(fmt.Sprint(ctx.Value(roundKey{}), "/", in.N), true); twice {
			t.Errorf("%d was paid twice", in.N)
		}
		return look(ctx, in)
	}))
	want, err := a.Run(t.Context(), object{})
	if err != nil {
		t.Fatal(err)
	}
	for round := range 5 {
		dir, attempts := filepath.Join(t.TempDir(), "journal"), 0
		briefly := func() context.Context {
			attempts++
			ctx, cancel := context.WithCancel(context.WithValue(t.Context(), roundKey{}, round))
			time.AfterFunc(rand.N(time.Duration(attempts)*10*time.Millisecond), cancel)
			return ctx
		}
		o, err := a.Start(context.WithValue(t.Context(), roundKey{}, round), object{}, app.Journal{Dir: dir, AskBeforeWrites: true})
		for errors.Is(err, ptc.ErrSuspend) || errors.Is(err, context.Canceled) {
			var decisions []app.Decision
			for _, c := range o.Pending {
				var in number
				_ = json.Unmarshal(c.Arguments, &in)
				if c.PossiblyDone {
					decisions = append(decisions, c.Answer(fmt.Append(nil, in.N)))
				} else if rand.N(3) > 0 {
					decisions = append(decisions, c.Approve())
				}
			}
			o, err = a.Resume(briefly(), dir, decisions...)
		}
		if err != nil || string(o.Result) != string(want.Result) {
			stored, _ := os.ReadFile(filepath.Join(dir, "journal.jsonl"))
			t.Fatalf("round %d gave %s and %v, want %s\n%s", round, o.Result, err, want.Result, stored)
		}
	}
}

type roundKey struct{}

func TestFixturesKeepTheirPlaceAcrossAPause(t *testing.T) {
	const request = `{"messages":[{"content":"next","role":"user"}]}`
	path := manifest(t, `(let [ask #(:content (:value (tool/llm-request {:messages [{:role "user" :content "next"}]})))] [(ask) (:status (tool/pay {})) (ask)])`,
		`,"providers":{"workflow":[{"name":"model"},{"name":"go","config":{"allow":["pay"]}}]}`)
	dir := filepath.Dir(path)
	write(t, dir, "replies.jsonl", fmt.Sprintf(`{"schema_version":1,"request_hash":"sha256:%x","responses":[{"content":"one"},{"content":"two"}]}`, sha256.Sum256([]byte(request))))
	host := write(t, dir, "host.json", `{"install":{"model":{"source":"llm_replay","installation_revision":"r1","fixtures":"replies.jsonl"}}}`)
	a, err := app.Load(t.Context(), path, app.Config{Host: host, Tools: map[string][]ptc.Tool{"go": {echo("pay", ptc.Write)}}})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	journal := filepath.Join(dir, "journal")
	o, err := a.Start(t.Context(), nil, app.Journal{Dir: journal, AskBeforeWrites: true})
	if len(o.Pending) == 1 {
		o, err = a.Resume(t.Context(), journal, o.Pending[0].Approve())
	}
	if err != nil || string(o.Result) != `["one","ok","two"]` {
		t.Errorf("got %s, %v", o.Result, err)
	}
}
