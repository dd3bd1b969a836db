package main

import "testing"

func TestBothRaftsElectALeaderThatAppliesEachWrite(t *testing.T) {
	t.Run("dsx", func(t *testing.T) { electAndWrite(t, electInDsx) })
	t.Run("etcd", func(t *testing.T) { electAndWrite(t, electInEtcd) })
}

func electAndWrite[C raftCluster](t *testing.T, elect election[C]) {
	t.Helper()
	for seed := range uint64(3) {
		c, err := elect(t.Context(), seed)
		if err != nil {
			t.Fatal(err)
		}
		if c.value() != 0 {
			t.Fatalf("after a cold election the value is %d", c.value())
		}
		for _, value := range []int32{7, 3} {
			if err := c.write(t.Context(), value); err != nil || c.value() != value {
				t.Fatalf("wrote %d and holds %d, with error %v", value, c.value(), err)
			}
		}
	}
}
