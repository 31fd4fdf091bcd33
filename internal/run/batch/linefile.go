package batch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// A lineFile is a file that grows by whole lines.
type lineFile struct {
	mu     sync.Mutex
	file   *os.File
	size   int64 // of the whole lines
	broken error // no line may follow part of one
}

// claim opens the file and locks it.
func (l *lineFile) claim(path string, flags int) (err error) {
	if l.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|flags, 0o600); err != nil {
		return err
	}
	return syscall.Flock(int(l.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

// read gives each whole line to accept. If l is open, it cuts off the part of one that a kill has left.
func (l *lineFile) read(path string, accept func(line []byte) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return unreadable(path, err)
	}
	defer file.Close()
	r := bufio.NewReaderSize(file, bufferBytes)
	l.size = 0
	for number := 1; ; number++ {
		line, err := r.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			err = nil
			if l.file != nil && len(line) > 0 {
				err = l.file.Truncate(l.size)
			}
			if err == nil {
				return nil
			}
		}
		if err != nil {
			return unreadable(path, err)
		}
		// People delete results in an editor, which may leave a blank line or add a byte order mark.
		if text := bytes.TrimPrefix(line, []byte(jsondoc.BOM)); len(bytes.TrimSpace(text)) > 0 && !accept(text) {
			return diag.New(diag.InvalidArguments, "%s:%d: the line is damaged, or repeats a run", path, number).WithHint("delete the line, and --resume does its run again")
		}
		l.size += int64(len(line))
	}
}

func (l *lineFile) append(line []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.broken != nil {
		return l.broken
	}
	if _, err := l.file.Write(line); err != nil {
		_ = l.file.Truncate(l.size) // or else the next read does
		l.broken = fmt.Errorf("writing %w", jsondoc.FileError(l.file.Name(), err))
		return l.broken
	}
	l.size += int64(len(line))
	return nil
}
