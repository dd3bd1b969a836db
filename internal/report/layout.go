package report

// page is a format that people read. It gets a report's pieces in order, and
// escapes the text in them, except that table cells are already printable.
type page interface {
	// isBrief reports whether tables come in their short form.
	isBrief() bool
	title(part *Report)
	heading(heading string)
	paragraph(note string, warning bool)
	table(view readableTable)
	figure(figure *Figure, fileName string) error
	listing(listing *Listing)
	details(details *Details, layOut func([]Block) error) error
	checks(checks []Check)
	// end follows the checks of the report, and of each part.
	end(part *Report)
}

// layOut passes the report and its parts to p.
func (r *Report) layOut(p page) error {
	for prefix, part := range r.withParts() {
		p.title(part)
		if err := part.layOutBlocks(p, prefix, part.Blocks); err != nil {
			return err
		}
		if len(part.Checks) > 0 {
			p.checks(part.Checks)
		}
		p.end(part)
	}
	return nil
}

func (r *Report) layOutBlocks(p page, prefix string, blocks []Block) error {
	for block := range withClosing(blocks) {
		if err := r.layOutBlock(p, prefix, block); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) layOutBlock(p page, prefix string, block Block) error {
	switch block := block.(type) {
	case Heading:
		p.heading(string(block))
	case Note:
		p.paragraph(string(block), false)
	case Reading:
		p.paragraph(string(block), false)
	case Warning:
		p.paragraph(string(block), true)
	case *Listing:
		p.listing(block)
	case *Details:
		return p.details(block, func(blocks []Block) error { return r.layOutBlocks(p, prefix, blocks) })
	case *Figure:
		return p.figure(block, block.fileName(r))
	case *Table:
		if !block.For.includes(People) {
			return nil
		}
		view, err := block.readable(prefix, p.isBrief())
		if err != nil {
			return err
		}
		p.table(view)
	}
	return nil
}
