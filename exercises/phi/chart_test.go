package phi

import (
	"testing"
	"time"

	"example.com/dsx/internal/input"
)

func TestThePicturesCrossTheThresholdWhereTheTablesDo(t *testing.T) {
	cfg := DefaultConfig()
	cfg.File, cfg.Reading.Unit = input.Path("../../testdata/heartbeats.csv", nil), time.Millisecond
	result, err := Run(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	peaks := 0
	for i, p := range result.Replayed[1:] {
		if p.Y > cfg.Threshold && result.Replayed[i].Y <= cfg.Threshold {
			peaks++
		}
	}
	if peaks == 0 || peaks != result.Comparisons[0].Phi.Mistakes {
		t.Errorf("%d peaks for %d false suspicions", peaks, result.Comparisons[0].Phi.Mistakes)
	}
	for _, p := range result.Ending.Phi {
		if suspected := p.X > result.Stop.Detection.Seconds(); p.X > 0 && suspected != (p.Y > cfg.Threshold) {
			t.Errorf("phi is %v after %v s, with detection at %v", p.Y, p.X, result.Stop.Detection)
		}
	}
}
