package llm

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/ptc/ptc/internal/outcome/diag"
)

// A route is where a selector leads, and the dialect spoken there.
type route struct {
	base  string
	model string

	messagesAPI      bool // Anthropic's own shape, not chat completions
	completionTokens bool // max_tokens is spelled max_completion_tokens
	cacheMarks       bool // nothing is cached unless the request marks it
	echoes           bool // a call's reasoning is sent back
	anonymous        bool // no credential is sent
	public           bool // the selector may be shown
}

func parseSelector(selector string) (route, error) {
	prefix, model, _ := strings.Cut(selector, ":")
	var r route
	switch prefix {
	case "openai":
		r = route{base: "https://api.openai.com/v1", public: true, completionTokens: true}
	case "openrouter":
		r = route{base: "https://openrouter.ai/api/v1", public: true, echoes: true}
		r.cacheMarks = strings.HasPrefix(strings.TrimPrefix(model, "~"), "anthropic/")
	case "anthropic":
		r = route{base: "https://api.anthropic.com/v1", public: true, messagesAPI: true, cacheMarks: true}
	case "ollama":
		r = route{base: "http://localhost:11434/v1", anonymous: true}
	case "openai-compat":
		base, name, named := strings.Cut(model, "|")
		r.base, r.echoes, model = base, true, name
		if !named {
			model = "default"
		}
	default: // the selector may hold an endpoint, so no error quotes it
		return r, diag.New(diag.AdapterUnavailable,
			"model must start with openai:, anthropic:, openrouter:, ollama: or openai-compat:")
	}
	r.model = model
	if model == "" {
		return r, diag.New(diag.AdapterUnavailable, "the %s selector names no model", prefix)
	}
	_, err := r.endpoint("")
	return r, err
}

// endpoint returns the URL to post to, under base if that is given.
func (r route) endpoint(base string) (string, error) {
	u, err := url.Parse(cmp.Or(base, r.base))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
		return "", diag.New(diag.AdapterUnavailable,
			"write openai-compat:URL|MODEL, with an http or https URL that holds no user name or password")
	}
	if r.messagesAPI {
		return u.JoinPath("messages").String(), nil
	}
	return u.JoinPath("chat", "completions").String(), nil
}

// Preflight checks a selector without a credential or the network. It fails
// with a *diag.Diagnostic, adapter_unavailable.
func Preflight(selector string) error {
	_, err := parseSelector(selector)
	return err
}

// Public reports whether a selector may appear in a trace or in doctor's
// report. Those that lead to the operator's own machines may not.
func Public(selector string) bool {
	r, err := parseSelector(selector)
	return err == nil && r.public
}
