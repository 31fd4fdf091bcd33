package ptc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/components"
	"github.com/ptc/ptc/lang"
)

// A Decimal marshals as those of the common libraries do: as a string.
type Decimal struct{ digits string }

func (d Decimal) MarshalJSON() ([]byte, error) { return json.Marshal(d.digits) }

func (d *Decimal) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, &d.digits) }

type buyer struct {
	Name string  `json:"name"`
	Tier *string `json:"tier,omitempty"`
}

type purchaseLine struct {
	SKU  string         `json:"sku"`
	Qty  int            `json:"qty,omitempty"`
	Meta map[string]any `json:"meta"`
}

type purchase struct {
	ID       int            `json:"id,string"`
	Discount int            `json:"discount,omitempty"`
	Placed   time.Time      `json:"placed_at"`
	Due      *time.Time     `json:"due,omitempty"`
	Total    Decimal        `json:"total"`
	Stock    map[int]string `json:"stock"`
	Buyer    *buyer         `json:"buyer"`
	Lines    []purchaseLine `json:"lines"`
	Extra    any            `json:"extra"`
}

func newPurchase() purchase {
	placed := time.Date(2024, 3, 1, 10, 0, 0, 0, time.FixedZone("", 3600))
	return purchase{
		ID: 7, Placed: placed, Due: new(placed.Add(time.Hour)), Total: Decimal{"10.10"}, Stock: map[int]string{3: "pen"}, Buyer: &buyer{Name: "Ada"},
		Lines: []purchaseLine{{SKU: "a", Qty: 2, Meta: map[string]any{"user_id": 1, "user-id": 2}}, {SKU: "b"}},
		Extra: map[string]any{"a": []any{1, map[string]any{"b": 2}}},
	}
}

func TestGoValuesKeepTheirKind(t *testing.T) {
	env := newEnv(t, ptc.Limits{}, ptc.NewTool("load", ptc.Read, func(context.Context, struct{}) (purchase, error) { return newPurchase(), nil }))
	for source, want := range map[string]string{
		`(< (:discount o) 5)`:          `true`,
		`(contains? (:buyer o) :tier)`: `false`,
		`(get (:stock o) 3)`:           `"pen"`,
		`[(< (:placed-at o) (:due o)) (> (:placed-at o) (:due o))]`:         `[true false]`,
		`(.isBefore (:placed-at o) (Instant/parse "2024-03-01T09:30:00Z"))`: `true`,
		`(str (Instant/parse (:placed-at o)))`:                              `"2024-03-01T09:00:00Z"`,
		`(* 3 (:total o))`:                                                  `30.30M`,
	} {
		for _, from := range []string{"data/order", "(tool/load {})"} {
			source := "(let [o " + from + "] " + source + ")"
			if got := verdict(compile(t, env, source).Run(t.Context(), arguments{"order": newPurchase()})); got != want {
				t.Errorf("%s gives %s, want %s", source, got, want)
			}
		}
	}
}

func TestArgumentsAreRequired(t *testing.T) {
	type leg struct {
		To string `json:"to"`
	}
	type transfer struct {
		Account string    `json:"account"`
		Cents   int       `json:"cents"`
		Note    string    `json:"note,omitempty"`
		Fee     *Decimal  `json:"fee"`
		At      time.Time `json:"at,omitzero"`
		Legs    []leg     `json:"legs,omitempty"`
	}
	env := newEnv(t, ptc.Limits{}, ptc.NewTool("pay", ptc.Write, func(_ context.Context, in transfer) (string, error) {
		return fmt.Sprintln(in.Account, in.Cents, in.Fee, in.At.Unix() == 60, in.Legs), nil
	}))
	for args, want := range map[string]string{
		`:account "a" :cents 3.0 :note nil`:                               "a 3 <nil> false []",
		`:account :a :cents 3M :fee 0.10M :at (Instant/ofEpochSecond 60)`: "a 3 &{0.10} true []",
		`:account "a" :cents 1 :legs (take 1 (repeat {:to "b"}))`:         "a 1 <nil> false [{b}]",
		`:cents 3`:                            "the argument account is missing",
		`:account nil :cents 3`:               "the argument account must not be nil",
		`:account "a" :cents 2.5`:             "the argument cents must fit the Go type int, and 2.5 does not",
		`:account "a" :cents 1e300`:           "the argument cents must fit",
		`:account "a" :cents 1 :legs [{}]`:    "the argument legs/0/to is missing",
		`:account "a" "Account" "b" :cents 1`: "under two spellings",
	} {
		r, err := compile(t, env, "(tool/pay {"+args+"})").Run(t.Context(), nil)
		got, _ := r.Value.Text()
		if e := lang.ErrorOf(err); e != nil && e.Reason == "invalid_tool_args" && r.Usage.ToolCalls == 0 {
			got = e.Message
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %q (%v), want %q", args, got, err, want)
		}
	}
}

