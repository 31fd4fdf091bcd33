package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/testkit/modeltest"
)

// longestPrefix is a cache as vendors have one: in blocks, of prompts that are long enough.
func longestPrefix(prompt string, earlier []string) (tokens int) {
	const block, shortest = 128, 4096
	for _, other := range earlier {
		n := 0
		for n < min(len(prompt), len(other)) && prompt[n] == other[n] {
			n++
		}
		n /= 5
		if n >= shortest {
			tokens = max(tokens, n/block*block)
		}
	}
	return tokens
}

func TestDoctorCache(t *testing.T) {
	const secret = "a-secret-of-some-length"
	for _, c := range []struct {
		name           string
		cached         func(prompt string, earlier []string) int // negative for HTTP 401
		exit, requests int
		want           string
	}{
		{"caches prefixes", longestPrefix, 0, 5, string(install.Cached)},
		{"has no cache", func(string, []string) int { return 0 }, 1, 5, string(install.NotCached)},
		{"reports the same for any prompt", func(string, []string) int { return 512 }, 1, 5, string(install.Inconclusive)},
		{"refuses the key", func(string, []string) int { return -1 }, 4, 1, "authentication_rejected"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var mu sync.Mutex
			var prompts []string
			model := modeltest.Start(t, func(w http.ResponseWriter, r modeltest.Request) {
				mu.Lock()
				defer mu.Unlock()
				cached := c.cached(r.Body, prompts)
				prompts = append(prompts, r.Body)
				if cached < 0 {
					http.Error(w, "bad key "+secret, http.StatusUnauthorized)
					return
				}
				usage := fmt.Sprintf(`{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d}}`, len(r.Body)/5, cached)
				modeltest.Reply{Text: "OK", Usage: usage}.Serve(w, r)
			})
			dir := folderOf(t, "host.json", `{"credentials": {"k": {"literal": "`+secret+`"}}, "install": {"m":
				{"source": "llm", "installation_revision": "r1", "credential": "k", "model": "openai-compat:`+model.URL+`"}}}`)

			for round := 1; round <= 2; round++ { // the first must not warm the second
				var stdout, stderr strings.Builder
				exit := Main(t.Context(), []string{"doctor", "--cache", "m", "--host-config", filepath.Join(dir, "host.json")}, nil, &stdout, &stderr)
				said := stdout.String() + stderr.String()
				if exit != c.exit || !strings.Contains(said, c.want) || strings.Contains(said, secret) || strings.Contains(said, model.URL) || len(prompts) != round*c.requests {
					t.Fatalf("exited %d after %d requests: %s", exit, len(prompts), said)
				}
				var report install.CacheReport
				if err := json.Unmarshal([]byte(stdout.String()), &report); exit == 0 && (err != nil || report.Requests[0].Tokens.CacheRead != 0) {
					t.Errorf("the warm request was not cold (%v): %s", err, said)
				}
			}
			if c.requests == 5 && (prompts[0] != prompts[3] || prompts[3] == prompts[4]) {
				t.Error("the repeats must be identical, and the control not")
			}
		})
	}
}
