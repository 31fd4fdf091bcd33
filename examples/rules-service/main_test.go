package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestARuleIsCheckedWhenItIsSaved(t *testing.T) {
	handler, err := newHandler()
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	for _, c := range []struct {
		method, path, body string
		status             int
		answer             string
	}{
		{"PUT", "/rules/bulk", `(some #(> (:qyt %) 10) data/lines)`, 422, "qty"},
		{"PUT", "/rules/bulk", `(some #(> (:qty %) 10) data/lines)`, 204, ""},
		{"PUT", "/rules/local", `(and (nordic? data/country) (< data/discount 5))`, 204, ""},
		{"POST", "/orders", `{"country": "SE", "lines": [{"sku": "pen", "qty": 2}]}`, 200, `["local"]`},
		{"POST", "/orders", `{"country": "FR", "lines": [{"sku": "pen", "qty": 20}]}`, 200, `["bulk"]`},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), c.method, server.URL+c.path, strings.NewReader(c.body))
		response, err := server.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		answer, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if response.StatusCode != c.status || !strings.Contains(string(answer), c.answer) {
			t.Errorf("%s gives %d %s", c.body, response.StatusCode, answer)
		}
	}
}
