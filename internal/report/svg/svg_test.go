package svg_test

import (
	"encoding/xml"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/dsx/internal/report/svg"
	"example.com/dsx/internal/report/text"
	"example.com/dsx/internal/testkit"
)

func TestAnyBytesStayTextInAWellFormedFile(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		s := `</svg>"&` + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "runes")
		var canvas svg.Canvas
		canvas.Text(svg.Point{X: math.NaN(), Y: math.Inf(1)}, svg.BodyText, s, svg.Set("data-name", s))
		file := canvas.Image(100).File(s, s)

		var parsed struct {
			Text struct {
				X       string `xml:"x,attr"`
				Name    string `xml:"data-name,attr"`
				Content string `xml:",chardata"`
			} `xml:"g>text"`
		}
		if err := xml.NewDecoder(strings.NewReader(file)).Decode(&parsed); err != nil {
			t.Fatal(err)
		}
		if want := text.Printable(s); parsed.Text.Content != want || parsed.Text.Name != want || parsed.Text.X != "0" {
			t.Fatalf("read back %+v, want %q", parsed.Text, want)
		}
	})
}

func TestWidthsLeaveRoomForDejaVuSans(t *testing.T) {
	// Per 1,000, Helvetica has H 722 and i 222, and DejaVu Sans 752 and 278.
	if got := svg.TextWidth("Hi", 1000); got < 752+278 || got > 1102 {
		t.Fatalf("got %v, want from 1,030 to 1,102", got)
	}
}

func TestTintRunsFromWhiteToTheColour(t *testing.T) {
	if svg.Blue.Tint(0) != svg.White || svg.Blue.Tint(100) != svg.Blue {
		t.Fatalf("got %v and %v", svg.Blue.Tint(0), svg.Blue.Tint(100))
	}
}
