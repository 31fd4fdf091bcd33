package batch

import (
	"math"

	"github.com/go-json-experiment/json"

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

// spend notes one reply at once, since a run that is killed or canceled leaves no other account.
func (f *folder) spend(reply *spending) error {
	line, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return f.spent.append(append(line, '\n'))
}

// unaccounted returns what earlier processes have spent beyond known, on runs that never ended.
func (f *folder) unaccounted(known *spending) (spending, error) {
	var all spending
	err := f.spent.read(f.path(spentFile), func(line []byte) bool {
		var reply spending
		if json.Unmarshal(line, &reply) == nil { // a damaged line is no reason to stop a batch
			all.add(&reply)
		}
		return true
	})
	return spending{TokensIn: max(all.tokens()-known.tokens(), 0), Cost: max(all.Cost-known.Cost, 0)}, err
}
