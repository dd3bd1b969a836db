package gossip_test

import (
	"fmt"
	"testing"

	"example.com/dsx/pkg/gossip"
)

var sizes = []int{100, 100_000, 1_000_000}

func BenchmarkSpread(b *testing.B) {
	for _, cfg := range []gossip.Config{{Fanout: 1}, {Fanout: 8, Loss: 0.2}} {
		for _, nodes := range sizes {
			cfg.Mode, cfg.Nodes = gossip.PushPull, nodes
			b.Run(fmt.Sprintf("fanout=%d/%d", cfg.Fanout, nodes), func(b *testing.B) {
				_, messages := means(b, cfg, b.N)
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/messages, "ns/message")
			})
		}
	}
}

func BenchmarkPredict(b *testing.B) {
	for _, nodes := range sizes {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			for b.Loop() {
				gossip.Predict(gossip.Config{Mode: gossip.PushPull, Nodes: nodes, Fanout: 1})
			}
		})
	}
}
