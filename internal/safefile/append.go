package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/ptc/ptc/internal/config/jsondoc"
)

// maxAppendBytes bounds a file that is added to, since it is copied each time.
const maxAppendBytes = 64 << 20

// CheckAppend is Check for a destination that may already be a file, whose content it returns.
func CheckAppend(path string, mode fs.FileMode) (d *Destination, content []byte, err error) {
	if d, err = Check(path); !errors.Is(err, fs.ErrExist) {
		return d, nil, err
	}
	if d, err = locate(path); err != nil {
		return nil, nil, err
	}
	if _, err := Check(filepath.Join(filepath.Dir(path), filepath.Base(d.staging()))); err != nil {
		return nil, nil, err
	}
	content, _, err = d.existing(mode)
	return d, content, err
}

// Append adds data to the end of the file, or makes it. The longer file takes
// the shorter one's place in one step, and appends in one folder take turns.
func (d *Destination) Append(data []byte, mode fs.FileMode) error {
	folder, err := os.Open(d.dir)
	if err != nil {
		return jsondoc.FileError(d.path, err)
	}
	defer folder.Close()
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return jsondoc.FileError(d.path, err)
	}
	content, has, err := d.existing(mode)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return d.Write(data, mode)
	case err != nil:
		return err
	}
	return Replace(filepath.Join(d.dir, d.name), append(content, data...), has)
}

// existing returns the content and mode of a plain file of ours that is no more open than mode.
func (d *Destination) existing(mode fs.FileMode) ([]byte, fs.FileMode, error) {
	path := filepath.Join(d.dir, d.name)
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, 0, jsondoc.FileError(d.path, err)
	case !info.Mode().IsRegular() || info.Mode()&0o200 == 0:
		return nil, 0, fmt.Errorf("%s: %w, and is not a plain file that may be written", d.path, fs.ErrExist)
	case ownerOf(info) != os.Geteuid() || mode == OwnerOnly && info.Mode()&0o077 != 0:
		return nil, 0, fmt.Errorf("%s: %w, and is not yours alone", d.path, fs.ErrExist)
	}
	content, err := jsondoc.ReadFile(path, maxAppendBytes)
	return content, info.Mode().Perm(), err
}
