package filter

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// orders writes 50 MB of JSON objects, with that text before, between and after them.
func orders(b *testing.B, before, between, after string) string {
	b.Helper()
	f, err := os.Create(filepath.Join(b.TempDir(), "orders"))
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	w := bufio.NewWriter(f)
	statuses := []string{"paid", "open", "void"}
	for i, size := 0, 0; size < 50e6; i++ {
		n, _ := fmt.Fprintf(w, `%s{"id":%d,"status":%q,"region":"r%02d","cents":%d,"customer":{"name":"Customer %d","email":"c%[6]d@example.com"},"tags":["t%d","t%d"]}`,
			before, i, statuses[i%3], i*7%50, i*7919%100_000, i*31%20_000, i%11, i%13)
		size, before = size+n, between
	}
	_, _ = w.WriteString(after) // Flush reports it
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	return f.Name()
}

// cpuTime runs cmd on a file, and returns its user and system seconds and a digest of its output.
func cpuTime(b *testing.B, cmd *exec.Cmd, path string) (seconds float64, digest string) {
	b.Helper()
	in, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer in.Close()
	out := sha256.New()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, os.Stderr
	if err := cmd.Run(); err != nil {
		b.Fatal(err)
	}
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), string(out.Sum(nil))
}

// BenchmarkBesideJQ gives the median CPU time of each. They take turns, so they share any noise.
func BenchmarkBesideJQ(b *testing.B) {
	if _, err := exec.LookPath("jq"); err != nil {
		b.Skip("it needs jq")
	}
	const (
		keeps    = `(and (= (:status %) "paid") (> (:cents %) 50000))`
		reshapes = `{:id (:id %) :name (get-in % [:customer :name]) :tags (count (:tags %))}`
		jqKeeps  = `select(.status == "paid" and .cents > 50000)`
		jqShapes = `{id, name: .customer.name, tags: (.tags | length)}`
		whole    = "--in json --out jsonl"
		each     = "--in jsonl --each --out jsonl"
	)
	array, lines := orders(b, "[", ",\n", "]\n"), orders(b, "", "\n", "\n")
	for _, job := range []struct{ name, path, flags, source, jq string }{
		{"select", array, whole, "(filter #" + keeps + " data/in)", ".[] | " + jqKeeps},
		{
			"group", array, whole,
			`(for [[region rows] (sort-by key (group-by :region data/in))] {:region region :cents (sum (map :cents rows))})`,
			`group_by(.region)[] | {region: .[0].region, cents: (map(.cents) | add)}`,
		},
		{"reshape", array, whole, "(map #(do " + reshapes + ") data/in)", ".[] | " + jqShapes},
		{"select-each", lines, each, "(#(when " + keeps + " %) data/in)", jqKeeps},
		{"reshape-each", lines, each, "(#(do " + reshapes + ") data/in)", jqShapes},
	} {
		b.Run(job.name, func(b *testing.B) {
			var ours, theirs []float64
			for b.Loop() {
				our, got := cpuTime(b, command(b, job.flags, job.source), job.path)
				their, want := cpuTime(b, exec.CommandContext(b.Context(), "jq", "-c", job.jq), job.path)
				if got != want {
					b.Fatal("the outputs differ")
				}
				ours, theirs = append(ours, our), append(theirs, their)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ours), "ptc-s")
			b.ReportMetric(median(theirs), "jq-s")
		})
	}
}

func median(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }
