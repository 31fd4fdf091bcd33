package provider

import "github.com/go-json-experiment/json"

// TokensOf returns the tokens in a model's response, or nil.
func TokensOf(response []byte) *Tokens {
	var r struct {
		Tokens *Tokens `json:"tokens"`
	}
	if json.Unmarshal(response, &r) != nil {
		return nil
	}
	return r.Tokens
}
