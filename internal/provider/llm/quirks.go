package llm

import (
	"bytes"
	"net/http"
	"path"
	"strings"
)

// This file is all that is known of particular hosts and models.

// quirks are the ways in which a request must depart from plain chat completions.
type quirks uint32

const (
	viaMessages      quirks = 1 << iota // Anthropic's Messages API
	viaResponses                        // OpenAI's Responses API
	completionTokens                    // max_tokens is spelled max_completion_tokens
	noParallelField                     // parallel_tool_calls is refused, even if false
	cacheMarks                          // nothing is cached unless the request marks it
	echoes                              // extra_content, reasoning_content and reasoning_details are sent back
	echoesReasoning                     // so is the field named reasoning
)

func (q quirks) has(some quirks) bool { return q&some != 0 }

// A vendor is the start of a selector.
type vendor struct {
	base      string // "" if the selector gives it
	quirks    quirks
	anonymous bool // no credential is sent
	public    bool // the selector may be shown
}

var vendors = map[string]vendor{
	"openai":        {base: "https://api.openai.com/v1", public: true},
	"anthropic":     {base: "https://api.anthropic.com/v1", public: true, quirks: viaMessages | cacheMarks},
	"openrouter":    {base: "https://openrouter.ai/api/v1", public: true, quirks: echoes | echoesReasoning},
	"ollama":        {base: "http://localhost:11434/v1", anonymous: true, quirks: echoesReasoning},
	"openai-compat": {quirks: echoes | echoesReasoning},
}

// openAIHosts serve OpenAI's own API. All but the first two are Azure's.
var openAIHosts = []string{
	"api.openai.com", "*.api.openai.com",
	"*.openai.azure.com", "*.openai.azure.us", "*.openai.azure.cn", "*.services.ai.azure.com",
	"*.cognitiveservices.azure.com", "*.cognitiveservices.azure.us", "*.api.cognitive.microsoft.com",
}

// models lists those that differ from their vendor's others. Each row that matches applies, in order.
var models = []struct {
	on     string   // a vendor, or "" for any. "openai" stands for all of openAIHosts.
	names  []string // patterns of path.Match
	quirks quirks
	output outputLimits
}{
	{on: "openai", names: []string{"gpt-5.[6-9]*", "gpt-5.[1-9][0-9]*", "gpt-[6-9]*"}, quirks: viaResponses},
	{names: []string{"o[134]", "o[134]-*", "openai/o[134]*"}, quirks: noParallelField},
	{on: "openrouter", names: []string{"anthropic/*", "~anthropic/*"}, quirks: cacheMarks},
	{on: "anthropic", names: []string{"*"}, output: outputLimits{usual: 16_000, unstreamed: 21_333}},
	{on: "anthropic", names: []string{"claude-opus-4-[01]", "claude-opus-4-1-*", "claude-opus-4-2025*"}, output: outputLimits{usual: 16_000, unstreamed: 8_192}},
	{on: "anthropic", names: []string{"claude-3-5-*"}, output: outputLimits{usual: 8_192, unstreamed: 21_333}},
	{on: "anthropic", names: []string{"claude-3-[a-z]*"}, output: outputLimits{usual: 4_096, unstreamed: 21_333}},
}

// outputLimits are values of max_tokens in the Messages API, which requires one.
type outputLimits struct {
	usual      int64 // sent if the host names none. Thinking counts toward it.
	unstreamed int64 // past this, a reply may take so long that an idle connection would be dropped
}

// lessons are what a refusal of one field teaches. A name says nothing of the
// model behind a deployment or a gateway, so there the tables above fall short.
var lessons = []struct {
	field      string
	set, clear quirks
}{
	{field: "reasoning_effort", set: viaResponses}, // we send none, but the default is refused beside tools
	{field: "max_tokens", set: completionTokens},
	{field: "max_completion_tokens", clear: completionTokens}, // Mistral's models on Azure
	{field: "parallel_tool_calls", set: noParallelField},
	{field: "reasoning", clear: echoesReasoning},
}

// unwanted are the words with which servers refuse a field itself, and not its value.
var unwanted = []string{"unsupported", "not supported", "unrecognized", "unknown", "not permitted", "not allowed"}

// outputSpent is how OpenAI's reasoning models say, under status 400, that they have used max_tokens.
const outputSpent = "model output limit was reached"

// noCredit are the types and codes of a 429 that no wait will heal.
var noCredit = []string{
	"insufficient_quota", "credit_balance_exhausted",
	"organization_spend_limit_exceeded", "project_spend_limit_exceeded", "organization_usage_limit_exceeded",
}

// earlyEnds gives a response's finish_reason for each vendor's word for a reply that is not whole.
var earlyEnds = map[string]string{
	"length": "length", "model_length": "length", "max_tokens": "length", "model_context_window_exceeded": "length",
	"max_output_tokens": "length", "incomplete": "length",
	"refusal": "refusal", "content_filter": "content_filter",
}

// learnNames fills in what the tables say of r's host and model.
func (r *route) learnNames(vendor, host string) {
	if matches(openAIHosts, strings.TrimSuffix(host, ".")) {
		vendor = "openai"
		r.quirks |= completionTokens
	}
	for _, row := range models {
		if (row.on == "" || row.on == vendor) && matches(row.names, r.model) {
			r.quirks |= row.quirks
			if row.output != (outputLimits{}) {
				r.output = row.output
			}
		}
	}
}

func matches(patterns []string, name string) bool {
	name = strings.ToLower(name)
	for _, pattern := range patterns {
		if ok, _ := path.Match(pattern, name); ok || pattern == "*" { // the patterns are well formed
			return true
		}
	}
	return false
}

// taught returns q as a refusal says that it should be, which is often as it is.
func (q quirks) taught(status int, body []byte) quirks {
	if q.has(viaMessages|viaResponses) || status != http.StatusBadRequest && status != http.StatusUnprocessableEntity {
		return q
	}
	said, refused := bytes.ToLower(body[:min(len(body), 4<<10)]), false
	for _, words := range unwanted {
		refused = refused || bytes.Contains(said, []byte(words))
	}
	param := complaintIn(body).Param
	for _, l := range lessons {
		named := param == l.field || strings.HasSuffix(param, "."+l.field) || param == "" && hasWord(said, l.field)
		if next := q&^l.clear | l.set; refused && named && next != q {
			return next
		}
	}
	return q
}

func hasWord(text []byte, word string) bool {
	for field := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }) {
		if string(field) == word {
			return true
		}
	}
	return false
}
