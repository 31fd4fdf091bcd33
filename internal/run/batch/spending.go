package batch

import (
	"math"

	"github.com/ptc/ptc/internal/provider"
)

// spending is what a run asked of models, and what its programs show of their progress.
type spending struct {
	Turns     int     `json:"turns,omitzero"`   // requests sent to a model
	Retries   int     `json:"retries,omitzero"` // of those, which are no turns
	TokensIn  int64   `json:"tokens_in,omitzero"`
	TokensOut int64   `json:"tokens_out,omitzero"`
	Cost      float64 `json:"cost,omitzero"`
	Uncounted int     `json:"uncounted_replies,omitzero"` // that stated no tokens
	Unpriced  int     `json:"unpriced_replies,omitzero"`  // that stated no cost
	Repeated  int     `json:"repeated_programs,omitzero"` // these two are kernel.Tally's
	Idle      int     `json:"idle_turns,omitzero"`
}

func (s *spending) tokens() int64 { return s.TokensIn + s.TokensOut }

func (s *spending) add(more *spending) {
	s.Turns += more.Turns
	s.Retries += more.Retries
	s.TokensIn += more.TokensIn
	s.TokensOut += more.TokensOut
	s.Cost += more.Cost
	s.Uncounted += more.Uncounted
	s.Unpriced += more.Unpriced
	s.Repeated += more.Repeated
	s.Idle += more.Idle
}

// addTurn counts a request to a model. The reply is nil if none came.
func (s *spending) addTurn(reply []byte, effort *provider.Effort) {
	s.Turns++
	s.Retries += effort.Retries()
	tokens := effort.Tokens(reply)
	if reply == nil && tokens == nil {
		return
	}
	if tokens == nil {
		s.Uncounted++
		s.Unpriced++
		return
	}
	// The figures are a server's, and must not be able to wrap a total round.
	s.TokensIn += int64(min(tokens.Input, math.MaxInt32))
	s.TokensOut += int64(min(tokens.Output, math.MaxInt32))
	if tokens.TotalCost != nil {
		s.Cost += min(max(*tokens.TotalCost, 0), math.MaxInt32)
	} else if reply != nil {
		s.Unpriced++
	}
}
