package report_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/agenttest"
	"github.com/ptc/ptc/internal/testkit/browsertest"
)

const (
	shownSteps = `$$(".step").filter(s => s.checkVisibility())`
	openSteps  = `$$(".step[open]").length`
	focused    = `document.activeElement.parentElement`
	overflows  = `document.documentElement.scrollWidth > innerWidth`
)

// TestInBrowser reads reports as a person would. One browser serves all, since starting it takes longest.
func TestInBrowser(t *testing.T) {
	t.Parallel()
	b := browsertest.Start(t)
	var opened []string
	show := func(app *agenttest.App, args ...string) {
		url := "file://" + app.Path(strings.TrimSpace(app.Run(0, append([]string{"report"}, args...)...)))
		b.Open(url)
		opened = append(opened, url)
	}

	app := agenttest.NineTurns(t)
	app.Run(5, "run", "--debug")
	show(app, "last")
	findsTheCause(b)
	looksRight(b)
	worksByKeyboard(b)
	filters(b)

	app = agenttest.New(t, hostileReplies()...)
	app.Run(5, "run", "--debug")
	show(app, "last")
	b.Type("e")
	b.Want(`window.pwned`, "undefined")
	b.Want(`$$("img, iframe, script").length`, "1")
	b.Want(`$$(".step").filter(s => s.querySelector(".body").innerText.includes("</script><img src=x onerror=pwned=1>")).map(s => s.classList[1]).slice(0, 5)`,
		"reply,program,tool,result,request")

	show(killed(t), "last")
	b.Want(`$("h1").innerText`, "Unfinished on turn 3")
	b.Want(`$$(".step[open]").map(s => s.className)`, "step reply unfinished,step result unfinished")
	b.Screenshot("killed")

	app = agenttest.NineTurns(t)
	if err := os.Mkdir(app.Path("traces"), 0o700); err != nil {
		t.Fatal(err)
	}
	app.Run(5, "run", "--trace-dir", "traces")
	show(app, app.Only("traces/*.jsonl"))
	b.Want(`$("h1").innerText`, "Failed on turn 9")
	b.Screenshot("trace")

	if got, want := strings.Join(b.Requests, " "), strings.Join(opened, " "); got != want || len(b.Complaints) > 0 {
		t.Errorf("fetched %s\nwant only %s\ncomplaints: %q", got, want, b.Complaints)
	}
}

// findsTheCause checks that the first screen explains the failure, with no click.
func findsTheCause(b *browsertest.Browser) {
	b.Want(`$("h1").innerText`, "Failed on turn 9")
	b.Want(`$(".verdict .error code").innerText`, "type_error")
	b.Want(`$$(".verdict mark").map(m => m.innerText).join(", ")`, `(shop/total (:count line)), (* n 120), (agent.core/run (get input "task") {"max_turns" 9})`)
	b.Want(`$$(".verdict mark").every(m => m.getBoundingClientRect().bottom < innerHeight)`, "true")
	b.Want(`$$(".step.failed").every(s => s.open)`, "true")
	b.Want(`$$(".step.reply").some(s => s.open)`, "false")
}

func looksRight(b *browsertest.Browser) {
	const background = `getComputedStyle(document.body).backgroundColor`
	light := b.Eval(background)
	b.Screen(1100, 1130, "light")
	b.Screenshot("light")
	b.Screen(1100, 4000, "dark")
	b.Want(background+` == "`+light+`"`, "false")
	b.Await(`$("#theme").innerText == "Light theme"`)
	b.Screenshot("dark")
	b.Type("t")
	b.Want(background, light)
	b.Screen(375, 2200, "light")
	b.Screenshot("narrow")
	b.Type("e")
	b.Want(overflows, "false")
	b.Screen(1100, 2600, "light")
	b.Screenshot("expanded")
	b.Screen(1100, 900, "light")
}

func worksByKeyboard(b *browsertest.Browser) {
	b.Type("c")
	b.Want(openSteps, "0")
	b.Type("jjjk\n")
	b.Want(focused+`.id + " " + `+focused+`.open`, "step-2 true")
	b.Type("f")
	b.Want(focused+`.closest(".turn").querySelector("h3").firstChild.data + " " + `+focused+`.open`, "Turn 3 true")
	b.Type("c/PENS COST 360")
	b.Want(shownSteps+`.map(s => s.classList[1] + " " + s.open)`, "result false,request false")
	b.Want(`[...CSS.highlights.get("found")][0]`, "pens cost 360")
	b.Type("\x1b/finish reason stop")
	b.Want(shownSteps+`.map(s => s.classList[1] + " " + s.open)`, "reply true")
	b.Type("\x1b")
	b.Want(shownSteps+`.length == $$(".step").length && `+openSteps, "0")
}

func filters(b *browsertest.Browser) {
	b.Click(`$(".chip.tool")`)
	b.Want(shownSteps+`.map(s => s.classList[1])`, "tool,tool,tool,tool")
	b.Want(`$$(".turn").filter(s => s.checkVisibility()).length`, "3")
	// A link shows its step, whatever hid it.
	b.Click(`$(".verdict h2 a")`)
	b.Await(focused + `.matches(".result.failed[open]")`)
	b.Click(`$(".lanes a.reply rect")`)
	b.Await(focused + `.matches("#step-3[open]")`)
	b.Click(`$("#expand")`)
	b.Want(openSteps+` == $$(".step").length`, "true")
}
