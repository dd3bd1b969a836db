package browsertest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/dsx/cmd"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/report/diagram"
	"example.com/dsx/internal/testkit"
)

// enter gives an input a value, as typing or dragging would.
func (p page) enter(selector, value string) {
	p.t.Helper()
	if len(each[bool](p, selector, fmt.Sprintf(`(e.focus(), e.value = %q, e.dispatchEvent(new Event("input")))`, value))) == 0 {
		p.t.Fatalf("nothing matches %s", selector)
	}
}

func (p page) text(selector string) string {
	p.t.Helper()
	return strings.Join(each[string](p, selector, "e.textContent"), "|")
}

// resize gives the screen a width, and a laptop's height, until the test ends.
func (p page) resize(width int64) {
	p.do(chromedp.EmulateViewport(width, 800))
	p.t.Cleanup(func() { p.do(chromedp.EmulateReset()) })
}

// nextFrame waits until the browser has told the page of any new size or scroll position.
func (p page) nextFrame() {
	eval[bool](p, "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))")
}

func (p page) save(name, content string) string {
	path := filepath.Join(p.t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		p.t.Fatal(err)
	}
	return path
}

// openFailure opens the report of a command that finds a failure.
func (p page) openFailure(args ...string) {
	p.t.Helper()
	var out, errs bytes.Buffer
	if status := cmd.Execute(p.t.Context(), append(args, "--format", "html"), cmd.Streams{Out: &out, Err: &errs}); status != 1 {
		p.t.Fatalf("dsx %v: status %d: %s", args, status, &errs)
	}
	p.open(out.Bytes())
}

// inView is an expression of e: it lies within the width of its picture's box, and unless it is a name, right of the names.
const inView = `{
	const box = e.closest(".scroll").getBoundingClientRect(), r = e.getBoundingClientRect();
	const left = e.closest(".names") ? box.left : e.ownerSVGElement.querySelector(".names").getBoundingClientRect().right;
	return left <= r.left && r.right <= box.right;
}`

func (p page) wantInView(selector string) {
	p.t.Helper()
	p.nextFrame()
	if seen := each[bool](p, selector, inView); len(seen) == 0 || slices.Contains(seen, false) {
		p.t.Errorf("%s in view: %v", selector, seen)
	}
}

func printsOverview(p page) {
	displayed := func(selector string) []bool { return each[bool](p, selector, "e.checkVisibility()") }
	const added, overview = ".overlay, .stepper, .stepping", election + ".overview"
	if !slices.Contains(displayed(added), true) || displayed(overview)[0] {
		p.t.Error("on screen, the selected event's page does not replace the overview")
	}
	override(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	defer override(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "screen"})
	if slices.Contains(each[bool](p, ".overlay, .stepper", `getComputedStyle(e).display !== "none"`), true) ||
		slices.Contains(displayed(".stepping"), true) || !displayed(overview)[0] {
		p.t.Error("print does not show the overview alone")
	}
}

func (p page) wantViewersToFit() {
	p.t.Helper()
	for _, problem := range each[string](p, ".viewer", `{
		const hidden = [...e.children].some((part) => part.scrollHeight > part.clientHeight + 1);
		return e.offsetHeight > innerHeight || hidden ? e.parentElement.querySelector("figcaption").textContent : "";
	}`) {
		if problem != "" {
			p.t.Errorf("%q does not fit", problem)
		}
	}
}

func fitsNineNodes(p page) {
	p.resize(1280)
	p.open(dsx(p.t, "raft", "--scenario", "split-3-3-3", "--format", "html"))
	for event := 0; event <= each[int](p, slider, "Number(e.max)")[0]; event += 97 {
		p.enter(slider, fmt.Sprint(event))
		p.wantViewersToFit()
	}
}

func fitsLaptop(p page) {
	p.resize(1280)
	p.enter(slider, "9")
	p.wantViewersToFit()
	// With the fonts that the browser has, which may be wider than those that dsx measures.
	for _, label := range each[string](p, ".stepping .role text", `{
		const r = e.getBoundingClientRect(), marks = [...e.ownerSVGElement.querySelectorAll(".event > circle:not(.overlay)")];
		const touches = (m) => m.left < r.right && r.left < m.right && m.top < r.bottom && r.top < m.bottom;
		return marks.some((mark) => touches(mark.getBoundingClientRect())) ? e.textContent : "";
	}`) {
		if label != "" {
			p.t.Errorf("the label %q overlaps an event", label)
		}
	}
}

func keepsNamesInView(p page) {
	p.resize(390)
	p.enter(election+slider, "1000")
	p.wantInView(election + ".stepping .cursor")
	p.wantInView(election + ".stepping .names text")
	if each[float64](p, election+".scroll", "e.scrollLeft")[0] == 0 {
		p.t.Error("the picture did not have to scroll")
	}
	if cue := each[string](p, election+"> figcaption", `getComputedStyle(e, "::after").content`)[0]; !strings.Contains(cue, "Scroll") {
		p.t.Errorf("the cue is %q", cue)
	}
}

