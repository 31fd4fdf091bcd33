package replay

import (
	"bytes"
	"fmt"

	"github.com/ptc/ptc/internal/canon"
)

// A Sheet is a fixture file that is being written. The zero Sheet is empty.
type Sheet struct {
	hashes    []string // in the order first asked
	responses map[string][][]byte
}

// Add adds the next response to a request. Both are canonical JSON.
func (s *Sheet) Add(request, response []byte) {
	hash := "sha256:" + canon.Sum(request)
	if s.responses == nil {
		s.responses = map[string][][]byte{}
	}
	if s.responses[hash] == nil {
		s.hashes = append(s.hashes, hash)
	}
	s.responses[hash] = append(s.responses[hash], response)
}

// Empty reports whether nothing has been added.
func (s *Sheet) Empty() bool { return s.hashes == nil }

// Text returns the file, unless Load would refuse it for its size.
func (s *Sheet) Text() ([]byte, error) {
	var text []byte
	for _, hash := range s.hashes {
		all := s.responses[hash]
		if len(all) > maxResponses {
			return nil, fmt.Errorf("one request was answered %d times, and a fixture holds %d answers", len(all), maxResponses)
		}
		answers := canon.Raw("response", all[0])
		if len(all) > 1 {
			answers = canon.Raw("responses", canon.Array(all, bytes.Clone))
		}
		text = append(append(text, canon.Ordered(canon.Int("schema_version", formatVersion), canon.Text("request_hash", hash), answers)...), '\n')
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("the answers take %d bytes, and a fixture file holds %d", len(text), maxFileBytes)
	}
	return text, nil
}
