package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// net/http reads the variables once, so one test has them all.
func TestProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusProxyAuthRequired) }))
	defer proxy.Close()
	address := strings.Replace(proxy.URL, "//", "//user:canary@", 1)
	for name, value := range map[string]string{"HTTPS_PROXY": address, "HTTP_PROXY": address, "NO_PROXY": "near.invalid"} {
		t.Setenv(name, value)
		t.Setenv(strings.ToLower(name), value)
	}
	transport := NewTransport()
	for url, want := range map[string]bool{
		"https://far.invalid": true, "http://far.invalid": true, "https://near.invalid": false, "https://a.near.invalid": false,
		"http://localhost:1": false, "http://LOCALHOST.": false, "http://a.localhost": false, "https://127.0.0.2": false, "http://[::1]": false, "http://0.0.0.0": false,
	} {
		if got, err := transport.Proxy(httptest.NewRequest(http.MethodGet, url, nil)); err != nil || (got != nil) != want {
			t.Fatalf("%s goes through %v, %v", url, got, err)
		}
	}
	for _, want := range []string{"the proxy refused the connection with HTTP 407", "the proxy could not be reached"} {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://far.invalid", nil)
		if _, err := transport.RoundTrip(req); Describe(err) != want || !NotSent(err) {
			t.Errorf("got %q (%v), want %q", Describe(err), err, want)
		}
		proxy.Close()
	}
}
