package history

import (
	"bytes"
	"cmp"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/consistency"
)

// recorder pairs the invocations and completions of Jepsen's formats into operations.
type recorder struct {
	*draft
	json     bool
	null     int32     // the number of nil in values
	pending  []int32   // for each process, the index of its open operation, or none
	operands []operand // for each operation
	moment   int64
	tuples   tupleSigns
	spelt    []byte // reused
}

const none = -1

func readJepsen(d *draft) error {
	r := &recorder{draft: d, json: d.file.Format == JSON, null: int32(d.value(d.file.Format.nilText()))}
	read := r.readEntries
	if d.file.Format == Log {
		read = r.readLog
	}
	if err := read(); err != nil {
		return err
	}
	for _, index := range r.pending {
		if index != none {
			d.file.History.Ops[index].Return = r.moment
			d.file.Counts.Unfinished++
		}
	}
	d.file.History.Timed, d.file.Processes = true, withoutQuotes(r.processes.All())
	return r.assignOperands()
}

// bareName reduces :ok, "ok", ":ok" and "OK" to ok.
func bareName(raw []byte) []byte {
	if len(raw) >= 2 && raw[0] == '"' {
		raw = raw[1 : len(raw)-1]
	}
	if len(raw) > 0 && raw[0] == ':' {
		raw = raw[1:]
	}
	if len(raw) > 0 && raw[0] < 'a' && !input.IsDigit(raw[0]) {
		return bytes.ToLower(raw)
	}
	return raw
}

func isNemesis(process []byte) bool { return string(bareName(process)) == "nemesis" }

func typeNamed(name []byte) (outcome consistency.Outcome, invokes, known bool) {
	switch string(name) {
	case "invoke":
		return consistency.Crashed, true, true // until a completion says otherwise
	case "ok":
		return consistency.OK, false, true
	case "fail":
		return consistency.Failed, false, true
	case "info":
		return consistency.Crashed, false, true
	}
	return 0, false, false
}

// spell gives the one spelling of a field, which is valid until the next call. A missing field is nil.
func (r *recorder) spell(raw []byte, line int) ([]byte, error) {
	if isPlainInteger(raw) {
		return raw, nil
	}
	if raw == nil {
		r.spelt = append(r.spelt[:0], r.file.Format.nilText()...)
		return r.spelt, nil
	}
	s := scanner{text: raw, json: r.json}
	if r.spelt = s.value(r.spelt[:0], 0); s.err != nil {
		return nil, r.syntaxError(&s, line)
	}
	return r.spelt, nil
}

func (r *recorder) record(e *entry, line int) error {
	if isNemesis(e[processField]) {
		r.file.Counts.Nemesis++
		return nil
	}
	for f := range keyField {
		if e[f] == nil || string(e[f]) == r.file.Format.nilText() {
			return r.source.Errorf(line, "the entry has no %q; each needs process, type and f", fieldNames[f])
		}
	}
	outcome, invokes, known := typeNamed(bareName(e[typeField]))
	if !known {
		return r.source.Errorf(line, "%s is not a type of entry (invoke, ok, fail or info)", input.Quote(bareName(e[typeField])))
	}
	v, known := verbNamed(bareName(e[fField]))
	if !known {
		return r.unknownVerb(line, bareName(e[fField]))
	}
	name, err := r.spell(e[processField], line)
	if err != nil {
		return err
	}
	process := r.processes.Number(name)
	if int(process) == len(r.pending) {
		r.pending = append(input.Roomy(r.pending), none)
	}
	r.moment++
	if invokes {
		return r.invoke(e, process, v, line)
	}
	return r.complete(e, process, v, outcome, line)
}

// key numbers an entry's key among the values, or gives none.
func (r *recorder) key(e *entry, line int) (int32, error) {
	if e[keyField] == nil {
		return none, nil
	}
	spelt, err := r.spell(e[keyField], line)
	if key := r.values.Number(spelt); key != r.null {
		return key, err
	}
	return none, err
}

func (r *recorder) invoke(e *entry, process int32, v verb, line int) error {
	if open := r.pending[process]; open != none {
		return r.source.Errorf(line, "process %s invokes again before its %s on line %d has completed; a process does one thing at a time",
			input.Quote(r.processes.At(process)), longNames[r.file.History.Ops[open].Kind], r.file.Lines[open].Call)
	}
	key, keyErr := r.key(e, line)
	argument, err := r.operand(e[valueField], line)
	if err = cmp.Or(keyErr, err); err != nil {
		return err
	}
	r.pending[process] = int32(len(r.operands))
	if len(r.operands) == cap(r.operands) {
		r.operands = input.Resized(r.operands, r.room(len(r.operands)))
	}
	r.operands = append(r.operands, argument)
	r.tuples.note(v.kind, argument, r.null, line)
	return r.add(consistency.Op{Call: r.moment - 1, Process: process, Key: key, Outcome: consistency.Crashed}, v, line)
}

func (r *recorder) complete(e *entry, process int32, v verb, outcome consistency.Outcome, line int) error {
	index := r.pending[process]
	if index == none {
		return r.source.Errorf(line, "process %s completes an operation (%s) with no invocation", input.Quote(r.processes.At(process)), longNames[v.kind])
	}
	op, lines, argument := &r.file.History.Ops[index], &r.file.Lines[index], &r.operands[index]
	key, err := r.key(e, line)
	switch {
	case err != nil:
		return err
	case op.Kind != v.kind:
		return r.source.Errorf(line, "this completion says %s, but its invocation on line %d says %s", longNames[v.kind], lines.Call, longNames[op.Kind])
	case op.Key == none:
		op.Key = key
	case key != none && key != op.Key:
		keys := withoutQuotes([]string{r.values.At(key), r.values.At(op.Key)})
		return r.source.Errorf(line, "this completion has the key %s, but its invocation on line %d has %s",
			input.Quote(keys[0]), lines.Call, input.Quote(keys[1]))
	}
	r.pending[process], op.Return, op.Outcome, lines.Return = none, r.moment-1, outcome, int32(line)

	// A read's result is on its completion. Other operations keep their arguments, if they had any.
	hadNone := argument.size == 0 || *argument == operand{size: 1, parts: [3]int32{r.null}}
	if outcome != consistency.OK || op.Kind != consistency.Read && (!hadNone || e[valueField] == nil) {
		return nil
	}
	result, err := r.operand(e[valueField], line)
	if err != nil {
		return err
	}
	if argument.size > 1 && (result.size < 2 || result.parts[0] != argument.parts[0]) {
		r.tuples.strayResult = cmp.Or(r.tuples.strayResult, line)
	}
	*argument = result
	return r.checkSize(len(r.operands), line)
}