func showsThatThereIsMore(p page) {
	p.resize(390)
	log := "a {\"a\":1}\nshort\na {\"a\":2}\n" + strings.Repeat("long ", 200) + "\n"
	p.open(dsx(p.t, "lamport", p.save("two.log", log), "--regex", `(?<host>\S*) (?<clock>{.*})\n(?<event>.*)`, "--format", "html"))
	want := func(when string, clipped, button bool) {
		p.t.Helper()
		gotClipped, gotButton := each[bool](p, ".sentence", "e.scrollHeight > e.clientHeight + 1")[0], each[bool](p, ".unclip", "e.checkVisibility()")[0]
		if gotClipped != clipped || gotButton != button {
			p.t.Errorf("%s: the text is clipped: %v; the button shows: %v", when, gotClipped, gotButton)
		}
	}
	p.enter(slider, "2")
	want("at a long text", true, true)
	p.click(".unclip")
	want("after a click", false, true)
	p.enter(slider, "1")
	want("at a short text", false, false)
	if shadow := each[string](p, ".states", "getComputedStyle(e).backgroundImage")[0]; !strings.Contains(shadow, "gradient") {
		p.t.Errorf("the table of states has no shadow at its edges, but %q", shadow)
	}
}

func showsFailingOperation(p page) {
	var history strings.Builder
	for _, op := range []string{"0 write 1", "1 write 2", "0 write 3", "1 write 4", "2 read 1"} {
		words := strings.Fields(op)
		for _, kind := range []string{"invoke", "ok"} {
			fmt.Fprintf(&history, "{:process %s, :type :%s, :f :%s, :value %s}\n", words[0], kind, words[1], words[2])
		}
	}
	p.resize(390)
	p.openFailure("check", p.save("stale.edn", history.String()))
	p.wantInView(`[data-marked="true"] text`)
	p.wantInView(".names text")
	if each[float64](p, `[data-widget="timeline"] .scroll`, "e.scrollLeft")[0] == 0 {
		p.t.Error("the picture did not have to scroll")
	}
}

