package search

import (
	"errors"
	"fmt"

	"example.com/dsx/pkg/sim"
)

// Property is a named claim about every run of a protocol.
type Property struct {
	Name string
	When When
	// Check returns nil if the claim holds so far, and otherwise says what is wrong.
	Check func() error
}

// When says at which points of a run a property is checked.
type When uint8

// The points at which a property can be checked.
const (
	AfterEachStep When = iota
	InRecovery
	AtEnd
)

// Always is a safety property, which must hold after every step.
func Always(name string, check func() error) Property { return Property{name, AfterEachStep, check} }

// Eventually is a liveness property, which must come to hold once the faults
// have ended, within [RecoveryTimeouts]. Clients go on making requests meanwhile.
func Eventually(name string, check func() error) Property { return Property{name, InRecovery, check} }

// Finally is a safety property that is too costly to check after every step, such as
// linearizability, and must hold when a run ends. Its check may give up with [ErrUndecided].
func Finally(name string, check func() error) Property { return Property{name, AtEnd, check} }

// ErrUndecided is wrapped by the error of a final check that gave up. The run has then not failed.
var ErrUndecided = errors.New("the check gave up")

// ErrStepLimit is wrapped by the error of a Violation if the recovery phase ran out of steps
// before it ran out of time. The usual causes are messages that multiply, and timers of length 0.
var ErrStepLimit = fmt.Errorf("the recovery phase reached its limit of %d steps", maxRecoverySteps)

// BoundedSteps is the property that breaks, with [ErrStepLimit], if no liveness property does.
const BoundedSteps = "Bounded Steps"

// NoNodeError is the property that every protocol has: no handler of a node returns an error or panics.
const NoNodeError = "No Node Error"

// PanicError is the Err of a Violation in which a node panicked.
type PanicError struct {
	Node  sim.NodeID
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("node %d panics: %v", e.Node, e.Value) }

// Violation is a property that a run broke.
type Violation struct {
	Property string
	When     When
	Err      error // from the property's check, or from the node
}

// firstBroken checks the properties that are due at a point.
func firstBroken(properties []Property, when When) *Violation {
	for i := range properties {
		if p := &properties[i]; p.When == when {
			if err := p.Check(); err != nil {
				return &Violation{Property: p.Name, When: when, Err: err}
			}
		}
	}
	return nil
}
