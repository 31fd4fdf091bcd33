package provider

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

const key = "sk-live/Canary5521=="

func TestRedact(t *testing.T) {
	const pem = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\nAQEFAASCBKcwggSjAgEAAoIB\n-----END KEY-----"
	for text, want := range map[string]string{
		"bad key " + key + ".":                            "bad key [redacted].",
		`{"e":"a\n sk-live\/Canary5521\u003d\u003D \/b"}`: `{"e":"a\n [redacted] \/b"}`,
		`"{\"e\":\"sk-live\\\/Canary5521\\u003d=\"}"`:     `"{\"e\":\"[redacted]\"}"`,
		"?k=sk-live%2FCanary5521%3d%253D&x=%20":           "?k=[redacted]&x=%20",
		"<b>sk-live&#x2F;Canary5521&equals;&amp;#61;</b>": "<b>[redacted]</b>",
		"got sk-live/Cana":                                "got [redacted]",
		`got sk-live\/Canary5521\u00`:                     `got [redacted]\u00`,
		`["sk-live/Can…" "sk-live/Canar..."]`:             `["[redacted]…" "[redacted]..."]`,
		"log:   AQEFAASCBKcwggSjAgEAAoIB\n-----END KEY--": "log:   [redacted]\n-----END KEY--",
		"see https://... or https://hooks.test/T1…":       "see https://... or [redacted]…",
		"sk-live/Other, x, 100% & \\":                     "sk-live/Other, x, 100% & \\",
	} {
		if got := Redact([]byte(text), key, pem, "x", "https://hooks.test/T1/B2"); string(got) != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestRedactJSON(t *testing.T) {
	for text, want := range map[string]string{
		`{"a": ["sk-live\/Canary5521==", "\u00e9", 1.50]}`:       `{"a": ["[redacted]", "\u00e9", 1.50]}`,
		`{"sk-live/Canary5521==":1,"sk-live%2FCanary5521==":{}}`: `{"[redacted] 1":1,"[redacted] 2":{}}`,
		`[12345678,"cut`:           `["[redacted]","cut`,
		`[12345678,"sk-live/Can"]`: `["[redacted]","sk-live/Can"]`,
	} {
		if got := RedactJSON([]byte(text), key, "12345678"); string(got) != want {
			t.Errorf("%s\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestRedactSeesThroughBase64(t *testing.T) {
	const secret = "sk-live/Canary>>>???5521"
	for before := range 60 {
		plain := []byte(strings.Repeat("x", before) + secret + " and so on")
		standard, wrapped := base64.StdEncoding.EncodeToString(plain), ""
		for line := range slices.Chunk([]byte(standard), 60) {
			wrapped += string(line) + []string{"\n", "\r\n"}[before%2]
		}
		for _, echo := range []string{standard, wrapped, url.QueryEscape(standard), base64.RawURLEncoding.EncodeToString(plain)} {
			quoted, _ := json.Marshal(echo)
			got := string(RedactJSON(quoted, secret))
			if strings.Count(got, redacted) != 1 || len(got) > len(quoted)+len(redacted)-len(secret) || !jsontext.Value(got).IsValid() {
				t.Errorf("%s gave %s", quoted, got)
			}
			if got := Redact([]byte(echo), "another-key-5521"); string(got) != echo {
				t.Errorf("%q holds another secret, and gave %q", echo, got)
			}
		}
	}
}

// escapers are ways in which servers write text. Each works a character at a time, and leaves capitals alone.
func escapers() []func(string) string {
	each := func(escape func(rune) string) func(string) string {
		return func(text string) string {
			var out strings.Builder
			for _, r := range text {
				if 'A' <= r && r <= 'Z' {
					out.WriteRune(r)
				} else {
					out.WriteString(escape(r))
				}
			}
			return out.String()
		}
	}
	inJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted[1 : len(quoted)-1])
	}
	return []func(string) string{
		inJSON, url.PathEscape, html.EscapeString,
		func(text string) string { return strings.ReplaceAll(inJSON(text), "/", `\/`) },
		each(func(r rune) string { return fmt.Sprintf("&#%d;", r) }),
		each(func(r rune) (escaped string) {
			for _, unit := range utf16.AppendRune(nil, r) {
				escaped += fmt.Sprintf(`\u%04x`, unit)
			}
			return escaped
		}),
	}
}

// However a secret is escaped it goes, and nothing else does. Wherever a cut falls, its tail stays hidden.
func TestRedactSeesThroughAnyEscapes(t *testing.T) {
	const tail = "QZQZ"
	random, ways := rand.New(rand.NewPCG(16, 5)), escapers()
	pieces := strings.Split(`a b7 / + = & < " ' \ % - _ . é 😀 %41 \n &amp; :`, " ")
	some := func(n int) (text string) {
		for range n {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 2000 {
		secret := "KEY" + some(3) + "MIDDLE" + tail + some(random.IntN(6)) + "X"
		before, echo, after := some(3), secret, some(3)
		for range random.IntN(4) {
			escape := ways[random.IntN(len(ways))]
			before, echo, after = escape(before), escape(echo), escape(after)
		}
		if got, want := string(Redact([]byte(before+echo+after), secret)), before+redacted+after; got != want {
			t.Fatalf("%q as %q\ngot  %q\nwant %q", secret, echo, got, want)
		}
		quoted, _ := json.Marshal(map[string]string{echo: before + echo + after})
		if got := RedactJSON(quoted, secret); !jsontext.Value(got).IsValid() || strings.Contains(string(got), tail) {
			t.Fatalf("%q in %s gave %s", secret, quoted, got)
		}
		cut := before + echo[:random.IntN(len(echo))]
		for _, text := range []string{cut, cut + "… and more"} {
			if got := Redact([]byte(text), secret); strings.Contains(string(got), tail) {
				t.Fatalf("%q cut to %q gave %q", secret, text, got)
			}
		}
	}
}
