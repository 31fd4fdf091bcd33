package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/text/unicode/norm"

	"github.com/ptc/ptc/internal/config/jsondoc"
)

// ErrUnsafe is in the error for a destination that another user could swap or read.
var ErrUnsafe = errors.New("unsafe folder")

// Check returns the destination at path, if the name is free and its folder
// can be written by us and, like every folder above it, by no other user.
func Check(path string) (*Destination, error) {
	d, err := Free(path)
	if err != nil {
		return nil, err
	}
	// A link on the way can be redirected by whoever may write the folder that holds it.
	written, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, jsondoc.FileError(path, err)
	}
	if err := checkAncestors(d.dir); err != nil || written == d.dir {
		return d, err
	}
	return d, checkAncestors(written)
}

// StillSafe applies Check's rule about other users again, to the folder that a write will go to.
func (d *Destination) StillSafe() error { return checkAncestors(d.dir) }

// Free is Check without the rule about other users, for what holds no secret.
func Free(path string) (*Destination, error) {
	d, err := locate(path)
	if err != nil {
		return nil, err
	}
	switch _, err := os.Lstat(filepath.Join(d.dir, d.name)); {
	case err == nil:
		return nil, fmt.Errorf("%s: %w", path, fs.ErrExist)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, jsondoc.FileError(path, err)
	}
	if err := unix.Access(d.dir, unix.W_OK|unix.X_OK); err != nil {
		return nil, jsondoc.FileError("the folder of "+path, err)
	}
	return d, nil
}

func locate(path string) (*Destination, error) {
	parent, name := filepath.Split(strings.TrimRight(path, "/"))
	dir, err := jsondoc.RealPath(parent + ".")
	if err != nil {
		return nil, jsondoc.FileError("the folder of "+path, err)
	}
	return &Destination{path: path, dir: dir, name: name}, nil
}

func checkAncestors(dir string) error {
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil {
			if owner := ownerOf(info); owner != 0 && owner != os.Geteuid() {
				return fmt.Errorf("%w: %s belongs to another user", ErrUnsafe, dir)
			}
			if othersMayWrite(info) && info.Mode()&fs.ModeSticky == 0 {
				return fmt.Errorf("%w: other users may write to %s; run chmod go-w on it, or write elsewhere", ErrUnsafe, dir)
			}
		}
		if dir == "/" {
			return nil
		}
	}
}

func ownerOf(info fs.FileInfo) int {
	return int(info.Sys().(*syscall.Stat_t).Uid)
}

// Trusted refuses an open file that is another user's, or that others may write.
func Trusted(file *os.File) error {
	info, err := file.Stat()
	if err == nil && (ownerOf(info) != os.Geteuid() || othersMayWrite(info)) {
		return fmt.Errorf("%w: it must be yours, and yours alone to write; run chmod 600 on it", ErrUnsafe)
	}
	return err
}

// OwnFolder makes sure that path is a real folder that only we may enter, making it if need be.
func OwnFolder(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return jsondoc.FileError(path, err)
	}
	switch info, err := os.Lstat(path); {
	case err != nil:
		return jsondoc.FileError(path, err)
	case !info.IsDir():
		return fmt.Errorf("%w: %s is a link", ErrUnsafe, path)
	case info.Mode().Perm()&0o077 != 0 || ownerOf(info) != os.Geteuid():
		return fmt.Errorf("%w: %s must be yours alone; run chmod 700 on it", ErrUnsafe, path)
	}
	return nil
}

// Within reports whether path is, or lies under, other. Neither need exist.
// New names that some file systems take for one count as one.
func Within(path, other string) bool {
	dir, rest := split(path)
	otherDir, otherRest := split(other)
	if otherRest == "" {
		return dir == otherDir || strings.HasPrefix(dir, strings.TrimSuffix(otherDir, "/")+"/")
	}
	return dir == otherDir && strings.HasPrefix(rest, otherRest)
}

// Same reports whether two paths name one file. Neither need exist.
func Same(a, b string) bool { return Within(a, b) && Within(b, a) }

// split returns the real path of the deepest folder that exists on path, and
// the names after it, folded and each followed by a slash.
func split(path string) (dir, rest string) {
	for {
		if dir, err := jsondoc.RealPath(path + "/."); err == nil {
			return dir, rest
		}
		parent, name := filepath.Split(strings.TrimRight(path, "/"))
		if name != "." {
			rest = fold(name) + "/" + rest
		}
		if parent == "" {
			if name == "." || name == "" {
				return "", rest // even the working folder is gone
			}
			parent = "."
		}
		path = parent
	}
}

// fold knows the one everyday letter that folds to two. x/text/cases would add the ligatures, for 300 kB and a slower start.
func fold(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.ToUpper(norm.NFC.String(name))), "ß", "ss")
}
