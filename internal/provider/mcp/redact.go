package mcp

import (
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/provider"
)

// secrets lists what the server has been trusted with, and might echo.
func (c *Config) secrets() []string {
	if c.Front != nil {
		return c.Front.Secrets
	}
	if c.Stdio != nil {
		return c.Stdio.Secrets
	}
	return c.HTTP.Secrets()
}

// Secrets returns all that is sent to prove who we are, and what a basic credential decodes to.
func (h *HTTP) Secrets() []string {
	all := h.Grant.Secrets()
	if strings.Contains(h.Endpoint, "?") {
		all = append(all, provider.SecretsWithin(h.Endpoint)...)
	}
	if h.OAuth != nil {
		all = append(all, h.OAuth.ClientSecret)
	}
	for _, a := range h.Auth {
		all = append(all, a.Secret)
		if pair, err := base64.StdEncoding.DecodeString(a.Secret); a.Scheme == "basic" && err == nil {
			_, password, _ := strings.Cut(string(pair), ":")
			all = append(all, string(pair), password)
		}
	}
	return all
}

// redactMessage removes the secrets from a message for the record. It need not be JSON.
func (c *Config) redactMessage(message []byte) []byte {
	secrets := c.secrets()
	if len(secrets) > 0 && jsontext.Value(message).IsValid() {
		return provider.RedactJSON(message, secrets...)
	}
	return provider.Redact(message, secrets...)
}

// redactAnswer removes the secrets from JSON that a program or a model is to see.
func (c *Config) redactAnswer(json []byte) []byte {
	return provider.RedactJSON(json, provider.Unmistakable(c.secrets()...)...)
}
