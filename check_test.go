package ptc_test

import (
	"context"
	"encoding/json"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc"
)

type parcel struct {
	ID       string            `json:"id"`
	DaysLate int               `json:"days_late"`
	Status   string            `json:"status"`
	Sent     time.Time         `json:"sent"`
	Wait     time.Duration     `json:"wait"`
	Price    *big.Int          `json:"price"`
	Tags     map[string]string `json:"tags"`
	ByYear   map[int]float64   `json:"by_year"`
	Extra    any               `json:"extra"`
	Raw      json.RawMessage   `json:"raw"`
	Label    []byte            `json:"label"`
	Next     *parcel           `json:"next,omitempty"`
	Items    []struct{ SKU string }
}

func TestCheckKnowsGoTypes(t *testing.T) {
	sample := parcel{
		ID: "p", DaysLate: 3, Status: "lost", Price: big.NewInt(5), Tags: map[string]string{"a": "b"}, ByYear: map[int]float64{2026: 1},
		Extra: 1, Raw: []byte(`{"x":1}`), Label: []byte("hi"), Next: &parcel{}, Items: []struct{ SKU string }{{"s"}},
	}
	type query struct {
		ParcelID string    `json:"parcelId"`
		Since    time.Time `json:"since,omitzero"`
	}
	env := envOf(t, ptc.Config{Input: reflect.TypeFor[parcel](), Tools: []ptc.Tool{
		ptc.NewTool("find", ptc.Read, func(context.Context, query) ([]parcel, error) { return []parcel{sample}, nil }),
		ptc.NewJSONTool("note", ptc.Write, []byte(`{"type":"object","properties":{"the_text":{"type":"string"}},"required":["the_text"]}`),
			func(context.Context, json.RawMessage) (json.RawMessage, error) { return []byte(`{"any":1}`), nil }),
	}})
	for _, source := range []string{
		`(and (> data/days-late 2) (= data/status "lost") (:a data/tags))`,
		`[(.getEpochSecond data/sent) (inst-ms data/sent) (< data/sent (Instant/now)) (inst? data/sent) (compare data/sent data/sent)]`,
		`[(inc data/price) (inc data/extra) (inc (:x data/raw)) (inc (get data/by-year 2026)) (map inc (keys data/by-year)) (count data/label) (str data/wait)]`,
		`[(:days-late data/next) (map :SKU data/Items) (get-in data/next [:next :id])]`,
		`(->> (tool/find {:parcel-id data/id :since data/sent}) (sort-by :sent) (filter #(.isBefore (:sent %) (Instant/now))) (map :days_late))`,
		`(tool/find {"parcelId" "p" :since (Instant/now)})`,
		`(:any (tool/note {:the-text "x"}))`,
	} {
		program, err := env.Compile(t.Context(), source)
		if err == nil {
			_, err = program.Run(t.Context(), sample)
		}
		if err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}
	for source, want := range map[string]string{
		`(> data/days-lat 7)`:                          "days_late",
		`(= data/status :lost)`:                        "never_equal",
		`(= data/sent "2026-02-28T22:30:00Z")`:         "Instant/parse",
		`(inc data/id)`:                                "type_error",
		`(map :skuu data/Items)`:                       "unknown_key",
		`(map :staus (tool/find {:parcel-id "p"}))`:    ":status",
		`(:status (tool/find {:parcel-id "p"}))`:       "unknown_key",
		`(tool/find {:id "p"})`:                        "invalid_tool_args",
		`(tool/note {:the-text 1})`:                    "invalid_tool_args",
		`(when (= 1 data/days-late) (tool/remove {}))`: "unknown_tool",
	} {
		found := env.Check(t.Context(), source)
		if _, err := env.Compile(t.Context(), source); len(found) == 0 || !strings.Contains(found[0].Explain(), want) || err == nil {
			t.Errorf("%s: found %v, and compiled with %v; want %s", source, found, err, want)
		}
	}
}

func TestCheckKnowsASessionsNames(t *testing.T) {
	s := envOf(t, ptc.Config{}).NewSession()
	if _, err := s.Eval(t.Context(), `(def rate 2)`, nil); err != nil {
		t.Fatal(err)
	}
	if found := s.Check(t.Context(), `(def more 1) (* rate data/n) (+ rat totl)`); len(found) != 2 || len(s.Names()) != 1 {
		t.Errorf("found %v; names %v", found, s.Names())
	}
}

func TestCheckKnowsFuncs(t *testing.T) {
	env := envOf(t, ptc.Config{Funcs: []ptc.Func{
		ptc.NewFunc("label", func(n int, parts ...string) string { return strings.Join(parts[:n], "") }),
		ptc.NewFunc("parcel-at", func(at time.Time) parcel { return parcel{Sent: at} }),
		ptc.NewFunc("is-count", func(x any) bool { return x == int64(1) }),
	}})
	for source, want := range map[string]string{
		`(label 1.0 :a (Instant/now))`:                    "",
		`(:days-late (parcel-at "2026-01-01T00:00:00Z"))`: "",
		`(let [x "a"] (when (is-count x) (inc x)))`:       "",
		`(label "1")`:                           "argument 1 must be",
		`(label 1 "a" 2)`:                       "argument 3 must be",
		`(inc (label 0))`:                       "type_error",
		`(:days-lat (parcel-at (Instant/now)))`: "days_late",
	} {
		if found := env.Check(t.Context(), source); (want == "") != (found == nil) || found != nil && !strings.Contains(found[0].Explain(), want) {
			t.Errorf("%s: found %v, want %q", source, found, want)
		}
	}
}
