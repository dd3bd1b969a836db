package report

import (
	"math"
	"strings"

	"example.com/dsx/internal/stats"
)

// RateText spells a sampled rate with its 95% margin, "5.2% ± 0.44", and one
// that was never seen with its upper bound, "0 (< 0.03%)". The margin is the
// longer side of the interval, in percentage points.
func RateText(rate stats.Rate) string {
	low, high := rate.Interval()
	switch rate.Hits {
	case 0:
		if rate.Trials == 0 {
			return noValue
		}
		return "0 (< " + Significant(2)(100*high) + "%)"
	case rate.Trials:
		return "100% (> " + Percent(low) + ")"
	}
	margin := max(high-rate.Value(), rate.Value()-low)
	return Percent(rate.Value()) + " ± " + Significant(2)(100*margin)
}

// Rate is a fraction that people see as RateText. Columns.AddRate also
// gives programs its interval.
func Rate(rate stats.Rate) Cell { return Float(rate.Value()).ShownAs(RateText(rate)) }

// Mean is a sample's mean that people see with its 95% margin: "185.2 ± 0.4".
func Mean(mean stats.Mean, format func(float64) string) Cell {
	return Float(mean.Value()).ShownAs(WithMargin(mean.Value(), mean.Margin(), format))
}

// WithMargin spells "value ± margin", or the value alone if the margin is NaN.
// A margin too small for format is rounded up to its last digit, never down to zero.
func WithMargin(value, margin float64, format func(float64) string) string {
	if math.IsNaN(margin) {
		return format(value)
	}
	spelled := format(margin)
	if last := strings.LastIndexByte(spelled, '0'); margin > 0 && last >= 0 && !strings.ContainsAny(spelled, "123456789") {
		spelled = spelled[:last] + "1" + spelled[last+1:]
	}
	return format(value) + " ± " + spelled
}
