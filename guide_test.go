package ptc_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/ptc/ptc"
)

func TestProgramsFindTheirTools(t *testing.T) {
	type query struct {
		City string `json:"city" jsonschema:"Where."`
	}
	env, err := ptc.New(ptc.Config{Tools: []ptc.Tool{
		ptc.NewTool("sky.forecast", ptc.Read, func(context.Context, query) (any, error) { return map[string]any{"degrees": 7}, nil }).WithDoc("Tells the weather."),
	}})
	if err != nil {
		t.Fatal(err)
	}
	p, err := env.Compile(t.Context(), `(doc tool/sky.forecast) [(apropos "weather today") (dir "sky")]`)
	if err != nil || len(p.Tools()) > 0 {
		t.Fatal(err, p)
	}
	r, err := p.Run(t.Context(), nil)
	got := strings.Join(r.Prints, "\n") + r.Value.String()
	for _, want := range []string{
		":city string, required. Where.", "It only reads.", "has not answered yet",
		"(tool/sky.forecast {:city string}) ; Tells the weather.", `[["tool/sky.forecast"] ["tool/sky.forecast"]]`,
	} {
		if err != nil || !strings.Contains(got, want) || strings.Contains(got, ":status") {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}

	s := env.NewSession()
	if _, err := s.Eval(t.Context(), `(inc (:temp (tool/sky.forecast {:city "Oslo"})))`, nil); err == nil {
		t.Fatal("there is no :temp")
	}
	if r, err = s.Eval(t.Context(), `(run! doc [tool/sky.forecast])`, nil); err != nil || !strings.HasSuffix(r.Prints[0], `was {"degrees" integer}`) {
		t.Errorf("a failed turn's answer is not outlined: %v %v", r.Prints, err)
	}
}

func TestAnErrorGivesTheShapeInHand(t *testing.T) {
	data := json.RawMessage(`{"page":{"items":[{"id":1,"size":"12","closedAt":null,"a":1,"z":2}],"next":null},"text":"{\"id\": 1}","answer":{"value":{"total":1}}}`)
	env, _ := ptc.New(ptc.Config{})
	for source, want := range map[string]string{
		`(inc (:id (:items data/page)))`:                 `a vector of 1 item, and the first is a map that has the keys "id" "size" "closedAt" "a" "z"; write (map :id xs)`,
		`(reduce + 0 (map :id data/page))`:               `the items of a map are [key value] pairs`,
		`(inc (:id data/text))`:                          `:id of a string that looks like JSON: read it with json/parse-string`,
		`(map #(inc (:id %)) data/text)`:                 `:id of one character`,
		`(keys data/text)`:                               `that string looks like JSON`,
		`(inc (:total data/answer))`:                     `further down, at ["value" "total"]`,
		`(inc (:size data/page))`:                        `further down, at ["items" 0 "size"]`,
		`(inc (:closed-at (first (:items data/page))))`:  `did you mean "closedAt"?`,
		`(inc (:next data/page))`:                        `the data may hold null there`,
		`(> (:size (first (:items data/page))) 3)`:       `that string holds a number`,
		`(inc (:total (json/parse-string data/answer)))`: `that is already a map that has the keys "value"`,
		`(inc (json/parse-string "Error: no"))`:          `the text is not JSON, and starts "Error: no"`,
		`(assoc (:items data/page) :id 2)`:               `it is a vector of 1 item`,
		`(let [[a] (first (:items data/page))] a)`:       `it is a map that has the keys "id" "size" "closedAt" "a" "z"`,
		`(let [{:keys [n]} (:items data/page)] (inc n))`: `reading :n of a vector of 1 item`,
		`(sort (conj (:items data/page) {"id" 2}))`:      `the first has the keys "id"`,
	} {
		p, err := env.Compile(t.Context(), source)
		if err == nil {
			_, err = p.Run(t.Context(), data)
		}
		if e, ok := errors.AsType[*ptc.Error](err); !ok {
			t.Errorf("%s gives %v", source, err)
		} else if got := e.Explain(); !strings.Contains(got, want) {
			t.Errorf("%s gives %s", source, got)
		}
	}
}
