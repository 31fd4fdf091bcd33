package gateway

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/version"
)

// A Terminal is a client with a person in the model's place. It speaks MCP, so it sees just what a model would.
type Terminal struct {
	session   *mcp.ClientSession
	end       func()
	answers   *bufio.Reader
	questions io.Writer
}

// Terminal connects a client that writes each question to questions, and reads a line of answers for it.
func (g *Gateway) Terminal(ctx context.Context, answers io.Reader, questions io.Writer) (*Terminal, error) {
	const anyNumberOfQuestions = "2025-11-25" // the later protocol allows only a few for each request
	server, end := g.Open()
	t := &Terminal{end: end, answers: bufio.NewReader(answers), questions: questions}
	near, far := mcp.NewInMemoryTransports()
	_, err := server.Connect(ctx, far, nil)
	if err == nil {
		client := mcp.NewClient(&mcp.Implementation{Name: "ptc", Version: version.Number}, &mcp.ClientOptions{ElicitationHandler: t.ask})
		t.session, err = client.Connect(ctx, near, &mcp.ClientSessionOptions{ProtocolVersion: anyNumberOfQuestions})
	}
	if err != nil {
		end()
		return nil, err
	}
	return t, nil
}

// Run returns the text of the reply to a program, and whether the program succeeded.
func (t *Terminal) Run(ctx context.Context, program string) (text string, ok bool, err error) {
	result, err := t.session.CallTool(ctx, &mcp.CallToolParams{Name: runTool, Arguments: map[string]string{"program": program}})
	if err != nil {
		return "", false, err
	}
	for _, content := range result.Content {
		if part, isText := content.(*mcp.TextContent); isText {
			text += strings.TrimSuffix(part.Text, "\n") + "\n"
		}
	}
	return fault.Printable(text), !result.IsError, nil
}

// ask accepts only on a yes. It fills in no form, so a server that needs one is declined.
func (t *Terminal) ask(ctx context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	_, _ = fmt.Fprintf(t.questions, "%s\n[y/N]\n", fault.Printable(r.Params.Message)) // unasked, the answer is still no
	typed := make(chan string, 1)
	go func() {
		line, _ := t.answers.ReadString('\n') // the end of the input is a no
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case line := <-typed:
		if line == "y" || line == "yes" {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
		}
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
}

// Close ends the client's session.
func (t *Terminal) Close() {
	_ = t.session.Close() // the connection is in memory
	t.end()
}
