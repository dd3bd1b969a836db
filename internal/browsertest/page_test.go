package browsertest

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"example.com/dsx/internal/report"
	"example.com/dsx/internal/testkit"
)

func override[P any](p page, command cdp.Command[P, cdp.Empty], parameters P) {
	p.t.Helper()
	if _, err := chromedp.Call(p.tab.ctx, command, parameters); err != nil {
		p.t.Fatal(err)
	}
}

// faintTexts lists the texts of the page whose contrast, as WCAG defines it, is under 4.5. In a
// picture a text's background is the last opaque shape under its middle.
const faintTexts = `{
	const luminance = (color) => color.match(/[\d.]+/g).slice(0, 3).map((c) => c / 255)
		.map((c) => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0);
	const paper = getComputedStyle(document.body).backgroundColor, faint = [];
	const check = (e, color, background) => {
		const [low, high] = [color, background].map(luminance).sort((a, b) => a - b);
		if ((high + 0.05) / (low + 0.05) < 4.5) faint.push(e.textContent + ": " + color + " on " + background);
	};
	document.querySelectorAll("p, th, a, .checks b").forEach((e) => check(e, getComputedStyle(e).color, paper));
	for (const picture of document.querySelectorAll("svg")) {
		const shapes = [];
		for (const e of picture.querySelectorAll("rect, circle, text")) {
			const style = getComputedStyle(e), box = e.getBoundingClientRect(), x = box.x + box.width / 2, y = box.y + box.height / 2;
			if (e.tagName === "text") {
				check(e, style.fill, shapes.findLast((s) => s.box.left < x && x < s.box.right && s.box.top < y && y < s.box.bottom)?.fill ?? paper);
			} else if (style.fill.startsWith("rgb(") && style.opacity === "1" && style.fillOpacity === "1") {
				shapes.push({box, fill: style.fill});
			}
		}
	}
	faint
}`

func TestThePageSuitsEachScreenAndPaper(t *testing.T) {
	testkit.Slow(t)
	p := page{t, newTab(t)}
	p.open(dsx(t, "all", "--labs", "--format", "html"))
	paper := func() string { return eval[string](p, "getComputedStyle(document.body).backgroundColor") }
	onLight := paper()

	override(p, emulation.SetAutoDarkModeOverride, emulation.SetAutoDarkModeOverrideParams{Enabled: new(true)})
	if paper() == onLight {
		t.Error("the page has no dark theme")
	}
	for _, text := range eval[[]string](p, faintTexts) {
		t.Error("in the dark theme, too faint:", text)
	}
	eval[bool](p, `document.querySelector("svg text").style.fill = "#000", true`)
	if len(eval[[]string](p, faintTexts)) == 0 {
		t.Error("black text on the dark page would not be noticed")
	}

	override(p, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: 390, Height: 800, DeviceScaleFactor: 1})
	if width := eval[int](p, "document.documentElement.scrollWidth"); width > 390 {
		t.Errorf("on a phone the page is %d pixels wide", width)
	}
	cues := each[string](p, ".picture:not([data-widget]) > figcaption", `getComputedStyle(e, "::after").content`)
	if len(cues) == 0 || slices.ContainsFunc(cues, func(cue string) bool { return !strings.Contains(cue, "Scroll") }) {
		t.Errorf("on a phone the pictures have the cues %q", cues)
	}

	eval[bool](p, `document.querySelector("#quorum .checks").scrollIntoView({block: "center"}), true`)
	if top := each[float64](p, "#quorum .back", "e.getBoundingClientRect().top")[0]; top < 0 || top > 800 {
		t.Errorf("at the end of a part, the link to the contents is out of view, at %v", top)
	}
	p.click("#quorum .back")
	if top := each[float64](p, "nav", "e.getBoundingClientRect().top")[0]; top < -1 || top > 100 {
		t.Errorf("after a click on the link, the contents are at %v", top)
	}

	override(p, emulation.SetAutoDarkModeOverride, emulation.SetAutoDarkModeOverrideParams{})
	for media, wantLight := range map[string]bool{"screen": false, "print": true} {
		override(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
		if (paper() == onLight) != wantLight {
			t.Errorf("for a reader who prefers dark, the page on %s is %s", media, paper())
		}
	}
	printsFoldedDetails(p)
	keepsQuestionsWholeInPrint(p)
	p.wantNoComplaints()
}

func keepsQuestionsWholeInPrint(p page) {
	p.open(dsx(p.t, "practice", "--format", "html"))
	override(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	breaks := each[string](p, ".subsection", "getComputedStyle(e).breakInside")
	if len(breaks) == 0 || slices.Contains(breaks, "auto") {
		p.t.Errorf("a question may break across pages: %q", breaks)
	}
}

func printsFoldedDetails(p page) {
	class := report.New("grade", "A class")
	class.Add(&report.Details{Title: "A submission", Blocks: []report.Block{report.Note("its failure")}})
	p.openReport(class)
	isShown := func() bool { return each[bool](p, "details p", "e.checkVisibility()")[0] }
	override(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "screen"})
	onScreen := isShown()
	override(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	if onScreen || !isShown() {
		p.t.Errorf("details are shown on screen: %v; in print: %v", onScreen, isShown())
	}
}
