package main

import (
	"context"
	"encoding/binary"
	"io"
	"log"
	"math"
	"time"

	etcd "go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
)

// etcdTick is the resolution of etcd's timeouts: 15 ticks to the shortest, where its own default is 10.
const etcdTick = 10 * time.Millisecond

// etcdCluster is a minimal driver for etcd's RawNode: no goroutines, encoding or
// disk. Every message takes the same time, so they move in waves and need no heap.
type etcdCluster struct {
	nodes          [raftNodes]etcdNode
	now            time.Duration
	sent, arriving []*raftpb.Message
	leader         *etcdNode
}

type etcdNode struct {
	*etcd.RawNode
	storage *etcd.MemoryStorage
	value   int32
}

// silent discards what etcd logs in a healthy run, without formatting it.
type silent struct{ etcd.Logger }

func (silent) Debugf(string, ...any) {}
func (silent) Infof(string, ...any)  {}

var etcdLogger = silent{&etcd.DefaultLogger{Logger: log.New(io.Discard, "", 0)}}

// electInEtcd ignores the seed: etcd draws its timeouts from crypto/rand.
func electInEtcd(ctx context.Context, _ uint64) (_ *etcdCluster, err error) {
	c := &etcdCluster{}
	// The members are given in a snapshot, so no node needs five entries of configuration changes.
	members := &raftpb.Snapshot{Metadata: &raftpb.SnapshotMetadata{
		Index: new(uint64(1)), Term: new(uint64(1)), ConfState: &raftpb.ConfState{Voters: []uint64{1, 2, 3, 4, 5}},
	}}
	for i := range c.nodes {
		n := &c.nodes[i]
		n.storage = etcd.NewMemoryStorage()
		if err := n.storage.ApplySnapshot(members); err != nil {
			return nil, err
		}
		n.RawNode, err = etcd.NewRawNode(&etcd.Config{
			ID: uint64(i + 1), ElectionTick: int(electionTimeout / etcdTick), HeartbeatTick: int(raftHeartbeat / etcdTick),
			Storage: n.storage, MaxSizePerMsg: math.MaxUint64, MaxInflightMsgs: 256, Logger: etcdLogger,
		})
		if err != nil {
			return nil, err
		}
	}
	return c, c.run(ctx, func() bool { return c.leader != nil })
}

func (c *etcdCluster) write(ctx context.Context, value int32) error {
	if err := c.leader.Propose(binary.LittleEndian.AppendUint32(nil, uint32(value))); err != nil {
		return err
	}
	return c.run(ctx, func() bool { return c.value() == value })
}

func (c *etcdCluster) value() int32 { return c.leader.value }

// run advances time by one delay after another. A node takes in a whole wave
// before it is asked for its output, which is etcd's cheapest way to work.
func (c *etcdCluster) run(ctx context.Context, done func() bool) error {
	for ctx.Err() == nil {
		for i := range c.nodes {
			if err := c.drain(&c.nodes[i]); err != nil {
				return err
			}
		}
		if done() {
			return nil
		}
		c.now += raftDelay
		c.arriving, c.sent = c.sent, c.arriving[:0]
		for _, m := range c.arriving {
			if err := c.nodes[m.GetTo()-1].Step(m); err != nil {
				return err
			}
		}
		if c.now%etcdTick == 0 {
			for i := range c.nodes {
				c.nodes[i].Tick()
			}
		}
	}
	return ctx.Err()
}

// drain saves, sends and applies what a node has ready.
func (c *etcdCluster) drain(n *etcdNode) error {
	for n.HasReady() {
		ready := n.Ready()
		if ready.SoftState != nil && ready.RaftState == etcd.StateLeader {
			c.leader = n
		}
		if !etcd.IsEmptyHardState(ready.HardState) {
			if err := n.storage.SetHardState(ready.HardState); err != nil {
				return err
			}
		}
		if err := n.storage.Append(ready.Entries); err != nil {
			return err
		}
		c.sent = append(c.sent, ready.Messages...)
		for _, entry := range ready.CommittedEntries {
			if data := entry.GetData(); len(data) > 0 {
				n.value = int32(binary.LittleEndian.Uint32(data))
			}
		}
		n.Advance(ready)
	}
	return nil
}