// holdsWholeLog reads a log of requests and replies, with two long texts far from its start.
func holdsWholeLog(p page) {
	events := 2000
	if testkit.Full() {
		events = diagram.MaxEvents
	}
	long := "Received Put reply" + strings.Repeat(", and more", 100)
	var log strings.Builder
	for i := 1; i <= events/2; i++ {
		reply := "ordinary"
		if i == 700 || i == events/2 {
			reply = long
		}
		fmt.Fprintf(&log, "server {\"server\":%d, \"client\":%d}\nanswer %[1]d\nclient {\"server\":%[1]d, \"client\":%[1]d}\n%[3]s\n", i, i-1, reply)
	}
	document := dsx(p.t, "lamport", p.save("long.log", log.String()), "--regex", `(?<host>\S*) (?<clock>{.*})\n(?<event>.*)`, "--format", "html")
	if !bytes.Contains(document, []byte(long)) {
		p.t.Error("the text is not in the file")
	}
	p.open(document)
	want := func(selector, text string) {
		p.t.Helper()
		if got := p.text(selector); !strings.HasPrefix(got, text) {
			p.t.Errorf("%s says %q, want %q", selector, got, text)
		}
	}

	p.click(`.overview .event[data-step="3"] .target`)
	want(".sentence", "client:2 — ordinary")
	p.enter(`[type="search"]`, "received put")
	want(".position", "Match 1 of 2 · Event 1,400 of "+report.Count(events)+" · Lamport time L: 1,400 · message from server:700")
	want(".sentence", "client:700 — "+long)
	want(`.stepping [data-relation="selected"] title`, "client:700 ")
	want(".states .acting td", "1,400|[700 700]")
	want(".events td.long", long+"|"+long)
	p.do(chromedp.KeyEvent(kb.Enter))
	want(".position", "Match 2 of 2 · Event "+report.Count(events))
	p.click(".events tr:first-child .from button")
	want(".sentence", "server:700 — answer 700")

	p.enter(`[type="search"]`, "no such text")
	want(".events summary", "The search found 0 events")
	p.enter(`[type="search"]`, "")
	want(".events .acting th", "server:700")
	p.click(".following")
	want(".range", "1,401 to 1,425 of")
	if elements := len(each[int](p, "[data-widget] *", "0")); elements > 3000 {
		p.t.Errorf("the diagram has %d elements", elements)
	}

	const lastRow = ".rest > :last-child tbody tr:last-child"
	if each[bool](p, lastRow, "e.checkVisibility()")[0] {
		p.t.Error("the end of the table is not folded")
	}
	p.click(".rest > summary")
	want(lastRow+" td", fmt.Sprintf("client:%d|%s|%s", events/2, long, report.Count(events)))
	if !each[bool](p, lastRow, "e.checkVisibility()")[0] {
		p.t.Error("the end of the table stays folded")
	}

	override(p, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	p.open(document)
	override(p, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{})
	if drawn := each[bool](p, ".event", "e.checkVisibility()"); len(drawn) != diagram.MaxColumns || !drawn[0] || p.text(".stepper") != "" {
		p.t.Errorf("without scripts, the events drawn are %v", drawn)
	}
}

func stepsThroughPartialPartition(p page) {
	p.openFailure("raft", "--scenario", "partial-partition")
	table := func() [][]string {
		return each[[]string](p, ".states tbody tr", "[...e.cells].map((cell) => cell.textContent)")
	}
	const node, role, unreachable, term, votedFor = 0, 1, 2, 3, 4

	total := report.Count(each[int](p, slider, "Number(e.max)")[0])
	for _, selector := range []string{".position", `[data-widget="spacetime"] > .aside`} {
		if got := p.text(selector); !strings.Contains(got, " of "+total+" events") {
			p.t.Errorf("the run has %s events, but %s says %q", total, selector, got)
		}
	}
	p.enter(`[type="search"]`, "wins term")
	if got := p.text(".position"); !strings.Contains(got, "Step 2, event ") {
		p.t.Errorf("the first election is at %q", got)
	}
	labels := each[string](p, ".stepping .role:not(.later) text", `{
		const cursor = e.ownerSVGElement.querySelector(".cursor").getBoundingClientRect();
		return e.getBoundingClientRect().left < cursor.right && e.textContent.endsWith("term 1") ? e.textContent : "";
	}`)
	if labels = slices.DeleteFunc(labels, func(s string) bool { return s == "" }); len(labels) < 5 || !slices.Contains(labels, "leader, term 1") {
		p.t.Errorf("when A wins term 1, the labels of that term up to the cursor are %q", labels)
	}
	for range 5 {
		words, votes := strings.Fields(p.text(".sentence")), 0
		winner, won := words[0], strings.TrimSuffix(words[slices.Index(words, "term")+1], ".")
		for _, row := range table() {
			if row[term] == won && row[votedFor] == winner {
				votes++
			}
			if row[node] == winner && row[role] != "leader" {
				p.t.Errorf("%v, but the table has %v", words, row)
			}
		}
		if votes < 3 {
			p.t.Errorf("%v, but the table has %v", words, table())
		}
		p.do(chromedp.KeyEvent(kb.Enter))
	}

	p.enter(slider, "100000")
	var cut []string
	for _, row := range table() {
		cut = append(cut, row[node]+": "+row[unreachable])
	}
	if want := []string{"A: D E", "B: E", "C: D", "D: A C E", "E: A B D"}; !slices.Equal(cut, want) || !strings.Contains(p.text(".stepping text"), "cut links: D–A") {
		p.t.Errorf("at the end the cut links are %q, want %q, and in the picture too", cut, want)
	}
	if got := p.text(".position") + p.text(".stepper .warning"); !strings.Contains(got, "Step 5") || !strings.Contains(got, "time (ms): 29,") || strings.Contains(got, "holds") {
		p.t.Errorf("the run ends at %q", got)
	}
}

// statesAgreeWithReplays stops a run at several times, and compares how it ends with what the longer run shows for that time.
func statesAgreeWithReplays(p page) {
	scenario := func(ms int) string {
		return p.save("run.txt", fmt.Sprintf("dsx scenario 1\nprotocol: raft\nnodes: 5\ntimeout A\ndeliver all\ncut D <-> A C E\ncut E <-> A B\nsubmit A put x 1\nwait %dms\n", ms))
	}
	p.open(dsx(p.t, "raft", "--scenario", scenario(20_000), "--format", "html"))
	times := eval[[]float64](p, `JSON.parse(document.querySelector(".widget-data").textContent).events.time.map((t) => Number(t.replaceAll(",", "")))`)
	for ms := 150; ms < 20_000; ms *= 2 {
		p.enter(slider, fmt.Sprint(slices.IndexFunc(times, func(time float64) bool { return time > float64(ms) })))
		var want []string
		for _, row := range tableOf[map[string]any](p.t, "nodes", "raft", "--scenario", scenario(ms)) {
			log := strings.Fields(fmt.Sprint(row["log"]))
			want = append(want, fmt.Sprintln(row["node"], row["role"], row["term"], row["voted_for"], log[len(log)-1]))
		}
		got := each[string](p, ".states tbody tr", `{
			const last = e.querySelector(".box:last-child"), entry = last.matches(".solid") ? "[" + last.textContent + "]" : "(" + last.textContent + ")";
			return [0, 1, 3, 4].map((i) => e.cells[i].textContent).join(" ") + " " + entry + "\n";
		}`)
		if !slices.Equal(got, want) {
			p.t.Errorf("at %d ms the table has %q, want %q", ms, got, want)
		}
	}
}
