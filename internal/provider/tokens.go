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

// Add counts more in t. It writes through neither's TotalCost, so copies of t stay as they were.
func (t *Tokens) Add(more Tokens) {
	t.CacheCreation += more.CacheCreation
	t.CacheRead += more.CacheRead
	t.Input += more.Input
	t.Output += more.Output
	if t.TotalCost == nil {
		t.TotalCost = more.TotalCost
	} else if more.TotalCost != nil {
		t.TotalCost = new(*t.TotalCost + *more.TotalCost)
	}
}
