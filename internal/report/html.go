package report

import (
	"bufio"
	_ "embed"
	"html/template"
	"slices"
	"sync"

	"example.com/dsx/internal/report/svg"
	"example.com/dsx/internal/report/text"
)

var (
	//go:embed assets/page.html
	pageSource string
	//go:embed assets/page.css
	pageStyle string

	pageTemplate = sync.OnceValue(func() *template.Template {
		return template.Must(template.New("page").Funcs(template.FuncMap{"printable": text.Printable}).Parse(pageSource))
	})
)

// htmlPage gathers a report for the template, which escapes all text in it.
type htmlPage struct {
	Rerun    string
	Sections []*htmlSection // the report, then its parts
	Styles   []template.CSS
	Scripts  []template.JS
	widgets  []string
	colors   []svg.Color // of the pictures
}

type htmlSection struct {
	ID, Title string
	Blocks    []htmlBlock
	Checks    []Check
	Next      []Suggestion
}

// htmlBlock has one of its fields set.
type htmlBlock struct {
	Heading, Note, Warning string
	Table                  *htmlTable
	Figure                 *htmlFigure
	Listing                *htmlListing
	Details                *htmlSection
}

type htmlFigure struct {
	Title, Caption, Notice string
	SVG                    template.HTML
	Widget                 Widget
}

func writeHTML(w *bufio.Writer, r *Report, _ Options) error {
	page := &htmlPage{Rerun: r.Rerun, Styles: []template.CSS{template.CSS(pageStyle)}}
	if err := r.layOut(page); err != nil {
		return err
	}
	if len(page.colors) > 0 {
		page.Styles = append(page.Styles, template.CSS(svg.DarkStyle(page.colors)))
	}
	return pageTemplate().Execute(w, page)
}

func (*htmlPage) isBrief() bool { return false }

func (p *htmlPage) title(part *Report) {
	p.Sections = append(p.Sections, &htmlSection{ID: part.Command, Title: part.Title})
}

func (p *htmlPage) section() *htmlSection { return p.Sections[len(p.Sections)-1] }

func (p *htmlPage) add(block htmlBlock) { p.section().Blocks = append(p.section().Blocks, block) }

func (p *htmlPage) heading(heading string) { p.add(htmlBlock{Heading: heading}) }

func (p *htmlPage) paragraph(note string, warning bool) {
	if warning {
		p.add(htmlBlock{Warning: note})
	} else {
		p.add(htmlBlock{Note: note})
	}
}

func (p *htmlPage) figure(figure *Figure, _ string) error {
	image, err := figure.Picture.Draw()
	if err != nil {
		return err
	}
	p.colors = append(append(p.colors, svg.Ink), image.Colors()...) // text is in Ink unless it says otherwise
	drawn := &htmlFigure{
		Title: figure.Title, Caption: figure.Caption, Notice: image.Notice,
		SVG: template.HTML(image.Inline(figure.Title)), // package svg has escaped its text
	}
	if picture, ok := figure.Picture.(InteractivePicture); ok {
		drawn.Widget = picture.Widget()
		if !slices.Contains(p.widgets, drawn.Widget.Name) {
			p.widgets = append(p.widgets, drawn.Widget.Name)
			p.Styles = append(p.Styles, template.CSS(drawn.Widget.Style))
			p.Scripts = append(p.Scripts, template.JS(drawn.Widget.Script))
		}
	}
	p.add(htmlBlock{Figure: drawn})
	return nil
}

func (p *htmlPage) checks(checks []Check) { p.section().Checks = checks }
