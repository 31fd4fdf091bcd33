// Package library keeps a folder of functions for code mode, which people write and a model adds to.
//
// Each .clj file is a component, and sees the exports of the others. What comes
// before any ns form is in the namespace lib, so a saved function is a file
// NAME.clj that holds little but its source.
//
// The folder is the only state. Files are replaced in one step, and saves take
// turns by a lock on the folder, so any number of processes can share it.
package library

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/outcome/diag"
)

const (
	namespace    = "lib"
	maxFiles     = 256
	maxFileBytes = 64 << 10
)

// A Library is one folder. Any number of goroutines may use it.
type Library struct {
	dir string

	mu      sync.Mutex // held while compiling, so that sessions share the work
	files   []file
	built   *build // of files
	missing []string
	bundle  *bundle.Bundle // built, without what needs a missing tool
	trouble []string
}

// Open returns the library in dir, which it makes if need be. An error is a *diag.Diagnostic.
func Open(dir string) (*Library, error) {
	if dir == "" {
		return nil, diag.New(diag.InvalidArguments, "--library needs the name of a folder")
	}
	whole, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(whole, 0o700)
	}
	if err == nil {
		_, err = os.ReadDir(whole)
	}
	if err != nil {
		return nil, diag.New(diag.InvalidArguments, "--library needs a folder: %v", jsondoc.FileError(dir, err))
	}
	return &Library{dir: whole}, nil
}

// Load returns what the folder holds now, and a line for each file that is left out, which must not be written.
// The bundle is the same pointer until a file's text changes, or the grant of a tool that one needs.
// It is nil if the folder cannot be read, or if ctx ends first.
func (l *Library) Load(ctx context.Context, grants func(tool string) bool) (b *bundle.Bundle, troubles []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.refresh(ctx); err != nil {
		return nil, []string{fmt.Sprintf("the library is left out: %v", err)}
	}
	if missing := lacking(l.built.tools, grants); l.bundle == nil || !slices.Equal(missing, l.missing) {
		l.missing = missing
		l.bundle, l.trouble = l.built.without(missing)
	}
	return l.bundle, l.trouble
}

// refresh brings l.files and l.built up to date. l.mu must be held.
func (l *Library) refresh(ctx context.Context) error {
	files, err := scan(l.dir, l.files)
	if err != nil {
		return err
	}
	if l.built == nil || !slices.EqualFunc(files, l.files, func(a, b file) bool { return a.content == b.content }) {
		built, err := compile(ctx, files)
		if err != nil {
			return err
		}
		l.built, l.bundle = built, nil
	}
	l.files = files
	return nil
}

// lacking returns those of tools that are not granted.
func lacking(tools []string, grants func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(tools), grants)
}