func TestDecodeRefusesAMisspeltKey(t *testing.T) {
	type decision struct {
		Blocked bool    `json:"blocked"`
		Limit   Decimal `json:"limit"`
	}
	env := newEnv(t, ptc.Limits{})
	for source, want := range map[string]string{
		`[{:blocked true :limit 1.50M :why "x"}]`: "[{true {1.50}}] <nil>",
		`[{:limit 2}]`:               "[{false {2}}] <nil>",
		`[{:blokced true :limit 2}]`: `the value at "/0/blokced" finds no field, while the field blocked gets no key`,
	} {
		r, err := compile(t, env, source).Run(t.Context(), nil)
		var decisions []decision
		err = errors.Join(err, r.Decode(&decisions))
		if got := fmt.Sprint(decisions, err); !strings.HasSuffix(got, want) {
			t.Errorf("%s gives %s, want %s", source, got, want)
		}
	}
}

func TestFailIsAnError(t *testing.T) {
	env := newEnv(t, ptc.Limits{})
	const source = "\n(fail {:why :late})"
	ran, runErr := compile(t, env, source).Run(t.Context(), nil)
	evaluated, evalErr := env.NewSession().Eval(t.Context(), source, nil)
	for err, r := range map[error]ptc.Result{runErr: ran, evalErr: evaluated} {
		if e := lang.ErrorOf(err); e == nil || e.Reason != lang.Failed || e.Line != 2 || r.Status != ptc.Failed || r.Value.String() != "{:why :late}" {
			t.Errorf("got %+v, %v", r, err)
		}
	}
}

func TestErrorsHaveTheContextsCause(t *testing.T) {
	errShutdown := errors.New("shutting down")
	for _, source := range []string{`(tool/stop {}) (loop [] (recur))`, `(tool/stop {:waits true})`} {
		ctx, cancel := context.WithCancelCause(t.Context())
		env := newEnv(t, ptc.Limits{}, tool("stop", func(ctx context.Context, in arguments) (any, error) {
			cancel(errShutdown)
			if len(in) > 0 {
				return nil, ctx.Err()
			}
			return nil, nil
		}))
		if _, err := compile(t, env, source).Run(ctx, nil); !errors.Is(err, errShutdown) || !errors.Is(err, context.Canceled) {
			t.Errorf("%s gives %v", source, err)
		}
	}
}

