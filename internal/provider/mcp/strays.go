package mcp

import (
	"maps"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// Strays are replies whose id cannot be read. Each is for a request that was pending when
// it came, so once the others have had their answers it is known which. Nothing is guessed.
type strays struct {
	count    int
	text     []byte // of the only one
	suspects map[jsonrpc.ID]*exchange
	excused  bool // until the next proper reply, a stray may be for no pending request
}

func (s *strays) add(text []byte, pending map[jsonrpc.ID]*exchange) {
	if s.excused {
		return
	}
	s.count++
	s.text, s.suspects = text, maps.Clone(pending)
	if s.count > 1 {
		s.text = nil // it must not reach the record of another run
	}
}

// clear notes that the request id has had its answer.
func (s *strays) clear(id jsonrpc.ID) {
	s.excused = false
	delete(s.suspects, id)
}

// take removes from pending the requests that the strays must have been for, and returns them.
func (s *strays) take(pending map[jsonrpc.ID]*exchange) (spoiled map[jsonrpc.ID]*exchange, text []byte) {
	if s.count == 0 || s.count < len(s.suspects) {
		return nil, nil
	}
	spoiled, text = s.suspects, s.text
	for id := range spoiled {
		delete(pending, id)
	}
	*s = strays{}
	return spoiled, text
}
