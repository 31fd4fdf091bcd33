package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/safefile"
)

const (
	extension = ".clj"
	replaced  = "replaced" // the folder of earlier texts

	// settling is the coarsest clock that a file system keeps. Within it, a file can change and keep its time.
	settling = 2 * time.Second
)

// A file is one component, as it was read.
type file struct {
	content
	settled fs.FileInfo // if not nil, the text is the same for as long as this is
}

type content struct {
	name, text string
	unreadable string // why there is no text
}

// scan returns the files of dir in the order of their names. It reads only those that differ from known.
func scan(dir string, known []file) ([]file, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, jsondoc.FileError("its folder", err)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return compareNames(a.Name(), b.Name()) })
	before := make(map[string]file, len(known))
	for _, f := range known {
		before[f.name] = f
	}
	var files []file
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '.' || !strings.EqualFold(filepath.Ext(name), extension): // editors and macOS leave .#a.clj and ._a.clj
		case len(files) < maxFiles:
			files = append(files, read(dir, name, before[name]))
		default:
			why := fmt.Sprintf("a library holds at most %d files, so none is read from this name on", maxFiles)
			return append(files, file{content: content{name: name, unreadable: why}}), nil
		}
	}
	return files, nil
}

// compareNames puts "a.clj" before "a copy.clj", since of two files with one function the first is kept.
func compareNames(a, b string) int {
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	return cmp.Or(strings.Compare(stem(a), stem(b)), strings.Compare(a, b))
}

func read(dir, name string, known file) file {
	path := filepath.Join(dir, name)
	info, err := os.Stat(path)
	if old := known.settled; err == nil && old != nil && os.SameFile(old, info) && old.Size() == info.Size() && old.ModTime().Equal(info.ModTime()) {
		return known
	}
	settled := err == nil && time.Since(info.ModTime()) > settling
	f := file{content: content{name: name}}
	text, err := jsondoc.ReadFile(path, maxFileBytes)
	if err != nil {
		f.unreadable = strings.TrimPrefix(err.Error(), path+": ")
		return f
	}
	f.text = string(text)
	if settled {
		f.settled = info
	}
	return f
}

// lock waits for the folder's turn among all processes. Closing the result ends it.
func lock(ctx context.Context, dir string) (*os.File, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, jsondoc.FileError("its folder", err)
	}
	// A blocking flock could not be cancelled.
	for err = ctx.Err(); err == nil; err = ctx.Err() {
		if err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			return folder, nil
		} else if !errors.Is(err, syscall.EWOULDBLOCK) {
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	folder.Close()
	return nil, err
}

// keep copies a text that is about to be replaced, and returns where to, from dir.
func keep(dir string, old content) (string, error) {
	name := strings.TrimSuffix(old.name, filepath.Ext(old.name)) + time.Now().UTC().Format(".20060102T150405.000000Z") + extension
	if err := os.MkdirAll(filepath.Join(dir, replaced), 0o700); err != nil {
		return "", jsondoc.FileError(replaced, err)
	}
	name = filepath.Join(replaced, name)
	destination, err := safefile.Free(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	return name, destination.Write([]byte(old.text), safefile.OwnerOnly)
}
