package raft_test

import (
	"reflect"
	"testing"

	"example.com/dsx/pkg/raft"
	"example.com/dsx/pkg/random"
	"example.com/dsx/pkg/sim"
)

// fullState has an element in every slice and map.
func fullState() *raft.State {
	return &raft.State{
		PersistentState: raft.PersistentState{Log: logOf(1)},
		Store:           raft.Store{Values: map[raft.Key]int32{1: 1}, LastSeq: map[uint16]uint32{1: 1}},
		VotesGranted:    []sim.NodeID{1},
		LeaderState: raft.LeaderState{
			NextIndex: []raft.Index{1}, MatchIndex: []raft.Index{1},
			Peers: make([]raft.PeerProgress, 1), PendingReads: make([]raft.PendingRead, 1),
		},
	}
}

// changeEach changes each number and boolean within v in turn, calls check, and undoes the change.
func changeEach(t *testing.T, path string, v reflect.Value, check func(path string)) {
	t.Helper()
	if kind := v.Kind(); (kind == reflect.Slice || kind == reflect.Map) && v.Len() == 0 {
		t.Fatalf("fullState leaves %s empty", path)
	}
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			changeEach(t, path+"."+field.Name, value, check)
		}
	case reflect.Slice:
		changeEach(t, path+"[0]", v.Index(0), check)
	case reflect.Map:
		key := v.MapKeys()[0]
		old := v.MapIndex(key)
		v.SetMapIndex(key, reflect.Zero(old.Type()))
		check(path)
		v.SetMapIndex(key, old)
	case reflect.Bool:
		v.SetBool(!v.Bool())
		check(path)
		v.SetBool(!v.Bool())
	default:
		old := reflect.ValueOf(v.Interface())
		v.Set(reflect.ValueOf(99).Convert(v.Type()))
		check(path)
		v.Set(old)
	}
}

func TestCloneSharesNoFieldAndEqualComparesEveryField(t *testing.T) {
	original := fullState()
	clone := original.Clone()
	changeEach(t, "State", reflect.ValueOf(&clone).Elem(), func(path string) {
		if !reflect.DeepEqual(original, fullState()) {
			t.Errorf("a clone shares %s", path)
		}
		if clone.Equal(original) {
			t.Errorf("Equal ignores %s", path)
		}
	})
	if !clone.Equal(original) {
		t.Errorf("the clone %+v differs from %+v", clone, original)
	}
}

func TestANodeGivenAClonedStateTakesTheSameSteps(t *testing.T) {
	config := raft.Config{PreVote: true, CheckQuorum: 150 * ms, Batch: 2}
	w := newWorld(t, 3, config, sim.Network{Delay: sim.Uniform{Min: ms, Max: 100 * ms}, Loss: 0.2})
	twin := newNode(t, config)
	var trace sim.Trace[raft.Message]
	w.sim.Record(&trace)
	for i := range int32(5000) {
		if i%50 == 49 {
			w.offer(t, w.call(raft.Put+raft.Op(i/50%2), i))
		}
		step, _ := w.sim.Next()
		twin.State = w.servers[step.Node].Clone()
		must(t, w.sim.Apply(step))
		event, env := trace[len(trace)-1], &raft.Env{Self: step.Node, Nodes: 3, Rand: random.New(1)}
		switch step.Kind {
		case sim.Deliver:
			must(t, twin.Receive(env, event.Packet.From, event.Packet.Body))
		case sim.Timeout:
			must(t, twin.Timeout(env, step.Timer))
		default:
			continue
		}
		if !twin.Equal(&w.servers[step.Node].State) || len(env.Messages) != len(event.Sent)+len(event.Replies) {
			t.Fatalf("after %v the twin is %+v, and the node %+v", event, twin.State, w.servers[step.Node].State)
		}
	}
	if w.safety.Committed() == 0 {
		t.Error("the run committed nothing")
	}
}

func TestStatesDoNotDifferByHowANodeReachedThem(t *testing.T) {
	deposed, env := elected(t, raft.Config{})
	follower, _ := alone(t, raft.Config{})
	for _, node := range []*raft.Node{deposed, follower} {
		must(t, node.Receive(env, 1, appendEntries(2, raft.Position{}, 1, 2)))
	}
	if !deposed.Equal(&follower.State) || deposed.Truncations == follower.Truncations {
		t.Errorf("a deposed leader is %+v, and a follower %+v", *deposed, *follower)
	}
}
