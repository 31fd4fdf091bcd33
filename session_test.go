package ptc_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc"
)

// bulkyData returns a megabyte of text and some rows, all new.
func bulkyData(n int) arguments {
	rows := make([]string, 2000)
	for i := range rows {
		rows[i] = fmt.Sprintf("%0500d", n)
	}
	return arguments{"text": strings.Repeat(fmt.Sprintf("%09d ", n), 100_000), "rows": rows}
}

func TestSessionLetsGoOfEarlierData(t *testing.T) {
	for _, keep := range []string{
		`(subs data/text 0 40)`, `(re-find #"\d+" data/text)`, `(take 2 data/rows)`, `{:ends [(subs data/text 0 9) (subs data/text 999990)]}`,
		`(let [word (subs data/text 0 9)] (fn [] word))`, `(ex-info "no" {:at (subs data/text 0 9)})`, `(ex-info (subs data/text 0 9) {})`,
		`(reduced (take-last 1 data/rows))`, `(set [(subs data/text 0 9)])`,
	} {
		session := newEnv(t, ptc.Limits{Timeout: time.Minute}).NewSession()
		floor := liveBytes()
		for n := range 30 {
			if _, err := session.Eval(t.Context(), "(def kept (conj (or kept []) "+keep+"))", bulkyData(n)); err != nil {
				t.Fatal(err)
			}
		}
		if held := liveBytes() - floor; held > 3<<20 {
			t.Errorf("keeping %s holds %d bytes", keep, held)
		}
		if got := verdict(session.Eval(t.Context(), "(count kept)", nil)); got != "30" {
			t.Errorf("%s kept %s", keep, got)
		}
	}
}

func TestResultLetsGoOfItsData(t *testing.T) {
	program, err := newEnv(t, ptc.Limits{Timeout: time.Minute}).Compile(t.Context(), `(subs data/text 0 40)`)
	if err != nil {
		t.Fatal(err)
	}
	floor, results := liveBytes(), make([]ptc.Result, 20)
	for n := range results {
		results[n], _ = program.Run(t.Context(), bulkyData(n))
	}
	if held := liveBytes() - floor; held > 3<<20 || !strings.HasPrefix(results[19].Value.String(), `"000000019 `) {
		t.Errorf("the results hold %d bytes, and the last is %v", held, results[19].Value)
	}
}

func TestSessionCannotHoardData(t *testing.T) {
	session := newEnv(t, ptc.Limits{Timeout: time.Minute, HeapBytes: 500_000}).NewSession()
	for n := range 30 {
		// Far more than the heap is free of charge, as long as each turn's takes the place of the last.
		if _, err := session.Eval(t.Context(), "(def rows data/rows) (def text data/text)", bulkyData(n)); err != nil {
			t.Fatal(err)
		}
	}
	turns, got := 0, ""
	for ; turns < 30 && got != "memory_exceeded"; turns++ {
		got = verdict(session.Eval(t.Context(), "(def kept (conj (or kept []) data/text))", bulkyData(turns)))
	}
	if turns < 5 || turns > 12 {
		t.Errorf("turn %d gave %s", turns, got)
	}
	if got := verdict(session.Eval(t.Context(), "(def kept nil) (count rows)", bulkyData(0))); got != "2000" {
		t.Errorf("after letting go, a turn gave %s", got)
	}
}

func TestEarlierResultsStopNoTurn(t *testing.T) {
	session := newEnv(t, ptc.Limits{Timeout: time.Minute}).NewSession()
	const large = `(repeat 200000 %d)` // 3.2 MB
	for _, turn := range [][2]string{
		{fmt.Sprintf(large, 1)}, {fmt.Sprintf(large, 2)}, {fmt.Sprintf(large, 3)},
		{`(loop [s "x"] (recur (str s s)))`, "memory_exceeded"},
		{`(return (mapv first [*1 *2 *3]))`, "[3 2 1]"},
		{`(return (count (vec (range 150000))))`, "150000"},
		{`(return (mapv first [*1 *2]))`, "[3 2]"},
		{`(return (try *3 (catch Exception e (subs (ex-message e) 0 16))))`, `"*3 was forgotten"`},
	} {
		r, err := session.Eval(t.Context(), turn[0], nil)
		if got := verdict(r, err); turn[1] == "" && err != nil || turn[1] != "" && got != turn[1] {
			t.Fatalf("%s gave %.100s, %v; want %s", turn[0], got, err, turn[1])
		}
	}
}
