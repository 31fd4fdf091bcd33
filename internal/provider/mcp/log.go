package mcp

import (
	"bytes"

	"github.com/ptc/ptc/internal/provider"
)

const maxLogLineBytes = 16 << 10

// A lineLog passes on a child's stderr in whole lines, so that no secret falls between two writes.
type lineLog struct {
	to      func(line string)
	secrets []string
	line    []byte
}

func (l *lineLog) Write(text []byte) (int, error) {
	for part := range bytes.Lines(text) {
		l.line = append(l.line, part[:min(len(part), maxLogLineBytes-len(l.line))]...)
		if part[len(part)-1] == '\n' {
			l.flush()
		}
	}
	return len(text), nil
}

func (l *lineLog) flush() {
	if line := bytes.TrimRight(l.line, "\r\n"); len(line) > 0 {
		l.to(printable(provider.Redact(line, l.secrets...), "\t"))
	}
	l.line = l.line[:0]
}
