// Package browsertest drives headless Chromium for tests.
//
// It speaks the DevTools protocol over the pair of pipes that Chromium offers
// for it. The few commands that we need take less code than a driver's module
// would add to go.mod, and open no port.
package browsertest

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds each wait. It is long, since only a broken page reaches it.
const patience = time.Minute

type object = map[string]any

// A Browser is one tab of a Chromium of its own. What goes wrong in it fails the test.
type Browser struct {
	t        testing.TB
	to, from *os.File
	replies  *bufio.Reader
	session  string
	serial   int

	// Requests has the address of everything that pages have fetched, themselves included.
	Requests []string
	// Complaints has their uncaught exceptions, and what the browser logged as an error, such as a breach of policy.
	Complaints []string
}

// Start starts the browser that $PTC_TEST_BROWSER names, or one on PATH. Without any it skips the test.
func Start(t testing.TB) *Browser {
	t.Helper()
	names := []string{os.Getenv("PTC_TEST_BROWSER"), "chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if found < 0 {
		t.Skip("needs chromium on PATH, or PTC_TEST_BROWSER")
	}
	cmd := exec.Command(names[found], "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), //nolint:gosec // the tester's own
		"--hide-scrollbars", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it will not start as root otherwise
	}
	b := &Browser{t: t}
	commands, to, err := os.Pipe()
	b.must(err)
	from, replies, err := os.Pipe()
	b.must(err)
	b.to, b.from, b.replies = to, from, bufio.NewReader(from)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{commands, replies}, &syscall.SysProcAttr{Setpgid: true}
	b.must(cmd.Start())
	_, _ = commands.Close(), replies.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_, _, _ = cmd.Wait(), to.Close(), from.Close()
	})

	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		b.call(domain+".enable", object{}, nil)
	}
	b.call("Emulation.setFocusEmulationEnabled", object{"enabled": true}, nil)
	b.Screen(1200, 900, "light")
	return b
}

func (b *Browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("browser: %v", err)
	}
}

func (b *Browser) call(method string, params object, result any) {
	b.t.Helper()
	b.must(b.try(method, params, result))
}

// try sends a command, and notes the events that come before its reply.
func (b *Browser) try(method string, params object, result any) error {
	b.t.Helper()
	b.serial++
	command := object{"id": b.serial, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	text, err := json.Marshal(command)
	b.must(err)
	_, err = b.to.Write(append(text, 0))
	b.must(err)
	b.must(b.from.SetReadDeadline(time.Now().Add(patience)))
	for {
		text, err := b.replies.ReadBytes(0)
		b.must(err)
		var m struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
			Params        struct {
				Request struct{ URL string }
				Entry   struct{ Level string }
			}
		}
		b.must(json.Unmarshal(text[:len(text)-1], &m))
		switch {
		case m.Method == "Network.requestWillBeSent" && !strings.HasPrefix(m.Params.Request.URL, "data:"):
			b.Requests = append(b.Requests, m.Params.Request.URL)
		case m.Method == "Runtime.exceptionThrown", m.Params.Entry.Level == "error":
			b.Complaints = append(b.Complaints, string(text))
		case m.ID != b.serial:
		case m.Error != nil:
			return fmt.Errorf("%s: %s", method, m.Error)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
}

// Screen sets the size of the window, and the color scheme that the user prefers.
func (b *Browser) Screen(width, height int, scheme string) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

// Open loads a page.
func (b *Browser) Open(url string) {
	b.t.Helper()
	b.Eval(`window.left = true`)
	b.call("Page.navigate", object{"url": url}, nil)
	b.Await(`!window.left && document.readyState == "complete"`)
}

// Eval returns the value of an expression, as text. $ and $$ select one element and an array of all.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	text, err := b.eval(expression)
	b.must(err)
	return text
}

func (b *Browser) eval(expression string) (string, error) {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	err := b.try("Runtime.evaluate", object{"expression": "String(" + expression + ")", "includeCommandLineAPI": true}, &reply)
	if reply.ExceptionDetails != nil {
		err = fmt.Errorf("%s: %s", expression, reply.ExceptionDetails)
	}
	return reply.Result.Value, err
}

// Want fails the test unless the expression has that value.
func (b *Browser) Want(expression, want string) {
	b.t.Helper()
	if got := b.Eval(expression); got != want {
		b.t.Errorf("%s\n got: %q\nwant: %q", expression, got, want)
	}
}

// Await waits until a condition is true. An error counts as false, since the page may be changing.
func (b *Browser) Await(condition string) {
	b.t.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got, err := b.eval(condition)
		if got == "true" {
			return
		}
		if time.Now().After(end) || len(b.Complaints) > 0 {
			b.t.Fatalf("never true: %s (%v)\n%s\n%s", condition, err, b.Complaints, b.Eval("document.body.innerText"))
		}
	}
}

// Type presses a key for each character. \n is Enter, \t Tab, \x1b Escape and ↑ the arrow.
func (b *Browser) Type(keys string) {
	b.t.Helper()
	named := map[rune]object{
		'\n':   {"key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13},
		'\t':   {"key": "Tab", "windowsVirtualKeyCode": 9},
		'\x1b': {"key": "Escape", "windowsVirtualKeyCode": 27},
		'↑':    {"key": "ArrowUp", "windowsVirtualKeyCode": 38},
	}
	for _, r := range keys {
		key, ok := named[r]
		if !ok {
			key = object{"key": string(r), "text": string(r)}
		}
		for _, key["type"] = range []string{"keyDown", "keyUp"} {
			b.call("Input.dispatchKeyEvent", key, nil)
		}
	}
}

// Click presses the mouse in the middle of the element that an expression gives.
func (b *Browser) Click(element string) {
	b.t.Helper()
	var x, y float64
	_, err := fmt.Sscan(b.Eval(`(e => {
		e.scrollIntoView({block: "center"});
		const r = e.getBoundingClientRect();
		return (r.x + r.width/2) + " " + (r.y + r.height/2);
	})(`+element+`)`), &x, &y)
	b.must(err)
	for _, action := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", object{"type": action, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
}

// Screenshot writes what the window shows to NAME.png in $PTC_TEST_SCREENSHOTS, if that is set.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	folder := os.Getenv("PTC_TEST_SCREENSHOTS")
	if folder == "" {
		return
	}
	var shot struct{ Data string }
	b.call("Page.captureScreenshot", object{}, &shot)
	png, err := base64.StdEncoding.DecodeString(shot.Data)
	b.must(err)
	b.must(os.WriteFile(folder+"/"+name+".png", png, 0o600))
}
