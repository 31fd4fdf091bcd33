package mcp

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/ptc/ptc/internal/outcome/diag"
)

// A process is a server and its descendants, in a process group of their own.
type process struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	grace         time.Duration
	exited        chan struct{} // closed once it is reaped, its group killed and stderr set
	stderr        []byte
}

// locate returns the path of the executable.
func (c *Stdio) locate() (string, error) {
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
		return "", diag.New(diag.EnvironmentUnavailable, "cwd %q is not a folder", c.Dir)
	}
	if !filepath.IsAbs(c.Command) && strings.Contains(c.Command, "/") {
		return "", diag.New(diag.EnvironmentUnavailable, "command %q must be an absolute path, or a bare name on PATH", c.Command)
	}
	path, err := exec.LookPath(c.Command)
	if err != nil && strings.Contains(c.Command, " ") {
		return "", diag.New(diag.EnvironmentUnavailable, "command was not found; no shell splits it, so its arguments belong in args").Because(diag.CommandNotFound)
	}
	if err != nil {
		return "", diag.New(diag.EnvironmentUnavailable, "command %q was not found, or is not executable", c.Command).Because(diag.CommandNotFound)
	}
	return path, nil
}

func (c *Stdio) environment() []string {
	env := []string{"LC_ALL=C.UTF-8"}
	for name := range strings.FieldsSeq(inherited) {
		if value, ok := os.LookupEnv(name); ok && c.InheritEnvironment {
			env = append(env, name+"="+value)
		}
	}
	if c.Attached {
		env = os.Environ()
	}
	for name, secret := range c.Env {
		env = append(env, name+"="+secret)
	}
	return env
}

func startProcess(cfg *Stdio, path string, secrets []string) (*process, error) {
	// The pipes are ours, not exec's: its Wait would close stdout under the
	// reader, and wait for every grandchild that holds stderr.
	inR, inW, err1 := os.Pipe()
	outR, outW, err2 := os.Pipe()
	errR, errW, err3 := os.Pipe()
	defer closeAll(inR, outW, errW)
	p := &process{stdin: inW, stdout: outR, grace: cfg.Grace, exited: make(chan struct{})}
	p.cmd = &exec.Cmd{
		Path: path, Args: append([]string{path}, cfg.Args...), Dir: cfg.Dir, Env: cfg.environment(),
		Stdin: inR, Stdout: outW, Stderr: errW, SysProcAttr: ownGroup(),
	}
	err := errors.Join(err1, err2, err3)
	if err == nil {
		started := make(chan error)
		go p.run(started, errR, cfg, secrets)
		err = <-started
	}
	if err != nil {
		closeAll(inW, outR, errR)
		return nil, diag.New(diag.ProviderUnavailable, "the server could not be started: %v", err)
	}
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // a pipe holds nothing back
	}
}

func (p *process) run(started chan<- error, stderr *os.File, cfg *Stdio, secrets []string) {
	// Linux sends the parent-death signal when the starting thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := p.cmd.Start()
	started <- err
	if err != nil {
		return
	}
	printed := make(chan []byte)
	go func() {
		if cfg.Log == nil {
			printed <- tail(stderr, cfg.StderrBytes)
			return
		}
		log := &lineLog{to: cfg.Log, secrets: secrets}
		kept := tail(io.TeeReader(stderr, log), cfg.StderrBytes)
		log.flush()
		printed <- kept
	}()
	_ = p.cmd.Wait() // ProcessState has the status
	p.signal(syscall.SIGKILL)
	// A descendant that left the group may still hold the pipes open.
	soon := time.Now().Add(250 * time.Millisecond)
	_, _ = p.stdout.SetReadDeadline(soon), stderr.SetReadDeadline(soon)
	p.stderr = <-printed
	closeAll(stderr)
	close(p.exited)
}

func (p *process) signal(sig syscall.Signal) {
	_ = syscall.Kill(-p.cmd.Process.Pid, sig) // the group may be gone already
}

// stop closes stdin, then sends SIGTERM, then SIGKILL, until the process is gone.
func (p *process) stop(ctx context.Context) {
	closeAll(p.stdin)
	defer closeAll(p.stdout)
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-p.exited:
			return
		case <-ctx.Done():
		case <-time.After(p.grace):
		}
		p.signal(sig)
	}
	_ = p.cmd.Process.Kill() // in case it moved to another group
	<-p.exited
}

// tail reads r to its end and returns the whole lines within the last n bytes.
// A line cut at the front could start with the end of a secret.
func tail(r io.Reader, n int) []byte {
	var kept []byte
	chunk := make([]byte, 8<<10)
	for {
		got, err := r.Read(chunk)
		kept = append(kept, chunk[:got]...)
		if len(kept) > n+1 {
			kept = kept[len(kept)-n-1:]
		}
		if err != nil {
			break
		}
	}
	if len(kept) > n {
		_, kept, _ = bytes.Cut(kept, []byte("\n"))
	}
	return kept
}

// fileSum returns the hex SHA-256 of a file, or nil if it can't be read.
func fileSum(path string) *string {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, f); err != nil {
		return nil
	}
	return new(hex.EncodeToString(sum.Sum(nil)))
}