// reading returns an expression that does something with the value of x.
func reading(r *rand.Rand, x string, depth int) string {
	keys := []string{":id", ":discount", ":due", ":buyer", ":name", ":tier", ":lines", ":sku", ":qty", ":meta", ":user-id", `"user-id"`,
		`"user_id"`, ":extra", ":a", ":b", ":placed-at", ":stock", ":order", ":none"}
	forms := []string{
		`(get X KEY)`, `(get X KEY)`, `(get X KEY)`, `(get X KEY {:name 1})`, `(get-in X [:order KEY])`, `(:lines X)`, `(:buyer X)`, `(:extra X)`,
		`(first X)`, `(nth X 1)`, `(count X)`, `(empty? X)`, `(if (seq X) 1 2)`, `(seq X)`, `(nil? X)`, `(not X)`, `(or X [])`, `(and X 1)`, `(and 1 X)`,
		`(mapv (fn [V] NEXT) X)`, `(some (fn [V] NEXT) X)`, `(let [V X] [NEXT NEXT])`, `(when-let [V X] NEXT)`, `(let [{V KEY} X] NEXT)`,
		`(let [[V] X] NEXT)`, `((fn [V] NEXT) X)`, `(let [V X] ((fn [] NEXT)))`, `(loop [V X n 0] (if (< n 1) (recur NEXT 1) NEXT))`,
		`(contains? X KEY)`, `(keys X)`, `(assoc X :n 1)`, `(try X (catch Exception e 0))`,
	}
	for ; depth > 0; depth-- {
		v := "v" + strconv.Itoa(r.IntN(1e6))
		form := strings.NewReplacer("KEY", keys[r.IntN(len(keys))], "V", v).Replace(forms[r.IntN(len(forms))])
		for strings.Contains(form, "NEXT") {
			form = strings.Replace(form, "NEXT", reading(r, v, r.IntN(depth+1)/2+r.IntN(2)*min(depth-1, 1)), 1)
		}
		x = strings.Replace(form, "X", x, 1)
	}
	return x
}

// Only the parts of the data that a program can read are converted, and it must not be able to tell.
func TestAProgramSeesAllThatItReads(t *testing.T) {
	env, order := newEnv(t, ptc.Limits{}), newPurchase()
	r, answered := rand.New(rand.NewPCG(1, 2)), 0
	for range 6000 {
		start := []string{"data/order", "data/lines", "data/buyer", "data/extra", "(:lines data/order)"}
		source := "[" + reading(r, start[r.IntN(5)], 1+r.IntN(3)) + " " + reading(r, start[r.IntN(5)], r.IntN(3)) + "]"
		program := compile(t, env, source)
		for _, data := range []any{&order, arguments{"order": order, "lines": order.Lines, "other": 1}, order, struct{ Order *purchase }{}} {
			whole, _ := ptc.ValueOf(data)
			want := verdict(program.Run(t.Context(), whole))
			if got := verdict(program.Run(t.Context(), data)); got != want {
				t.Fatalf("%s on a %T gives %s, want %s", source, data, got, want)
			}
			if want[0] == '[' && want != "[nil nil]" {
				answered++
			}
		}
	}
	if answered < 6000 {
		t.Errorf("only %d runs read anything", answered)
	}
}

type unreadable struct{}

func (unreadable) MarshalJSON() ([]byte, error) { return nil, errors.New("it was read") }

func TestWhatIsNotReadIsNotConverted(t *testing.T) {
	type row struct {
		Qty  int
		Rest unreadable
	}
	data := arguments{"rows": []row{{Qty: 1}, {Qty: 9}}, "other": unreadable{}, "one": &row{Qty: 2}}
	bundle, err := components.Build(t.Context(), components.Component{ID: "lib", Source: `(ns lib) (defn- inner [] data/other) (defn peek-at [] (inner))`})
	if err != nil {
		t.Fatal(err)
	}
	env, err := ptc.New(ptc.Config{Components: bundle})
	if err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		`[(count (filter #(> (:Qty %) 5) data/rows)) (:Qty data/one) data/absent]`: `[1 2 nil]`,
		`(keys data/one)`: "invalid_data",
		`(lib/peek-at)`:   "invalid_data",
	} {
		if got := verdict(compile(t, env, source).Run(t.Context(), data)); got != want {
			t.Errorf("%s gives %s, want %s", source, got, want)
		}
	}
}

func TestNoDataIsKeptAfterARun(t *testing.T) {
	program := compile(t, newEnv(t, ptc.Limits{}), `[(:name data/buyer) (:sku (first data/lines))]`)
	order := newPurchase()
	order.Buyer.Name = strings.Repeat("a", 1000)
	kept := weak.Make(order.Buyer)
	r, err := program.Run(t.Context(), &order)
	order = purchase{}
	runtime.GC()
	if kept.Value() != nil || err != nil || r.Value.Len() != 2 {
		t.Errorf("the buyer is still there, or the run gave %v", err)
	}
	runtime.KeepAlive(program)
}
