package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record/saved"
)

func inspectCommand() command {
	return command{
		name:     "inspect",
		operands: "RUN READ",
		summary:  "Read one part of a recorded run, as JSON",
		about: "RUN is a run reference, the path of a trace or an inspection file, or \"last\".\n" +
			"READ is source, prompt, output or journal. Start with journal.",
		flags: []flag{
			{name: "entry", value: "N", help: "The REPL form or mission program, from 1; -1 is the last"},
			{name: "prompt", value: "N", help: "The model call, of the entry or else of the run; -1 is the last"},
			{name: "field", value: "NAME", help: "Of a prompt: request, reply or error"},
			{name: "offset", value: "N", help: "How many code points, or journal records, to skip"},
			{name: "limit", value: "N", help: "How many to show, in place of 4,096 code points or 20 records"},
			{name: "text", help: "Lay the answer out for a person, and all of it unless --limit is given"},
			debugDirFlag(),
		},
		words: func() []string { return append(saved.Reads(), "last") },
		run:   inspect,
	}
}

func inspect(_ context.Context, c *call) error {
	q, err := c.query()
	if err != nil {
		return err
	}
	read := c.operands[1]
	if err := q.Check(read); err != nil {
		return c.command.misuse("%v", err)
	}
	run, err := c.openRun(c.operands[0])
	if err != nil {
		return err
	}
	var text string
	q.RunID = run.RunID
	if c.has("text") {
		text, err = layOut(run, read, q)
	} else {
		var answer []byte
		answer, err = run.Inspect(read, q)
		text = string(answer)
	}
	if errors.Is(err, saved.ErrNotFound) {
		return diag.New(diag.RecordUnavailable, "%v", err)
	} else if err != nil {
		return err
	}
	return c.print("%s\n", fault.Printable(text)) // its escapes are JSON's too
}

func (c *call) query() (q saved.Query, err error) {
	number := func(name string) *int {
		if !c.has(name) {
			return nil
		}
		n, bad := strconv.Atoi(c.flag(name))
		if bad != nil {
			err = c.command.misuse("--%s must be a whole number", name)
		}
		return &n
	}
	q = saved.Query{
		Entry: number("entry"), Prompt: number("prompt"), Field: c.flag("field"),
		Offset: *cmp.Or(number("offset"), new(0)), Limit: number("limit"),
	}
	return q, err
}

func layOut(run *saved.Run, read string, q saved.Query) (string, error) {
	q.Limit = cmp.Or(q.Limit, new(1<<30))
	if read != "journal" {
		w, err := run.Window(read, q)
		if err != nil {
			return "", err
		}
		if w.Field == "request" { // a part of one is no JSON, and stays as it is
			return layOutRequest(*w.Text), nil
		}
		return *cmp.Or(w.Text, new("")), nil
	}
	j, err := run.Journal(q)
	if err != nil {
		return "", err
	}
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	cell := func(n *int) string {
		if n == nil || *n == 0 {
			return ""
		}
		return strconv.Itoa(*n)
	}
	word := strings.NewReplacer("\t", " ", "\n", " ").Replace
	_, _ = fmt.Fprintln(w, "ENTRY\tPROMPT\tTURN\tTYPE\tNAME\tMS\tSTATUS")
	for _, l := range j.Records {
		status := strings.TrimSuffix(l.Status+": "+l.Reason, ": ")
		if l.Type == saved.KindNote {
			status = cmp.Or(l.Reason, l.Status)
		}
		_, _ = fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%d\t%s\n", cell(l.Entry), cell(l.Prompt), cell(&l.Turn), l.Type, word(l.Name), l.Duration, word(status))
	}
	_ = w.Flush() // a Builder takes everything
	if run.Unstarted() {
		return fmt.Sprintf("run %s: did not start%s", j.RunID, explainCause(run, j.Failure)), nil
	}
	subject := "run " + j.RunID
	if j.Entry != nil {
		subject = fmt.Sprint("entry ", *j.Entry)
	}
	if j.Entry == nil && run.Paused() {
		j.Status = saved.Paused
	}
	if j.Cut {
		b.WriteString("\nThe inspection file is cut: it had no room for every payload.\n")
	}
	return fmt.Sprintf("%s\n%s: %s%s", &b, subject, j.Status, explainCause(run, j.Failure)), nil
}

// explainCause lays out a failure, which may be nil, on lines that follow another.
func explainCause(run *saved.Run, cause *saved.Cause) (text string) {
	if cause == nil {
		return ""
	}
	text = "\n" + run.Explain(&cause.Error)
	if cause.Value != nil {
		text += "\nvalue: " + string(cause.Value)
	}
	if cause.Rejected != nil {
		text += "\nrejected result: " + string(cause.Rejected)
	}
	for _, step := range explainSteps(run, cause) {
		text += "\n\n" + step
	}
	return text
}

// explainSteps lays out the entry and the prompt that a run's failure goes back to.
func explainSteps(run *saved.Run, cause *saved.Cause) (texts []string) {
	if cause.Entry > 0 {
		j, _ := run.Journal(saved.Query{Entry: &cause.Entry}) // the run has named it
		texts = append(texts, fmt.Sprintf("the last entry to fail was %d%s", cause.Entry, explainCause(run, j.Failure)))
	}
	for _, field := range [...][2]string{{"reply", "gave no program that could be run; the reply was"}, {"error", "failed"}} {
		// A call has one or the other, and there is no prompt 0.
		w, err := run.Window("prompt", saved.Query{Prompt: &cause.Prompt, Field: field[0], Limit: new(maxExplained)})
		if err != nil || w.Text == nil {
			continue
		}
		text := fmt.Sprintf("prompt %d %s:\n%s", cause.Prompt, field[1], cmp.Or(*w.Text, "(empty)"))
		if w.Next != nil {
			text += "…"
		}
		texts = append(texts, text)
	}
	return texts
}

// maxExplained is how many code points of a reply or an error explain a failure.
const maxExplained = 1000

// layOutRequest shows a request as the model reads it. One in a shape that we do not know stays JSON.
func layOutRequest(request string) string {
	var r struct {
		System   string           `json:"system"`
		Tools    []jsontext.Value `json:"tools"`
		Messages []struct {
			Role    string           `json:"role"`
			Content string           `json:"content"`
			Calls   []jsontext.Value `json:"tool_calls"`
		} `json:"messages"`
	}
	if json.Unmarshal([]byte(request), &r) != nil || r.Messages == nil {
		return request
	}
	var b strings.Builder
	part := func(name, text string, lines []jsontext.Value) {
		for _, line := range lines {
			text = strings.TrimPrefix(text+"\n"+string(line), "\n")
		}
		if text != "" {
			b.WriteString("[" + name + "]\n" + text + "\n\n")
		}
	}
	part("system", r.System, nil)
	part("tools", "", r.Tools)
	for _, m := range r.Messages {
		part(m.Role, m.Content, m.Calls)
	}
	return strings.TrimSuffix(b.String(), "\n\n")
}
