package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/value"
)

// A Command is a meta command of an interactive session. Any other keyword is a form.
type Command struct {
	Name     string // with its colon
	Argument string // as help shows it; "" if it takes none
	Help     string
	// Run may fail with a *Failure, which the session outlives. Any other error ends it.
	Run func(ctx context.Context, argument string) error
}

var errQuit = errors.New("quit")

func (r *REPL) commands() []Command {
	var inMission []Command
	if r.Mission != "" {
		inMission = []Command{{":context", "", "Show what a model is told of this mission, and its SHA-256", r.modelContext}}
	}
	return slices.Concat([]Command{
		{":doc", "NAME", "Show how to call a builtin or an export", r.doc},
		{":find", "TEXT", "List the builtins and exports that mention TEXT", r.find},
	}, inMission, r.Commands, []Command{
		{":help", "", "Show this list", r.help},
		{":quit", "", "End the session", func(context.Context, string) error { return errQuit }},
	})
}

// command returns the meta command that entry calls, or nil.
func (r *REPL) command(entry string) (_ *Command, argument string) {
	name, argument, _ := strings.Cut(strings.TrimSpace(entry), " ")
	for _, c := range r.commands() {
		if c.Name != name {
			continue
		}
		if (argument == "") != (c.Argument == "") {
			c.Run = func(context.Context, string) error { return r.Say("usage: " + c.usage()) }
		}
		return &c, strings.TrimSpace(argument)
	}
	return nil, ""
}

func (c *Command) usage() string { return strings.TrimSpace(c.Name + " " + c.Argument) }

func (r *REPL) help(context.Context, string) error {
	var lines []string
	for _, c := range r.commands() {
		lines = append(lines, fmt.Sprintf("%-12s%s", c.usage(), c.Help))
	}
	return r.Say(append(lines, "",
		"*1, *2 and *3 are the last values. A form that fails changes nothing.",
		"On a terminal, Tab completes a name, Ctrl-R searches the history,",
		"and Ctrl-C drops the form being typed or stops the one that is running.")...)
}

func (r *REPL) modelContext(context.Context, string) error {
	text := r.Session.ModelContext(r.Mission)
	return r.Say(text, canon.Digest([]byte(text)))
}

func (r *REPL) doc(ctx context.Context, name string) error {
	e := r.Session.Consult(ctx, r.Mission, "doc", strings.Trim(name, `"`))
	if e.Err != nil {
		return &Failure{Why: e.Err}
	}
	return r.Say(e.Prints...)
}

func (r *REPL) find(ctx context.Context, text string) error {
	e := r.Session.Consult(ctx, r.Mission, "apropos", strings.Trim(text, `"`))
	if e.Err != nil {
		return &Failure{Why: e.Err}
	}
	if e.Value.Len() == 0 {
		return r.Say("Nothing mentions " + printed(value.FrozenString(text)) + ".")
	}
	names := make([]string, e.Value.Len())
	for i := range names {
		names[i] = e.Value.At(i).Text()
	}
	return r.Say(names...)
}
