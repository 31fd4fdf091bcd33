package llm

import (
	"crypto/sha256"
	"fmt"
	"sync"
)

// Claude signs a thought together with the system text and the tools, and refuses it under
// any others, as in an agent's next phase. It does take the conversation without that thought.

// setting returns a digest of r's system text and tools.
func (r *request) setting() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q", r.System)
	for _, m := range r.Messages {
		if m.Role == "system" {
			fmt.Fprintf(sum, "%q", m.Content)
		}
	}
	for _, t := range r.Tools {
		fmt.Fprintf(sum, "%q%q%q", t.Function.Name, t.Function.Description, t.Function.Parameters)
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

func (r *response) noteSetting(of *request) {
	setting := sync.OnceValue(of.setting)
	for i := range r.ToolCalls {
		if kept := &r.ToolCalls[i].Reasoning; kept.Blocks != nil {
			kept.Under = setting()
		}
	}
}

func (r *request) dropStaleThoughts() {
	setting := sync.OnceValue(r.setting)
	for _, m := range r.Messages {
		for i := range m.ToolCalls {
			if kept := &m.ToolCalls[i].Reasoning; kept.Under != "" && kept.Under != setting() {
				kept.Blocks = nil
			}
		}
	}
}
