package trials_test

import (
	"fmt"
	"testing"

	"example.com/dsx/internal/trials"
)

func TestEachCaseGetsEveryTrialInOrder(t *testing.T) {
	got := ""
	err := trials.RunCases(t.Context(), 2, 5, 3, 0,
		func(which int, batch trials.Batch) (string, error) { return fmt.Sprint(which, batch), nil },
		func(which int, result string) { got += fmt.Sprintf("%d: %s; ", which, result) })
	if want := "0: 0 {0 3}; 0: 0 {3 5}; 1: 1 {0 3}; 1: 1 {3 5}; "; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
