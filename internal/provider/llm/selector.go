package llm

import (
	"net/url"
	"path"
	"strings"

	"github.com/ptc/ptc/internal/outcome/diag"
)

// A route is where a selector leads, and how a request is spelled there.
type route struct {
	vendor
	url    *url.URL // the base
	model  string
	output outputLimits
}

func parseSelector(selector string) (route, error) {
	prefix, model, _ := strings.Cut(selector, ":")
	v, known := vendors[prefix]
	if !known { // the selector may hold an endpoint, so no error quotes it
		return route{}, diag.New(diag.AdapterUnavailable,
			"model must start with openai:, anthropic:, openrouter:, ollama: or openai-compat:")
	}
	r := route{vendor: v, model: model}
	if v.base == "" {
		var named bool
		if r.base, r.model, named = strings.Cut(model, "|"); !named {
			r.model = "default"
		}
	}
	if r.model == "" {
		return r, diag.New(diag.AdapterUnavailable, "the %s selector names no model", prefix)
	}
	var err error
	if r.url, err = parseBase(r.base); err == nil {
		r.learnNames(prefix, r.url.Hostname())
	}
	return r, err
}

func parseBase(base string) (*url.URL, error) {
	u, err := url.Parse(base)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
		return nil, diag.New(diag.AdapterUnavailable,
			"write openai-compat:URL|MODEL, with an http or https URL that holds no user name or password")
	}
	return u, nil
}

// A dialect is one shape of request and reply. Its decoders leave in the response what tokens they saw, even if they fail.
type dialect struct {
	path                 string
	encode               func(req *request, r route, p Params, cache bool) ([]byte, error)
	decode, decodeStream func(body []byte, out *response) error
}

// dialect returns the one that r's quirks ask for, and the route as it is for that one.
func (r route) dialect() (dialect, route) {
	switch {
	case r.quirks.has(viaMessages):
		return dialect{"messages", encodeMessages, decodeMessages, decodeMessagesStream}, r
	case r.quirks.has(viaResponses):
		return dialect{"responses", encodeResponses, decodeResponses, decodeResponsesStream}, r.outsideDeployment()
	}
	return dialect{"chat/completions", encodeChat, decodeChat, decodeChatStream}, r
}

// outsideDeployment turns Azure's older form, …/openai/deployments/NAME?api-version=…, which has no Responses API, into …/openai/v1.
func (r route) outsideDeployment() route {
	folder, name := path.Split(strings.TrimSuffix(r.url.Path, "/"))
	if root, ok := strings.CutSuffix(folder, "/openai/deployments/"); ok {
		query := r.url.Query()
		query.Del("api-version")
		r.model, r.url = name, &url.URL{Scheme: r.url.Scheme, Host: r.url.Host, Path: root + "/openai/v1", RawQuery: query.Encode()}
	}
	return r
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
