// Package jsondoc reads the files people write for ptc: bounded, once, and
// confined to a folder where they must be. It parses strict JSON with
// positions, and checks a document's shape so that each fault names its place.
//
// Shapes are read without an error check at every step. The first fault sticks
// to the Document, a missing or faulty Node gives zero values, and Err ends it:
//
//	doc, err := jsondoc.Parse(name, data, rules)
//	root := doc.Root().Object("version", "name")
//	root.Need("version").Int(1, 1)
//	name := root.Get("name").ID()
//	err = doc.Err()
package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ptc/ptc/internal/core/fault"
)

// ErrTooLarge is in the error for a file past its limit.
var ErrTooLarge = errors.New("too large")

// Opening a FIFO would otherwise wait for a writer.
const readFlags = os.O_RDONLY | syscall.O_NONBLOCK

// ReadFile reads a regular file of at most limit bytes. Its errors, like those
// of Folder.Read, are sentences for people that start with the name as given.
func ReadFile(path string, limit int64) ([]byte, error) {
	f, err := os.OpenFile(path, readFlags, 0)
	if err != nil {
		return nil, FileError(path, err)
	}
	return readRegular(path, f, limit)
}

// ReadFileOrPipe is ReadFile for a path that may also be a pipe, such as the shell's <(command).
func ReadFileOrPipe(path string, limit int64) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return ReadFile(path, limit)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, FileError(path, err)
	}
	defer f.Close()
	return ReadAll(path, f, limit)
}

// ReadAll reads a stream of at most limit bytes.
func ReadAll(name string, r io.Reader, limit int64) ([]byte, error) {
	return read(name, r, 0, limit)
}

// A Folder is the real path of a folder that reads may not leave.
type Folder string

// FolderOf returns the folder that really holds the file at path.
func FolderOf(path string) (Folder, error) {
	resolved, err := RealPath(path)
	if err != nil {
		return "", FileError(path, err)
	}
	return Folder(filepath.Dir(resolved)), nil
}

// RealPath returns the absolute path, free of links, of something that exists.
func RealPath(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(resolved) {
		return resolved, err
	}
	working, err := syscall.Getwd() // os.Getwd may answer with a link
	return filepath.Join(working, resolved), err
}

// Confined reports whether name, as written, stays under a folder.
func Confined(name string) bool {
	const maxBytes, maxSegments = 1024, 16
	segments := strings.Split(strings.TrimPrefix(name, "./"), "/")
	return filepath.IsLocal(name) && len(name) <= maxBytes && len(segments) <= maxSegments &&
		!slices.Contains(segments, "..") && !strings.ContainsRune(name, 0)
}

// Read reads a regular file of at most limit bytes, following only links that end in the folder.
func (dir Folder) Read(name string, limit int64) ([]byte, error) {
	// A Root refuses every absolute link, even one that leads back inside, so
	// links are resolved first. The Root then holds if they change meanwhile.
	resolved, err := filepath.EvalSymlinks(filepath.Join(string(dir), name))
	if err != nil {
		return nil, FileError(name, err)
	}
	inside, err := filepath.Rel(string(dir), resolved)
	if err != nil || !filepath.IsLocal(inside) {
		return nil, fmt.Errorf("%s: it leads outside the folder", name)
	}
	root, err := os.OpenRoot(string(dir))
	if err != nil {
		return nil, FileError(name, err)
	}
	defer root.Close()
	f, err := root.OpenFile(inside, readFlags, 0)
	if err != nil {
		return nil, FileError(name, err)
	}
	return readRegular(name, f, limit)
}

// Nearest returns the name of a file that name may be a misspelling of, or "".
func (dir Folder) Nearest(name string) string {
	parent, base := filepath.Split(name)
	if filepath.IsAbs(name) {
		dir = ""
	}
	entries, _ := os.ReadDir(filepath.Join(string(dir), parent)) // no folder, no suggestion
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.Name()
	}
	if near := fault.Nearest(base, names); near != "" && near != base {
		return parent + near
	}
	return ""
}

func readRegular(name string, f *os.File, limit int64) ([]byte, error) {
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, FileError(name, err)
	case info.IsDir():
		return nil, fmt.Errorf("%s: it is a folder, not a file", name)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: it is not a regular file", name)
	case info.Size() > limit:
		return nil, tooLarge(name, limit)
	}
	return read(name, f, info.Size(), limit)
}

func read(name string, r io.Reader, size, limit int64) ([]byte, error) {
	b := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := b.ReadFrom(io.LimitReader(r, limit+1)); err != nil {
		return nil, FileError(name, err)
	}
	if int64(b.Len()) > limit {
		return nil, tooLarge(name, limit)
	}
	return b.Bytes(), nil
}

func tooLarge(name string, limit int64) error {
	return fmt.Errorf("%s: %w: the limit is %d bytes", name, ErrTooLarge, limit)
}

// FileError rewords the system's error to name the file as the user knows it.
func FileError(name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	} else if e, ok := errors.AsType[*os.LinkError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
