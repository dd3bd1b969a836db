package swim

import (
	"testing"
	"time"
)

// The expected values in this file are those that memberlist v0.7.0 computes.

func TestShortestSuspicionMatchesMemberlist(t *testing.T) {
	for nodes, ms := range map[int]time.Duration{5: 1000, 10: 1000, 16: 1204, 50: 1698, 100: 2000, 500: 2698, 1000: 3000} {
		if got, want := LAN().ShortestSuspicion(nodes), 4*ms*time.Millisecond; got != want {
			t.Errorf("%d nodes: %v, want %v", nodes, got, want)
		}
	}
}

func TestConfirmationsShortenSuspicionAsInMemberlist(t *testing.T) {
	c := Config{ProbeInterval: 400 * time.Millisecond, SuspicionMult: 5, SuspicionMaxMult: 15} // 2 s to 30 s, k = 3
	for confirmations, ms := range []time.Duration{30_000, 16_000, 7810, 2000, 2000} {
		if got := c.SuspicionTimeout(10, confirmations); got != ms*time.Millisecond {
			t.Errorf("%d confirmations: %v, want %v", confirmations, got, ms*time.Millisecond)
		}
	}
	if got := c.SuspicionTimeout(4, 0); got != 2*time.Second {
		t.Errorf("with too few nodes to confirm: %v, want the shortest", got)
	}
}

func TestRetransmitLimitAndSyncScaleMatchMemberlist(t *testing.T) {
	c := Config{RetransmitMult: 3, SyncInterval: 1}
	for nodes, want := range map[int]int{0: 0, 1: 3, 9: 3, 10: 6, 99: 6, 100: 9} {
		if got := c.RetransmitLimit(nodes); got != want {
			t.Errorf("%d nodes: %d retransmissions, want %d", nodes, got, want)
		}
	}
	for nodes, want := range map[int]time.Duration{2: 1, 32: 1, 33: 2, 64: 2, 65: 3, 128: 3, 129: 4} {
		if got := c.SyncEvery(nodes); got != want {
			t.Errorf("%d nodes: sync scale %d, want %d", nodes, got, want)
		}
	}
}

func TestPresetsAreValidAndNonsenseIsNot(t *testing.T) {
	for _, c := range []Config{LAN(), WAN(), Local()} {
		if _, err := NewCluster(2, c); err != nil {
			t.Error(err)
		}
	}
	for _, spoil := range []func(*Config){
		func(c *Config) { c.ProbeTimeout = c.ProbeInterval },
		func(c *Config) { c.MaxUpdates = 0 },
		func(c *Config) { c.SuspicionMult = 1e6 },
		func(c *Config) { *c = Config{} },
		func(c *Config) { c.GossipInterval = -1 },
	} {
		c := LAN()
		spoil(&c)
		if _, err := NewCluster(2, c); err == nil {
			t.Errorf("accepted %+v", c)
		}
	}
	if _, err := NewHeartbeatCluster(2, HeartbeatConfig{Interval: 0, Misses: 3}); err == nil {
		t.Error("accepted heartbeats without an interval")
	}
}
