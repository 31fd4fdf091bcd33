// Go-agent lets a model solve a task by writing programs over two tools.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/lang"
)

type query struct {
	Customer string `json:"customer" jsonschema:"such as C-1"`
}

type invoice struct {
	ID       string `json:"id"`
	DaysLate int    `json:"days_late"`
}

type reminder struct {
	Invoice string `json:"invoice"`
}

func newEnv(out io.Writer) (*ptc.Env, error) {
	list := func(_ context.Context, q query) ([]invoice, error) {
		return []invoice{{q.Customer + "/1", 0}, {q.Customer + "/2", 9}}, nil
	}
	remind := func(_ context.Context, r reminder) (bool, error) {
		_, err := fmt.Fprintf(out, "sent a reminder of %q\n", r.Invoice)
		return err == nil, err
	}
	return ptc.New(ptc.Config{Tools: []ptc.Tool{
		ptc.NewTool("invoices.list", ptc.Read, list).WithDoc("Lists the open invoices of a customer."),
		ptc.NewTool("invoices.remind", ptc.Write, remind).WithDoc("Sends the customer a reminder."),
	}})
}

const (
	rules    = "Answer with one PTC-Lisp program and nothing else. You are shown its value. End the task with (return value).\n\n"
	task     = "Remind the customer C-1 of each invoice that is more than a week late, and return their ids."
	maxTurns = 8
)

// solve asks the model for programs until one returns.
func solve(ctx context.Context, m model, out io.Writer) (ptc.Value, error) {
	env, err := newEnv(out)
	if err != nil {
		return ptc.Value{}, err
	}
	session := env.NewSession()
	messages := []message{{"system", rules + env.Prompt()}, {"user", task}}
	for range maxTurns {
		program, err := m.complete(ctx, messages)
		if err != nil {
			return ptc.Value{}, err
		}
		result, feedback := try(ctx, session, program)
		if result.Status == ptc.Returned {
			return result.Value, nil
		}
		messages = append(messages, message{"assistant", program}, message{"user", feedback})
	}
	return ptc.Value{}, errors.New("the model ran out of turns")
}

// try checks a program first, so that a slip near its end does not come after a write near its start.
func try(ctx context.Context, session *ptc.Session, program string) (result ptc.Result, feedback string) {
	for _, finding := range session.Check(ctx, program) {
		feedback += finding.Explain()
	}
	if feedback != "" {
		return result, "Nothing ran.\n" + feedback
	}
	result, err := session.Eval(ctx, program, nil)
	if err != nil {
		return result, lang.ErrorOf(err).Explain()
	}
	return result, strings.Join(append(result.Prints, result.Value.String()), "\n")
}

func run(m model) error {
	if m.url == "" {
		server := standIn()
		defer server.Close()
		m = model{url: server.URL}
	}
	answer, err := solve(context.Background(), m, os.Stdout)
	if err == nil {
		_, err = fmt.Println(answer)
	}
	return err
}

func main() {
	m := model{key: os.Getenv("MODEL_API_KEY")}
	flag.StringVar(&m.url, "url", "", "the base URL of an API with chat completions; by default a scripted one on this machine")
	flag.StringVar(&m.name, "model", "", "the name of the model")
	flag.Parse()
	if err := run(m); err != nil {
		log.Fatal(err)
	}
}
