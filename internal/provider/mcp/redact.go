package mcp

import (
	"encoding/base64"
	"maps"
	"slices"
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
		return slices.Collect(maps.Values(c.Stdio.Env))
	}
	all := c.HTTP.Grant.Secrets()
	for _, a := range c.HTTP.Auth {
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
// A child's variables stay, for they also carry settings, such as a folder that its answers name.
func (c *Config) redactAnswer(json []byte) []byte {
	if c.Stdio != nil && c.Front == nil {
		return json
	}
	return provider.RedactJSON(json, provider.Unmistakable(c.secrets()...)...)
}
