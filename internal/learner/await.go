package learner

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"
)

const (
	// grace is how long dsx waits for what a program has written or is about to.
	grace = 300 * time.Millisecond
	// startGrace is longer, since a program that has never answered is not tried again.
	startGrace = time.Second
	// floodBytes is the output, in place of one reply, from which it is called a flood.
	floodBytes = 64 << 10
	// firstReplyTimeouts allows for what a runtime loads only when it is first used.
	firstReplyTimeouts = 2
	tick               = 10 * time.Millisecond
)

// await takes the next reply, and counts it as answered if the program can go on.
func (p *Process) await(ctx context.Context, op string) (json.RawMessage, error) {
	c := p.child
	wait := replyTimer{Config: p.Config, child: c}
	logged, blanks := c.log.total.Load(), 0
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for !p.outOfTime() {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ticker.C:
			if wait.tick(); wait.spent >= wait.limit() {
				return nil, c.explainTimeout(op, wait, c.log.total.Load()-logged)
			}
		case l, open := <-c.lines:
			switch {
			case !open:
				return nil, c.ended(op)
			case l.endless:
				return nil, overlong(op)
			case blanks > floodBytes:
				return nil, flood(op, "")
			case len(l.text) == 0:
				blanks++
				continue
			}
			return c.accept(l.text, op)
		}
	}
	return nil, ErrOutOfTime
}

func (c *child) accept(text []byte, op string) (json.RawMessage, error) {
	result, failure := parseReply(text, c.answered+1, op)
	switch {
	case result != nil:
		c.answered++
		return result, nil
	case failure == nil:
		failure = c.stray(text, op)
	case failure.Kind != BadOutput:
		c.answered++
	}
	return nil, failure
}

// replyTimer is the wait for one reply. For a program's first, the clock starts only when
// it has read the request, so a compiler may be slow and yet a hang is soon noticed.
type replyTimer struct {
	Config
	child *child
	read  bool
	// spent is counted in ticks and not read from a clock, so that
	// time in which dsx itself was stopped or starved does not count towards the timeout.
	spent time.Duration
}

// starting reports whether the program is not yet known to have read its first request.
func (w *replyTimer) starting() bool { return w.child.answered == 0 && !w.read }

func (w *replyTimer) tick() {
	w.spent += tick
	if w.starting() && w.child.hasRead() {
		w.read, w.spent = true, 0
	}
}

func (w *replyTimer) limit() time.Duration {
	switch {
	case w.child.answered > 0:
		return w.Timeout
	case w.starting():
		return w.StartTimeout
	}
	return firstReplyTimeouts * w.Timeout
}

// flag is the command-line flag that sets the limit.
func (w *replyTimer) flag() string {
	if w.starting() {
		return "--start-timeout"
	}
	return "--reply-timeout"
}

// explainTimeout explains why no reply came, while the program wrote logged bytes to standard error.
func (c *child) explainTimeout(op string, wait replyTimer, logged int64) *Error {
	select {
	case <-c.exited:
		return c.ended(op)
	default:
	}
	failure := &Error{Kind: TimedOut, Op: op}
	waiting, _ := unread(c.stdin.r)
	switch starting := c.answered == 0; {
	case logged >= floodBytes:
		failure.Message = fmt.Sprintf("the program flooded standard error, and did not answer %s within %v", op, wait.limit())
		failure.Hint = "Look for a loop that logs and never ends, or log less."
		failure.general = starting && waiting
	case starting && waiting:
		failure.Message = fmt.Sprintf("the program did not read its standard input within %v of starting", wait.limit())
		failure.Hint = "It must read one request a line. If it is only slow to start, build it first or raise --start-timeout."
		failure.general = true
	case c.repliesAtEndOfInput():
		failure.Message = fmt.Sprintf("the reply to %s was not flushed: it came only when dsx closed the program's input", op)
		failure.Hint = "Read one line at a time, end each reply with a newline, and flush standard output: " +
			"print(..., flush=True) in Python, Flush on a bufio.Writer in Go. If it is only slow, raise --reply-timeout."
		failure.general = starting
	default:
		failure.Message = fmt.Sprintf("the program hung: no reply to %s within %v", op, wait.limit())
		failure.Hint = "Look for a loop that never ends, or a path that sends no reply. If it is only slow, raise " + wait.flag() + "."
	}
	return failure
}

// repliesAtEndOfInput distinguishes a hang from a reply that sits in a buffer, which a program empties as it ends.
func (c *child) repliesAtEndOfInput() bool {
	c.stdin.w.Close()
	select {
	case _, open := <-c.lines:
		return open
	case <-time.After(c.watch()):
		return false
	}
}

// ended explains why standard output has ended.
func (c *child) ended(op string) *Error {
	failure := &Error{Kind: Crashed, Op: op}
	select {
	case <-c.exited:
	case <-time.After(time.Second):
		failure.Message = "the program closed its standard output before it answered " + op
		return failure
	}
	if waiting, _ := unread(c.stdin.r); waiting && c.answered == 0 {
		failure.Message = fmt.Sprintf("the program ended (%v) before it read any request", c.state)
		failure.general = true
	} else {
		failure.Message = fmt.Sprintf("the program ended (%v) before it answered %s", c.state, op)
	}
	if c.state.Success() {
		failure.Hint = "One process serves every request: keep reading lines until standard input ends."
	}
	return failure
}

// stray explains a line that is no reply, by what follows it.
func (c *child) stray(text []byte, op string) *Error {
	debugging := &Error{
		Kind: BadOutput, Op: op, Hint: logToStderr,
		Message: fmt.Sprintf("the program printed to standard output a line that is not the reply to %s: %s", op, excerpt(text)),
	}
	answers := func(line []byte) bool {
		if !bytes.HasPrefix(line, []byte("{")) { // so that a flood of other output is not parsed
			return false
		}
		result, failure := parseReply(line, c.answered+1, op)
		return result != nil || failure != nil
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for size, left := len(text), c.watch(); size < floodBytes; {
		select {
		case l, open := <-c.lines:
			if l.endless {
				return flood(op, excerpt(text))
			}
			if !open || answers(l.text) {
				return debugging
			}
			size += len(l.text) + 1
		case <-ticker.C:
			if left -= tick; left <= 0 {
				return debugging
			}
		}
	}
	return flood(op, excerpt(text))
}

// watch is how long a program that has already failed is watched, to learn why.
func (c *child) watch() time.Duration {
	if c.answered == 0 {
		return startGrace
	}
	return grace
}

const logToStderr = "Standard output is only for replies. Send debugging to standard error: " +
	"print(..., file=sys.stderr) in Python, console.error in JavaScript, log.Println in Go."

func flood(op, start string) *Error {
	message := "the program flooded standard output in place of a reply to " + op
	if start != "" {
		message += ", starting with: " + start
	}
	return &Error{Kind: BadOutput, Op: op, Message: message, Hint: "Look for a loop that prints and never ends. " + logToStderr}
}

func overlong(op string) *Error {
	return &Error{
		Kind: BadOutput, Op: op,
		Message: fmt.Sprintf("the program flooded standard output with a line of over %d KiB in reply to %s", maxReplyBytes>>10, op),
		Hint:    "Look for a state or a message that grows without end, or a loop that prints.",
	}
}
