// Package suite runs conformance cases against any program that speaks the
// protocol of ptc eval --jsonl. It knows nothing else of the implementation.
// The format of the cases is in conformance/README.md.
package suite

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Topic is one file of cases.
type Topic struct {
	Name  string // the folder and the file: "lang/maps"
	Cases []Case
}

// A Case is a program, or the turns of a session, and what must come of it.
type Case struct {
	ID       string           `json:"id"`
	Basis    string           `json:"basis"`
	Note     string           `json:"note"`
	Data     json.RawMessage  `json:"data"`
	Limits   map[string]int64 `json:"limits"`
	MaxRSSMB int              `json:"max_rss_mb"` // for runners that weigh the process; this one does not
	Ordered  bool             `json:"-"`          // whether an Oracle's order of map entries counts
	Turn
	Turns []Turn `json:"turns"`
}

// A Turn is one request, and the pattern for its reply.
type Turn struct {
	Source Source         `json:"source"`
	Expect map[string]any `json:"expect"`
}

func (c *Case) turns() []Turn {
	if len(c.Turns) > 0 {
		return c.Turns
	}
	return []Turn{c.Turn}
}

// A Source is a program. A long one is written as a list of texts and [text, times] pairs.
type Source string

// UnmarshalJSON implements json.Unmarshaler.
func (s *Source) UnmarshalJSON(data []byte) error {
	var parts []json.RawMessage
	if json.Unmarshal(data, &parts) != nil {
		parts = []json.RawMessage{data}
	}
	var whole strings.Builder
	for _, part := range parts {
		text, times := "", uint32(1)
		if json.Unmarshal(part, &text) != nil && json.Unmarshal(part, &[]any{&text, &times}) != nil {
			return errors.New("a source is a string, or a list of strings and [string, times] pairs")
		}
		whole.WriteString(strings.Repeat(text, int(times)))
	}
	*s = Source(whole.String())
	return nil
}

// Load reads the given files, and the .jsonl files in the given folders.
// A .clj file holds one program a line, with no answers: see Oracle.
func Load(paths ...string) ([]Topic, error) {
	var topics []Topic
	ids := map[string]bool{}
	for _, path := range paths {
		files, err := caseFiles(path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			topic, err := loadTopic(file, ids)
			if err != nil {
				return nil, err
			}
			topics = append(topics, topic)
		}
	}
	return topics, nil
}

func caseFiles(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	var files []string
	for _, entry := range entries {
		if hasExtension(entry.Name(), ".jsonl") {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && files == nil {
		err = fmt.Errorf("%s holds no .jsonl file", path)
	}
	return files, err
}

func hasExtension(file, ext string) bool { return strings.EqualFold(filepath.Ext(file), ext) }

func loadTopic(file string, ids map[string]bool) (Topic, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return Topic{}, err
	}
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	topic := Topic{Name: filepath.Base(filepath.Dir(file)) + "/" + name}
	for i, line := range bytes.Split(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\n")) {
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		c := Case{ID: fmt.Sprintf("%s:%d", name, i+1), Basis: clojureBasis, Turn: Turn{Source: Source(line)}}
		if !hasExtension(file, ".clj") {
			c, err = parseCase(line)
		}
		if err == nil && ids[c.ID] {
			err = fmt.Errorf("the id %q is taken", c.ID)
		}
		if err != nil {
			return Topic{}, fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
		ids[c.ID] = true
		topic.Cases = append(topic.Cases, c)
	}
	return topic, nil
}

func parseCase(line []byte) (c Case, err error) {
	if err := decode(line, &c); err != nil {
		return c, err
	}
	if c.ID == "" {
		return c, errors.New("the case has no id")
	}
	for _, turn := range c.turns() {
		if len(turn.Expect) == 0 {
			return c, errors.New("the case expects nothing")
		}
	}
	return c, nil
}

// decode reads one JSON value, keeping numbers as written and refusing unknown fields.
func decode(data []byte, into any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	d.DisallowUnknownFields()
	if err := d.Decode(into); err != nil {
		return err
	}
	if len(bytes.TrimSpace(data[d.InputOffset():])) > 0 {
		return errors.New("there is more after the JSON value")
	}
	return nil
}
