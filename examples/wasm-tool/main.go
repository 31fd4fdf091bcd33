// Wasm-tool is a guest for ptc's sandbox: two tools that turn CSV into records.
// It is an ordinary command, so it can be tried without the sandbox:
//
//	echo '{"text": "a,b\n1,2"}' | go run . csv.parse
package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"unicode/utf8"
)

type arguments struct {
	Text      string `json:"text"` // for csv.parse
	File      string `json:"file"` // for csv.read
	Delimiter string `json:"delimiter"`
}

type table struct {
	Columns []string            `json:"columns"`
	Records []map[string]string `json:"records"`
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err) // the caller gets this with its domain error
		os.Exit(1)
	}
}

func run() error {
	if len(os.Args) != 2 {
		return errors.New("usage: wasm-tool csv.parse|csv.read < arguments.json")
	}
	var args arguments
	if err := json.NewDecoder(os.Stdin).Decode(&args); err != nil {
		return fmt.Errorf("reading the arguments: %w", err)
	}
	var in io.Reader
	switch tool := os.Args[1]; tool {
	case "csv.parse":
		in = strings.NewReader(args.Text)
	case "csv.read":
		// The path needs no check: the sandbox has no file outside the granted folder.
		file, err := os.Open(path.Join("/data", args.File))
		if err != nil {
			return err
		}
		defer file.Close()
		in = file
	default:
		return fmt.Errorf("there is no tool %q", tool)
	}
	result, err := parse(in, args.Delimiter)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}

// parse takes the first row for the names of the columns.
func parse(in io.Reader, delimiter string) (*table, error) {
	const byteOrderMark = "\ufeff" // spreadsheets write one
	buffered := bufio.NewReader(in)
	if start, _ := buffered.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
		_, _ = buffered.Discard(len(start))
	}
	reader := csv.NewReader(buffered)
	if delimiter != "" {
		if utf8.RuneCountInString(delimiter) != 1 {
			return nil, errors.New("the delimiter must be one character")
		}
		reader.Comma, _ = utf8.DecodeRuneInString(delimiter)
	}
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errors.New("there is no header row")
	}
	result := &table{Columns: rows[0]}
	for n, row := range rows {
		record := make(map[string]string, len(row))
		for i, field := range row {
			if !utf8.ValidString(field) {
				return nil, fmt.Errorf("row %d is not UTF-8", n+1)
			}
			record[result.Columns[i]] = field
		}
		if len(record) < len(row) {
			return nil, errors.New("two columns have the same name")
		}
		result.Records = append(result.Records, record)
	}
	result.Records = result.Records[1:]
	return result, nil
}
