package sim

// inbox is the messages in flight to one node, in the order in which they were sent.
// It is a doubly linked list, because they leave in any order.
type inbox[M any] struct {
	oldest, newest *event[M]
}

func (in *inbox[M]) add(message *event[M]) {
	message.older, message.newer = in.newest, nil
	if in.newest == nil {
		in.oldest = message
	} else {
		in.newest.newer = message
	}
	in.newest = message
}

func (in *inbox[M]) remove(message *event[M]) {
	if message.older == nil {
		in.oldest = message.newer
	} else {
		message.older.newer = message.newer
	}
	if message.newer == nil {
		in.newest = message.older
	} else {
		message.newer.older = message.older
	}
}

// all yields the messages, oldest first.
func (in *inbox[M]) all(yield func(*event[M]) bool) {
	for message := in.oldest; message != nil; message = message.newer {
		if !yield(message) {
			return
		}
	}
}
