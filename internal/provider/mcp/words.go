package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
)

const (
	maxFeedbackBytes  = 1024
	maxComplaintBytes = 4096
)

// worded puts a sentence in the place of a failure's code, if the server is fronted: a model reads it, and no replay does.
func (t *boundTool) worded(failure *provider.Error, o outcome) *provider.Error {
	cfg := &t.server.cfg
	if cfg.Front == nil {
		return failure
	}
	switch failure.Details {
	case "mcp_remote_error":
		failure.Details = cmp.Or(cfg.quote(o.refusal, maxComplaintBytes), "the server refused the call, and did not say why")
	case provider.MCPProtocolError:
		failure.Details = "the server's answer is malformed"
	case "mcp_unsupported_result":
		failure.Details = "the server answered with a task, or another kind of result that ptc cannot follow"
	case "mcp_response_exceeded":
		failure.Details = fmt.Sprintf("the result is over %d bytes; ask for less", cfg.MaxResultBytes)
	case "mcp_authentication_failed":
		failure.Details = "the server refused the credential"
	case "mcp_timeout":
		failure.Details = "the server did not answer within " + cfg.Timeout.String()
	case "mcp_transport_closed":
		failure.Details = "the server has stopped; the next program starts it again"
	default:
		failure.Details = "the server stopped before it had answered"
		if d, ok := errors.AsType[*diag.Diagnostic](o.fault); ok {
			failure.Details = d.Why.Message
		} else if o.fault != nil {
			failure.Details = "the server gave no answer: " + o.fault.Error()
		}
	}
	return failure
}

// complaint returns the message of a result that is an error.
func (c *Config) complaint(r *toolResult) string {
	said := cmp.Or(strings.TrimSpace(strings.Join(r.texts(), "\n")), string(r.Structured))
	return cmp.Or(c.quote(said, maxComplaintBytes), "the tool failed, and did not say why")
}

// quote makes the server's words fit to be shown.
func (c *Config) quote(text string, limit int) string {
	text = strings.TrimSpace(printable(provider.Redact([]byte(strings.ReplaceAll(text, "\r\n", "\n")), c.secrets()...), "\n\t"))
	if len(text) > limit {
		return cut(text, limit-len("…")) + "…"
	}
	return text
}

// cut returns at most limit bytes of text, in whole characters.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
