package saved

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
)

// CaptureReadable is CaptureTraces for a person, who can be told what is missing. It
// leaves out private runs and each file that it cannot use, and says why in the capture's Skipped.
func CaptureReadable(folder string, b Bounds) (c *Capture, private int, err error) {
	paths, _, err := scan(folder)
	if err != nil {
		return nil, 0, err
	}
	c, all := new(Capture), len(paths)
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, PrivateTraceSuffix) })
	private = all - len(paths)
	paths = slices.DeleteFunc(paths, func(path string) bool { return c.skip(unfit(path, b.Bytes)) })
	if _, err := weigh(folder, paths, b); err != nil {
		return nil, 0, err
	}
	files, parsed, problems := make([][]byte, len(paths)), make([][]*Run, len(paths)), make([]error, len(paths))
	inParallel(len(paths), func(i int) {
		if files[i], problems[i] = jsondoc.ReadFile(paths[i], b.Bytes); problems[i] == nil {
			parsed[i], problems[i] = parseTrace(paths[i], files[i], true)
		}
	})
	homes := map[string]string{}
	for i, runs := range parsed {
		if c.skip(problems[i]) {
			continue
		}
		c.Traces.Files++
		for _, run := range runs {
			c.skip(c.admit(run, homes))
		}
	}
	c.seal(hashOf(paths, files))
	return c, private, nil
}

// skip keeps why, unless it is nil, and reports whether it did.
func (c *Capture) skip(why error) bool {
	if why != nil {
		c.Skipped = append(c.Skipped, why)
	}
	return why != nil
}

// unfit returns why a file is no trace that could be captured, as far as its size and its first line tell.
func unfit(path string, most int64) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return jsondoc.FileError(path, err)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", path)
	case info.Size() > most:
		return fmt.Errorf("%s has %d bytes, and the limit is %d", path, info.Size(), most)
	}
	_, err = firstHead(path)
	return err
}
