package svg

import (
	"fmt"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"example.com/dsx/internal/report/text"
)

// Every picture is Width pixels wide. With no text below SmallText it is
// legible when it fills a slide.
const (
	Width     = 960.0
	SmallText = 14.0
	BodyText  = 16.0
	titleText = 22.0
)

// fontFamily lists fonts with the same widths, which are those of sans.
const fontFamily = "Liberation Sans, Arial, Helvetica, sans-serif"

// Color is 0xRRGGBB. It is also a color.Color.
type Color uint32

// The palette of Okabe and Ito, whose hues colour-blind readers can tell apart,
// and some neutrals. Still, give each colour a shape, a dash or a label as well.
const (
	Blue       Color = 0x0072b2
	Orange     Color = 0xe69f00
	Green      Color = 0x009e73
	Vermillion Color = 0xd55e00
	Purple     Color = 0xcc79a7
	SkyBlue    Color = 0x56b4e9
	Yellow     Color = 0xf0e442

	Ink   Color = 0x1b1f24
	Muted Color = 0x565e68
	Rule  Color = 0xd5dae0
	White Color = 0xffffff
)

var seriesColors = [...]Color{Blue, Orange, Green, Vermillion, Purple, SkyBlue, Ink}

// SeriesColor is the colour of the ith series. They repeat after seven.
func SeriesColor(i int) Color { return seriesColors[i%len(seriesColors)] }

func (c Color) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

// RGBA implements color.Color.
func (c Color) RGBA() (r, g, b, a uint32) {
	channel := func(shift int) uint32 { return uint32(c>>shift&0xff) * 0x101 }
	return channel(16), channel(8), channel(0), 0xffff
}

// Tint returns c thinned with white to percent of its strength, as a background for text.
func (c Color) Tint(percent int) Color {
	var tinted Color
	for shift := 0; shift < 24; shift += 8 {
		tinted |= (0xff - (0xff-c>>shift&0xff)*Color(percent)/100) << shift
	}
	return tinted
}

var sans = sync.OnceValue(func() *sfnt.Font {
	parsed, err := sfnt.Parse(liberationsansregular.TTF)
	if err != nil {
		panic(err) // the font is compiled in
	}
	return parsed
})

// TextWidth is how many pixels to leave for s at a font size, in regular weight. Bold takes a tenth more.
// It allows for a machine that has none of fontFamily: the usual fallback, DejaVu Sans, is about a sixth wider.
func TextWidth(s string, size float64) float64 {
	em := fixed.Int26_6(sans().UnitsPerEm())
	var buffer sfnt.Buffer
	var units int64
	for _, r := range s {
		advance := em + em/4 // enough for whatever a fallback font draws, even an emoji
		if glyph, err := sans().GlyphIndex(&buffer, r); err == nil && glyph != 0 {
			if known, err := sans().GlyphAdvance(&buffer, glyph, em, font.HintingNone); err == nil {
				advance = known + known/6
			}
		}
		units += int64(advance)
	}
	return size * float64(units) / float64(em)
}

// Fit returns s made printable, and cut to take at most room pixels at a font size.
func Fit(s string, size, room float64) string {
	return text.Fit(s, room, func(s string) float64 { return TextWidth(s, size) })
}

// Wrap breaks s into lines of at most room pixels at a font size.
func Wrap(s string, size, room float64) []string {
	lines := text.Wrap(text.Printable(s), room, func(s string) float64 { return TextWidth(s, size) })
	for i, line := range lines {
		lines[i] = Fit(line, size, room)
	}
	return lines
}
