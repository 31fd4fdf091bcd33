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
	all := c.HTTP.Grant.Secrets()
	for _, a := range c.HTTP.Auth {
		all = append(all, a.Secrets()...)
	}
	return all
}

// Secrets returns the secret, and what a basic one decodes to.
func (a Auth) Secrets() []string {
	pair, err := base64.StdEncoding.DecodeString(a.Secret)
	if a.Scheme != "basic" || err != nil {
		return []string{a.Secret}
	}
	_, password, _ := strings.Cut(string(pair), ":")
	return []string{a.Secret, string(pair), password}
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
