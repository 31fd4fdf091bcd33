package cli

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/ptc/ptc/examples"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/safefile"
)

//go:embed scaffold
var scaffold embed.FS

func initCommand() command {
	return command{
		name:     "init",
		operands: "DIR",
		summary:  "Make a new folder with the smallest application, or an example",
		flags: []flag{
			{name: "example", value: "NAME", help: "An agent that runs with no key: " + strings.Join(exampleNames(), ", ")},
			envelopeFlag(),
		},
		run: initialize,
	}
}

func exampleNames() []string {
	names, _ := fs.Glob(examples.Agents(), "*") // the pattern is well formed
	return names
}

func initialize(ctx context.Context, c *call) error {
	dir := c.operands[0]
	if c.has("envelope") && safefile.Within(c.flag("envelope"), dir) {
		return diag.New(diag.ConflictingArguments, "--envelope must lie outside %s", dir)
	}
	tree, root := fs.FS(scaffold), "scaffold"
	if c.has("example") {
		tree, root = examples.Agents(), c.flag("example")
		if !slices.Contains(exampleNames(), root) {
			return diag.New(diag.InvalidArguments, "there is no example %q", root).WithHint("the examples are %s", strings.Join(exampleNames(), ", "))
		}
	}
	_, stop := interruptible(ctx) // it is quicker to finish than to undo
	defer stop()
	e := new(envelope.Envelope)
	return c.conclude(e, func() ([]byte, error) {
		files, names, err := filesOf(tree, root)
		if err != nil {
			return nil, err
		}
		if err := writeApplication(dir, files); err != nil {
			return nil, err
		}
		e.Result = canon.Object(canon.Raw("created", canon.Strings(names)))
		return []byte("created " + strings.Join(names, ", ")), nil
	})
}

// filesOf returns the files under root, and their names.
func filesOf(tree fs.FS, root string) (files []safefile.File, names []string, err error) {
	err = fs.WalkDir(tree, root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		f := safefile.File{Name: strings.TrimPrefix(path, root+"/")}
		f.Data, err = fs.ReadFile(tree, path)
		files, names = append(files, f), append(names, f.Name)
		return err
	})
	return files, names, err
}

func writeApplication(dir string, files []safefile.File) error {
	code := diag.InitializationParentUnusable
	destination, err := safefile.Free(dir)
	if err == nil {
		code, err = diag.InitializationFailed, destination.WriteFolder(files, nil)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrExist):
		return diag.New(diag.InitializationTargetExists, "%v", err).WithHint("ptc init makes the folder itself: give it a new name")
	case errors.Is(err, fs.ErrNotExist):
		code = diag.InitializationParentMissing
	}
	return diag.New(code, "%v", err)
}
