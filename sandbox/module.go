package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A Module is a loaded WASI command. It may be called from many goroutines.
type Module struct {
	cfg       Config
	wasm      []byte // for the next process; the file it came from may have changed
	temporary string // the cache folder, if it is ours to remove

	life    context.Context // ends at Close, and every process with it
	end     context.CancelFunc
	running sync.WaitGroup

	// A process serves one call at a time, so killing it harms no other.
	turns chan struct{} // holds a token for each process in use
	mu    sync.Mutex
	idle  []*process // the warmest last
}

var errClosed = fmt.Errorf("sandbox: the module is closed: %w", fs.ErrClosed)

// Call runs the module once, with tool as its argument and args on its stdin,
// and returns the JSON it printed. When ctx ends, the guest is killed.
//
// A fault of the guest is an *Error. After Close, the error is fs.ErrClosed.
func (m *Module) Call(ctx context.Context, tool string, args json.RawMessage) (json.RawMessage, error) {
	if len(args) > maxJSONBytes {
		return nil, fmt.Errorf("sandbox: the arguments are over %d bytes", maxJSONBytes)
	}
	if len(tool) > maxHeaderBytes || strings.Contains(tool, "\x00") {
		return nil, errors.New("sandbox: the tool's name is too long or holds a NUL")
	}
	p, err := m.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer m.release(p)
	stdout, err := p.exchange(ctx, m.cfg.Timeout, "the call", []byte(tool), args)
	if err != nil {
		return nil, m.unlessClosed(err)
	}
	return oneValue(stdout)
}

// Close kills the module's processes, which fails the calls under way, and
// waits until they are gone.
func (m *Module) Close() error {
	m.mu.Lock()
	m.end()
	m.mu.Unlock()
	m.running.Wait()
	if m.temporary == "" {
		return nil
	}
	return os.RemoveAll(m.temporary)
}

// acquire waits for a turn and a process that has compiled the module.
func (m *Module) acquire(ctx context.Context) (*process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case m.turns <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	p, err := m.take()
	if err != nil {
		<-m.turns
		return nil, err
	}
	select {
	case <-p.loaded:
		if p.loadErr == nil {
			return p, nil
		}
		err = m.unlessClosed(p.loadErr)
	case <-ctx.Done():
		// It goes on loading, or callers in a hurry would never get one.
		err = ctx.Err()
	}
	m.release(p)
	return nil, err
}

// take returns an idle process that is still alive, or else a new one.
func (m *Module) take() (*process, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.life.Err() != nil {
		return nil, errClosed
	}
	for len(m.idle) > 0 {
		p := m.idle[len(m.idle)-1]
		m.idle = m.idle[:len(m.idle)-1]
		if p.life.Err() == nil {
			return p, nil
		}
	}
	p, err := m.spawn()
	if err != nil {
		return nil, fmt.Errorf("sandbox: starting a process: %w", err)
	}
	return p, nil
}

func (m *Module) release(p *process) {
	m.mu.Lock()
	m.idle = append(m.idle, p)
	m.mu.Unlock()
	<-m.turns
}

// unlessClosed keeps the guest from being blamed for what Close did.
func (m *Module) unlessClosed(err error) error {
	if m.life.Err() != nil {
		return errClosed
	}
	return err
}

// oneValue checks that stdout is strict JSON: UTF-8, with no repeated key.
func oneValue(stdout []byte) (json.RawMessage, error) {
	const space = " \t\r\n"
	decoder := jsontext.NewDecoder(bytes.NewBuffer(stdout))
	err := decoder.SkipValue()
	switch syntax, bad := errors.AsType[*jsontext.SyntacticError](err); {
	case bad:
		return nil, fail(InvalidResult, "stdout is not JSON, at byte %d: %v", syntax.ByteOffset, syntax.Err)
	case err != nil:
		return nil, fail(InvalidResult, "stdout holds no JSON value")
	case len(bytes.TrimLeft(stdout[decoder.InputOffset():], space)) > 0:
		return nil, fail(InvalidResult, "stdout goes on after its JSON value, at byte %d", decoder.InputOffset())
	}
	return bytes.Trim(stdout, space), nil
}
