package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental/sysfs"
)

// mount makes the guest's file system. wazero's own directory mounts follow
// symbolic links anywhere, so each folder goes through an os.Root.
func mount(folders map[string]string) (wazero.FSConfig, error) {
	mounts := wazero.NewFSConfig()
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		root, err := os.OpenRoot(folders[name])
		if err != nil {
			return nil, fmt.Errorf("the folder %q can't be opened: %w", name, errors.Unwrap(err))
		}
		readOnly := &sysfs.ReadFS{FS: &sysfs.AdaptFS{FS: folder{root}}}
		mounts = mounts.(sysfs.FSConfig).WithSysFSMount(readOnly, "/"+name) //nolint:forcetypeassert // as wazero documents
	}
	return mounts, nil
}

// A folder opens the plain files and folders under a root, and nothing else: a
// device or a named pipe would be a way to the outside.
type folder struct{ root *os.Root }

func (d folder) Open(name string) (fs.File, error) {
	info, err := d.root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fs.ErrPermission
	}
	return d.root.FS().Open(name)
}

// ownFolder creates path if need be, checks that it is ours alone, and returns
// it without symbolic links.
func ownFolder(path string) (string, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return "", fmt.Errorf("%q must belong to this user and have mode 0700", path)
	}
	return filepath.Abs(path)
}
