package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// A process is the parent's handle on one child.
type process struct {
	requests, replies *os.File
	maxResultBytes    int

	life context.Context // ends when it is killed, or found dead
	kill context.CancelFunc

	loaded  chan struct{} // closed once loadErr is set
	loadErr error
	exited  chan struct{} // closed once exitErr and stderr are set
	exitErr error
	stderr  head // the Go runtime's last words; a guest can't write here
}

// spawn starts a child, and has it load the module in the background.
func (m *Module) spawn() (*process, error) {
	setup, err := json.Marshal(m.cfg)
	if err != nil {
		return nil, err
	}
	path, err := executable()
	if err != nil {
		return nil, err
	}
	theirRequests, requests, err1 := os.Pipe()
	replies, theirReplies, err2 := os.Pipe()
	theirLifeline, lifeline, err3 := os.Pipe()
	theirs, ours := []*os.File{theirRequests, theirReplies, theirLifeline}, []*os.File{requests, replies, lifeline}
	defer closeAll(theirs)
	if err := errors.Join(err1, err2, err3); err != nil {
		closeAll(ours)
		return nil, err
	}

	p := &process{
		requests: requests, replies: replies, maxResultBytes: m.cfg.MaxResultBytes,
		loaded: make(chan struct{}), exited: make(chan struct{}),
	}
	p.life, p.kill = context.WithCancel(m.life)
	cmd := exec.CommandContext(p.life, path)
	cmd.Args, cmd.Env, cmd.ExtraFiles = []string{childName}, []string{}, theirs
	cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = &p.stderr, time.Second, childAttributes()

	started := make(chan error)
	m.running.Go(func() {
		// Linux sends the parent-death signal when the thread that forked ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.exitErr = cmd.Wait()
		}
		p.kill()
		closeAll(ours)
		close(p.exited)
	})
	if err := <-started; err != nil {
		return nil, err
	}
	go func() {
		defer close(p.loaded)
		if _, p.loadErr = p.exchange(m.life, m.cfg.LoadTimeout, "loading", setup, m.wasm); p.loadErr != nil {
			p.kill()
		}
	}()
	return p, nil
}

// exchange sends one request and returns the body of its reply. If none comes
// in time, the process is dead by the time it returns.
func (p *process) exchange(ctx context.Context, timeout time.Duration, what string, header, body []byte) ([]byte, error) {
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	spare := context.AfterFunc(timed, p.kill)
	v, body, err := p.roundTrip(header, body)
	late := !spare()
	if late || err != nil || v.Retire {
		p.kill()
		<-p.exited
	}
	switch {
	case err == nil && v.Failure != nil:
		v.Failure.Message, v.Failure.Stderr = tidy(v.Failure.Message), tidy(v.Failure.Stderr)
		return nil, v.Failure
	case err == nil:
		return body, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case late:
		return nil, fail(Timeout, "%s took more than %v", what, timeout)
	}
	return nil, p.autopsy(what)
}

func (p *process) roundTrip(header, body []byte) (v verdict, _ []byte, err error) {
	if err = send(p.requests, header, body); err != nil {
		return v, nil, err
	}
	if header, body, err = receive(p.replies, p.maxResultBytes); err != nil {
		return v, nil, err
	}
	err = json.Unmarshal(header, &v)
	return v, body, err
}

// autopsy explains a process that ended without a reply. Go can't recover
// from a refused allocation, so its dying words are the only sign of one.
func (p *process) autopsy(what string) *Error {
	said := string(p.stderr.kept)
	for _, sign := range [...]string{
		"out of memory", "cannot allocate memory",
		"pthread_create failed",                                          // a thread's stack, where the program is linked with C
		"runtime.(*spanQueue)",                                           // the collector's queue, which it uses unchecked
		"ThreadSanitizer failed to allocate", "address space collisions", // in a build with -race
	} {
		if strings.Contains(said, sign) {
			return fail(MemoryLimit, "%s took the sandbox process over its memory limit", what)
		}
	}
	return fail(Crash, "the sandbox process ended during %s (%v) %s", what, p.exitErr, firstLine(said))
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close() // a pipe has nothing to flush, and a nil file only says so
	}
}
