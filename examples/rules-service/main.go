// Rules-service lets people save rules about orders, and checks each rule when it is saved.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/ptc/ptc"
)

// An Order is what a rule can read, as data/country and so on.
type Order struct {
	Country  string    `json:"country"`
	Cents    int       `json:"cents"`
	Discount int       `json:"discount,omitempty"`
	PlacedAt time.Time `json:"placed_at"`
	Lines    []Line    `json:"lines"`
}

// A Line is one article of an order.
type Line struct {
	SKU string `json:"sku"`
	Qty int    `json:"qty"`
}

func isNordic(country string) bool {
	return slices.Contains([]string{"DK", "FI", "IS", "NO", "SE"}, country)
}

const maxBody = 1 << 20

type service struct {
	env *ptc.Env

	mu    sync.RWMutex
	rules map[string]*ptc.Program
}

func newHandler() (http.Handler, error) {
	env, err := ptc.New(ptc.Config{
		Input:  reflect.TypeFor[Order](),
		Funcs:  []ptc.Func{ptc.NewFunc("nordic?", isNordic)},
		Limits: ptc.Limits{Timeout: 100 * time.Millisecond},
	})
	if err != nil {
		return nil, err
	}
	s := &service{env: env, rules: map[string]*ptc.Program{}}
	mux := http.NewServeMux()
	mux.HandleFunc("PUT /rules/{name}", s.save)
	mux.HandleFunc("POST /orders", s.judge)
	return http.MaxBytesHandler(mux, maxBody), nil
}

// save keeps a rule, or answers with every mistake in it.
func (s *service) save(w http.ResponseWriter, r *http.Request) {
	source, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	rule, err := s.env.Compile(r.Context(), string(source))
	if err != nil {
		mistakes := ""
		for _, finding := range s.env.Check(r.Context(), string(source)) {
			mistakes += finding.Explain()
		}
		http.Error(w, mistakes, http.StatusUnprocessableEntity)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rules[r.PathValue("name")] = rule
	w.WriteHeader(http.StatusNoContent)
}

// judge answers with the names of the rules that an order matches.
func (s *service) judge(w http.ResponseWriter, r *http.Request) {
	var order Order
	if err := json.NewDecoder(r.Body).Decode(&order); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	matched, err := s.match(r.Context(), &order)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(matched) // it fails only if the client has gone
}

func (s *service) match(ctx context.Context, order *Order) ([]string, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	matched := []string{}
	for _, name := range slices.Sorted(maps.Keys(s.rules)) {
		result, err := s.rules[name].Run(ctx, order)
		if err != nil {
			return nil, fmt.Errorf("the rule %s: %w", name, err)
		}
		if result.Value.Truthy() {
			matched = append(matched, name)
		}
	}
	return matched, nil
}

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	flag.Parse()
	handler, err := newHandler()
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: *address, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
