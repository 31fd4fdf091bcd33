package safefile

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"slices"
	"strconv"
	"testing"
)

// enter makes a safe, empty folder the working one.
func enter(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	must(t, os.Chmod(".", 0o700))
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func checked(t *testing.T, path string) *Destination {
	t.Helper()
	d, err := Check(path)
	must(t, err)
	return d
}

func wantFiles(t *testing.T, want ...string) {
	t.Helper()
	if got, _ := fs.Glob(os.DirFS("."), "*"); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestCheck(t *testing.T) {
	enter(t)
	must(t, os.Symlink("nowhere", "dangling"), os.MkdirAll("open/inner", 0o700), os.Mkdir("sticky", 0o700),
		os.Chmod("open", 0o707), os.Chmod("sticky", 0o777|fs.ModeSticky),
		os.Symlink("open/inner", "into-open"), os.Symlink("../sticky", "open/out"))
	for path, want := range map[string]error{
		"new": nil, "sticky/new": nil, "dangling": fs.ErrExist, "sticky/": fs.ErrExist, "missing/new": fs.ErrNotExist,
		"open/new": ErrUnsafe, "open/inner/new": ErrUnsafe, "into-open/new": ErrUnsafe, "open/out/new": ErrUnsafe,
	} {
		if _, err := Check(path); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}

func TestOnlyAGroupOfOneMayWrite(t *testing.T) {
	const groups = "root:x:0:\nann:x:1000:\nbo:x:1001:bo\ncy:x:1002:www\nusers:x:100:\n"
	for u, want := range map[user.User]string{
		{Username: "ann", Gid: "1000"}: "1000", {Username: "bo", Gid: "1001"}: "1001",
		{Username: "cy", Gid: "1002"}: "", {Username: "ann", Gid: "100"}: "", {Username: "root", Gid: "0"}: "",
	} {
		if got := privateGroup(&u, groups); got != want {
			t.Errorf("%s in group %s: got %q, want %q", u.Username, u.Gid, got, want)
		}
	}

	enter(t)
	must(t, os.Chown(".", -1, os.Getegid()), os.Chmod(".", 0o770))
	alone := ownGroup() == strconv.Itoa(os.Getegid())
	if _, err := Check("new"); errors.Is(err, ErrUnsafe) == alone {
		t.Errorf("got %v, though being alone in the group is %v", err, alone)
	}
}

func TestWhatAppearsMeanwhileIsKept(t *testing.T) {
	enter(t)
	file, folder := checked(t, "file"), checked(t, "folder")
	must(t, os.WriteFile("file", []byte("theirs"), 0o600), os.Mkdir("folder", 0o700))
	kept, recoverErr := file.WriteRecoverable(".recovery", []byte("ours"))
	for _, err := range []error{recoverErr, file.Write([]byte("ours"), Shared), folder.WriteFolder([]File{{Name: "a"}}, nil)} {
		if !errors.Is(err, fs.ErrExist) || !kept {
			t.Errorf("got %v, and kept=%v", err, kept)
		}
	}
	wantFiles(t, ".recovery", "file", "folder")
	wantText(t, "file", "theirs")
	wantText(t, ".recovery", "ours")
}

func TestWriteFolder(t *testing.T) {
	enter(t)
	files := []File{{"sub/a", []byte("text")}}
	must(t, checked(t, "dropped").WriteFolder(files, func(staged string) bool {
		wantText(t, staged+"/sub/a", "text")
		return false
	}), checked(t, "kept").WriteFolder(files, nil))
	wantFiles(t, "kept")
	wantText(t, "kept/sub/a", "text")
}

func TestOwnFolder(t *testing.T) {
	enter(t)
	must(t, OwnFolder("own"), OwnFolder("own"), os.Symlink("own", "link"), os.Mkdir("open", 0o700), os.Chmod("open", 0o750))
	for _, path := range []string{"link", "open"} {
		if err := OwnFolder(path); !errors.Is(err, ErrUnsafe) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestSameAndWithin(t *testing.T) {
	enter(t)
	must(t, os.MkdirAll("real/deep", 0o700), os.Symlink("real/deep", "link"))
	for _, c := range []struct {
		a, b         string
		within, same bool
	}{
		{"x", "./X", true, true}, {"caf\u00e9", "cafe\u0301", true, true}, {"link/x", "real/deep/x", true, true},
		{"link/../x", "real/x", true, true}, {"link/../x", "x", false, false},
		{"new/e.json", "new/", true, false}, {"new/./e.json", "new/e.json", true, true}, {"link/x", "real", true, false}, {"newer", "new", false, false},
	} {
		if within, same := Within(c.a, c.b), Same(c.a, c.b); within != c.within || same != c.same {
			t.Errorf("%s and %s: within=%v, same=%v", c.a, c.b, within, same)
		}
	}
}
