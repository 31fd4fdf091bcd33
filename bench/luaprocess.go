package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

//go:embed driver.lua
var luaDriver string

// A luaProcess is a Lua interpreter that runs driver.lua, and so one workload.
type luaProcess struct {
	command  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	result   json.RawMessage // of the last run
}

// luaCommand returns a loader that starts a process for each program.
func luaCommand(name string, flags ...string) loader {
	return func(source string, data []byte) (program, error) {
		// Lua has no JSON library, and one written in Lua would flatter us.
		if strings.Contains(source, "json.decode") || strings.Contains(source, "json.encode") {
			return program{}, errNoVersion
		}
		script := "\n" + luaDriver // Lua takes a leading comment for an option
		child, err := startLua(exec.Command(name, slices.Concat(flags, []string{"-e", script})...))
		if err != nil {
			return program{}, err
		}
		if _, err := fmt.Fprintf(child.requests, "%d\n%s%s\n", len(source), source, data); err != nil {
			child.stop()
			return program{}, err
		}
		return program{
			run: func() error {
				_, err := child.time(1)
				return err
			},
			result: func() (any, error) { return child.result, nil },
			child:  child,
		}, nil
	}
}

func startLua(command *exec.Cmd) (*luaProcess, error) {
	command.Stderr = os.Stderr
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &luaProcess{command: command, requests: requests, replies: json.NewDecoder(replies)}, command.Start()
}

// time returns the CPU time of so many runs, by the child's own clock.
func (l *luaProcess) time(runs int) (time.Duration, error) {
	if _, err := fmt.Fprintln(l.requests, runs); err != nil {
		return 0, err
	}
	var reply struct {
		Seconds float64
		Result  json.RawMessage
	}
	if err := l.replies.Decode(&reply); err != nil {
		return 0, fmt.Errorf("reading the interpreter's reply: %w", err)
	}
	l.result = reply.Result
	return time.Duration(reply.Seconds * float64(time.Second)), nil
}

// stop ends the driver's input. A failure has already shown as a missing reply.
func (l *luaProcess) stop() {
	_ = l.requests.Close()
	_ = l.command.Wait()
}
