package report

import "slices"

// Details are blocks that the terminal shows only under --details. The other formats hold them like any others.
type Details struct {
	// Title is for an account that repeats, for people, what the report's tables hold. HTML folds
	// it under the title, and the formats for programs leave it out.
	Title  string
	Blocks []Block
}

func (*Details) block() {}

// AddDetails appends blocks that go beyond the answer.
func (r *Report) AddDetails(blocks ...Block) { r.Add(&Details{Blocks: blocks}) }

// InDetails makes details of all that add appends to the report.
func (r *Report) InDetails(add func()) {
	answer := r.Blocks
	r.Blocks = nil
	add()
	details := r.Blocks
	r.Blocks = answer
	r.AddDetails(details...)
}

// details still shows the warnings and readings among blocks that it leaves out.
func (t *terminal) details(d *Details, layOut func([]Block) error) error {
	if t.showsDetails {
		return layOut(d.withHeading())
	}
	if t.leavesOut = t.leavesOut || len(d.Blocks) > 0; d.Title != "" {
		return nil
	}
	return layOut(slices.DeleteFunc(slices.Clone(d.Blocks), func(block Block) bool {
		_, nested := block.(*Details)
		return !nested && !isNotice(block)
	}))
}

func (*markdown) details(d *Details, layOut func([]Block) error) error {
	return layOut(d.withHeading())
}

func (d *Details) withHeading() []Block {
	if d.Title == "" {
		return d.Blocks
	}
	return append([]Block{Heading(d.Title)}, d.Blocks...)
}

// details lays titled blocks out as a section of their own, and then folds that into the one before.
func (p *htmlPage) details(d *Details, layOut func([]Block) error) error {
	if d.Title == "" {
		return layOut(d.Blocks)
	}
	folded := &htmlSection{Title: d.Title}
	p.Sections = append(p.Sections, folded)
	err := layOut(d.Blocks)
	p.Sections = p.Sections[:len(p.Sections)-1]
	p.add(htmlBlock{Details: folded})
	return err
}
