package clock

import (
	"math"
	"time"
)

// PPM is how fast a physical clock drifts, in parts per million. A slow clock's is negative.
type PPM float64

// Gain returns how much the clock gains while elapsed passes in true time.
func (p PPM) Gain(elapsed time.Duration) time.Duration {
	return time.Duration(math.Round(float64(elapsed) * float64(p) / 1e6))
}

// Exchange is the four timestamps of an NTP request and its reply: T1 to T4 in RFC 5905 §8.
type Exchange struct {
	Origin      time.Duration // the request leaves, by the client's clock
	Receive     time.Duration // it arrives, by the server's
	Transmit    time.Duration // the reply leaves, by the server's
	Destination time.Duration // it arrives, by the client's
}

// Offset estimates what the client must add to its clock. It assumes that both ways
// took equally long: the corrected clock is ahead by half of the request's delay minus
// the reply's. No number of exchanges can reveal that error.
func (e Exchange) Offset() time.Duration {
	return ((e.Receive - e.Origin) + (e.Transmit - e.Destination)) / 2
}

// RoundTrip returns the time spent on the network. Half of it bounds the error of
// Offset, apart from the drift during the exchange.
func (e Exchange) RoundTrip() time.Duration {
	return (e.Destination - e.Origin) - (e.Transmit - e.Receive)
}
