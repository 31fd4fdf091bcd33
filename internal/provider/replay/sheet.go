package replay

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/canon"
)

// A Sheet is a fixture file that is being written. The zero Sheet is empty.
type Sheet struct {
	hashes    []string // in the order first asked
	responses map[string][]string
	unworded  map[string]bool
}

// Add adds the next response to a request, which is canonical JSON. The key is what Key gave for it, or "" if that is unknown.
func (s *Sheet) Add(request []byte, key string, response []byte) {
	exact := "sha256:" + canon.Sum(request)
	hash := cmp.Or(key, exact)
	if s.responses == nil {
		s.responses, s.unworded = map[string][]string{}, map[string]bool{}
	}
	if s.responses[hash] == nil {
		s.hashes = append(s.hashes, hash)
	}
	s.responses[hash], s.unworded[hash] = append(s.responses[hash], compact(response)), hash != exact
}

// compact keeps the order of keys, which a program can see.
func compact(json []byte) string {
	text, _ := jsontext.AppendFormat(nil, json) // it has been read before
	return string(text)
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
		text = append(text, entryLine(hash, s.unworded[hash], all)...)
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("the answers take %d bytes, and a fixture file holds %d", len(text), maxFileBytes)
	}
	return text, nil
}

func entryLine(hash string, unworded bool, responses []string) []byte {
	answers := canon.Raw("response", []byte(responses[0]))
	if len(responses) > 1 {
		answers = canon.Raw("responses", canon.Array(responses, func(r string) []byte { return []byte(r) }))
	}
	return append(canon.Ordered(canon.Int("schema_version", formatVersion), canon.Text("request_hash", hash),
		canon.Bool("unworded", true).If(unworded), answers), '\n')
}
