// Package safefile writes files and folders that appear whole or not at all,
// and, but for Replace and Append, never in place of something else.
//
// Check a destination before the work that fills it, so that a mistake costs
// nothing. Writing then stages the bytes beside their final name, syncs them,
// and publishes with a system call that fails if the name has been taken.
//
// Errors are sentences for people. They match fs.ErrExist, fs.ErrNotExist and
// ErrUnsafe where those are the cause.
package safefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ptc/ptc/internal/config/jsondoc"
)

// The modes of a published file, before the umask.
const (
	Shared    fs.FileMode = 0o666
	OwnerOnly fs.FileMode = 0o600
)

// ErrStagingLeft is in the error when a file was published but its staging name remains.
var ErrStagingLeft = errors.New("the staging file was not removed")

// A Destination is a name that was free, in a folder that could be written.
type Destination struct {
	path string // as the user gave it
	dir  string // the real folder
	name string

	// Unsynced spares Write the wait for the disk, about 3 ms. The file is still
	// whole if the process dies, but may be cut short if the machine does.
	Unsynced bool
}

// Write publishes data.
func (d *Destination) Write(data []byte, mode fs.FileMode) error {
	staging := d.staging()
	kept, err := d.writeThrough(staging, data, mode)
	if kept {
		_ = os.Remove(staging) // err says what matters
	}
	return err
}

// WriteRecoverable publishes an owner-only file by way of the name recovery in
// the same folder. If only the last step fails, the data stays there, and kept is true.
func (d *Destination) WriteRecoverable(recovery string, data []byte) (kept bool, err error) {
	return d.writeThrough(filepath.Join(d.dir, recovery), data, OwnerOnly)
}

func (d *Destination) writeThrough(staging string, data []byte, mode fs.FileMode) (kept bool, err error) {
	if err := create(staging, data, mode, !d.Unsynced); err != nil {
		return false, jsondoc.FileError(d.path, err)
	}
	if err := os.Link(staging, filepath.Join(d.dir, d.name)); err != nil {
		return true, jsondoc.FileError(d.path, err)
	}
	if err := os.Remove(staging); err != nil {
		return true, fmt.Errorf("%w: %w", ErrStagingLeft, jsondoc.FileError(filepath.Base(staging), err))
	}
	return false, nil
}

// Replace publishes data in place of whatever is at path. It is only for a file
// under a name of our own choosing, which can be made again from others.
func Replace(path string, data []byte, mode fs.FileMode) error {
	staging := (&Destination{dir: filepath.Dir(path)}).staging()
	err := create(staging, data, mode, true)
	if err == nil {
		err = os.Rename(staging, path)
	}
	if err != nil {
		_ = os.Remove(staging) // err says what matters
		return jsondoc.FileError(path, err)
	}
	return nil
}

// A File is one file of a folder. Its name may have slashes.
type File struct {
	Name string
	Data []byte
}

// WriteFolder publishes an owner-only folder of owner-only files. If accept is
// not nil, it sees the staged folder first, and may have it dropped instead.
func (d *Destination) WriteFolder(files []File, accept func(staged string) bool) error {
	staging := d.staging()
	if err := os.Mkdir(staging, 0o700); err != nil {
		return jsondoc.FileError(d.path, err)
	}
	defer os.RemoveAll(staging)
	err := fill(staging, files)
	if err == nil && (accept == nil || accept(staging)) {
		err = renameNew(staging, filepath.Join(d.dir, d.name))
	}
	if err != nil {
		return jsondoc.FileError(d.path, err)
	}
	return nil
}

func fill(dir string, files []File) error {
	for _, f := range files {
		path := filepath.Join(dir, f.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := create(path, f.Data, OwnerOnly, true); err != nil {
			return err
		}
	}
	return nil
}

func (d *Destination) staging() string { return filepath.Join(d.dir, ".ptc-"+rand.Text()+".tmp") }

// create writes a new file, through to the disk if sync is set, or leaves nothing.
func create(path string, data []byte, mode fs.FileMode, sync bool) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil && sync {
		err = f.Sync()
	}
	closeErr := f.Close()
	if err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(path) // err says what matters
	}
	return err
}
