package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestAppendsLoseNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "log")
	if err := os.Chmod(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			d, _, err := CheckAppend(path, OwnerOnly)
			if err == nil {
				err = d.Append([]byte("line\n"), OwnerOnly)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	_, content, err := CheckAppend(path, OwnerOnly)
	if left, _ := os.ReadDir(dir); err != nil || string(content) != strings.Repeat("line\n", 8) || len(left) != 1 {
		t.Errorf("got %q, %v, leaving %v", content, err, left)
	}

	if err := errors.Join(os.Symlink("log", path+"-link"), os.Chmod(path, 0o644)); err != nil {
		t.Fatal(err)
	}
	for path, mode := range map[string]fs.FileMode{path: OwnerOnly, path + "-link": Shared, dir: Shared} {
		if _, _, err := CheckAppend(path, mode); !errors.Is(err, fs.ErrExist) {
			t.Errorf("%s: got %v, want a refusal", path, err)
		}
	}
}
