package saved

import (
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/record"
)

func TestAnEventIsReadInAnySpelling(t *testing.T) {
	const head = `"run_id":"r","trace_id":"t","schema_version":2,"sequence":2,"timestamp":"2026-01-01T00:00:00Z"`
	for _, line := range []string{
		`{"data":{"reason":"x"},HEAD,"type":"limit-exceeded"}`,
		`{"data":{"reason":"x","new":[1]},HEAD, "type": "limit-exceeded" }`,
		`{"data":{"reason":"x"},HEAD,"type":"limit\u002dexceeded"}`,
		`{"type":"limit-exceeded",HEAD,"data":{"reason":"x","type":"run-stopped"}}`,
	} {
		e, err := new(eventLine).parse([]byte(strings.Replace(line, "HEAD", head, 1)))
		if limit, ok := e.Data.(*record.LimitExceeded); !ok || limit.Reason != "x" {
			t.Errorf("%s: got %+v, %v", line, e.Data, err)
		}
	}
	for line, want := range map[string]string{
		`{"data":{"status":[],"reason":1},HEAD,"type":"from-the-future"}`: "",
		`{"data":{"reason":1},HEAD,"type":"limit-exceeded"}`:              "/data/reason has the wrong type",
		`{"data":1,HEAD,"type":"from-the-future"}`:                        "/data has the wrong type",
		`{"data":null,HEAD,"type":"limit-exceeded"}`:                      `an event needs a "type" and "data"`,
		`{HEAD,"type":"limit-exceeded"}`:                                  `an event needs a "type" and "data"`,
		`{"data":{"reason":},HEAD,"type":"limit-exceeded"}`:               "the line is not JSON",
	} {
		got := ""
		if _, err := new(eventLine).parse([]byte(strings.Replace(line, "HEAD", head, 1))); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
