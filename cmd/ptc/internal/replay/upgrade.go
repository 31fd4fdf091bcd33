package replay

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	fixtures "github.com/ptc/ptc/internal/provider/fixture"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/safefile"
)

// BackupSuffix ends the name of the copy that Upgrade keeps of a file.
const BackupSuffix = ".before-upgrade"

// Upgrade runs app once, and gives the fixtures that it asked the hashes by which
// this release and later ones find them. It returns how the run ended, and the files.
func Upgrade(ctx context.Context, app *application.App) (*application.Outcome, []fixtures.Rewrite, error) {
	var u fixtures.Upgrade
	o := app.Run(ctx, application.Request{Ref: envelope.NewRef(), Last: true, Links: u.Links()})
	if o.Run.Execution == envelope.NotStarted || ctx.Err() != nil && o.Err() != nil {
		return nil, nil, o.Err()
	}
	files, err := u.Rewrites()
	if err != nil {
		return nil, nil, diag.New(diag.ApplicationChanged, "%v", err).
			WithHint("give the manifest, input and override of the run that was exported; if these are they, " +
				"record the run again with --debug and export that, or give the call a line of its own")
	}
	if files == nil {
		return nil, nil, diag.New(diag.InvalidArguments, "the run asked no llm_replay model").WithHint("--host-config names the host document that installs the fixtures")
	}
	for _, f := range files {
		if f.Renamed == 0 {
			continue
		}
		if err := replace(&f); err != nil {
			return nil, nil, diag.New(diag.ResultPublicationFailed, "%v", err)
		}
	}
	return o, files, nil
}

// replace keeps the oldest copy, for a file of several runs is upgraded once for each.
func replace(f *fixtures.Rewrite) error {
	path, err := filepath.EvalSymlinks(f.Path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	backup := f.Path + BackupSuffix
	if _, err = os.Lstat(backup); errors.Is(err, fs.ErrNotExist) {
		err = safefile.Replace(backup, f.Was, info.Mode().Perm())
	}
	if err != nil {
		return err
	}
	return safefile.Replace(path, f.Now, info.Mode().Perm())
}
