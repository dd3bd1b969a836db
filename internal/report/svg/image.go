package svg

import (
	"strings"
)

// Image is a finished picture, Width pixels wide.
type Image struct {
	Height float64
	Body   string // SVG elements, with all text escaped
	Notice string // says what the picture leaves out, if anything
}

// Inline returns the image as an <svg> element, for HTML or a file.
func (i Image) Inline(label string) string {
	var c Canvas
	c.open("svg", []Attr{
		Set("xmlns", "http://www.w3.org/2000/svg"), Set("viewBox", "0 0 "+Number(Width)+" "+Number(i.Height)),
		Num("width", Width), Num("height", i.Height),
		Set("role", "group"), Set("aria-label", label), Set("font-family", fontFamily), Fill(Ink),
	})
	return c.body.String() + ">\n" + i.Body + "</svg>"
}

// File returns the image as a file of its own: on white, between its title and its caption.
func (i Image) File(title, caption string) string {
	const margin, leading = 16.0, 1.35
	var page Canvas
	y := margin / 2
	for _, line := range Wrap(title, titleText, (Width-2*margin)/1.1) {
		y += titleText * leading
		page.Text(Point{X: margin, Y: y}, titleText, line, Bold)
	}
	y += margin
	page.Group(func() { page.body.WriteString(i.Body) }, Set("transform", "translate(0 "+Number(y)+")"))
	y += i.Height
	if caption = strings.TrimSpace(caption + " " + i.Notice); caption != "" {
		for _, line := range Wrap(caption, SmallText, Width-2*margin) {
			y += SmallText * leading
			page.Text(Point{X: margin, Y: y}, SmallText, line, Fill(Muted))
		}
	}
	y += margin

	var background Canvas
	background.Rect(Point{}, Width, y, Fill(White))
	return Image{Height: y, Body: background.body.String() + page.body.String()}.Inline(title) + "\n"
}
