package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// A model is an endpoint of chat completions.
type model struct{ url, name, key string }

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type request struct {
	Model    string    `json:"model"`
	Messages []message `json:"messages"`
}

type choice struct {
	Message message `json:"message"`
}

type reply struct {
	Choices []choice `json:"choices"`
}

// complete returns the model's next program.
func (m model) complete(ctx context.Context, messages []message) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	body, _ := json.Marshal(request{m.name, messages}) // it is only strings
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, m.url+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	post.Header.Set("Content-Type", "application/json")
	if m.key != "" {
		post.Header.Set("Authorization", "Bearer "+m.key)
	}
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var r reply
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&r) != nil || len(r.Choices) == 0 {
		return "", fmt.Errorf("the model answered %s, with no program", response.Status)
	}
	program := strings.TrimSpace(r.Choices[0].Message.Content)
	return strings.TrimSuffix(strings.TrimPrefix(program, "```clojure"), "```"), nil
}

// standIn is a scripted model on the loopback address. It misspells a field, until it is told the right one.
func standIn() *httptest.Server {
	const program = `(let [late (filter #(> (:days-late %) 7) (tool/invoices.list {:customer "C-1"}))]
  (doseq [invoice late] (tool/invoices.remind {:invoice (:id invoice)}))
  (return (map :id late)))`
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked request
		if json.NewDecoder(r.Body).Decode(&asked) != nil || len(asked.Messages) == 0 {
			http.Error(w, "there are no messages", http.StatusBadRequest)
			return
		}
		answer := strings.Replace(program, "(map :id", "(map :number", 1)
		if strings.HasPrefix(asked.Messages[len(asked.Messages)-1].Content, "Nothing ran") {
			answer = program
		}
		_ = json.NewEncoder(w).Encode(reply{[]choice{{message{"assistant", answer}}}}) // it fails only if the client has gone
	}))
}
