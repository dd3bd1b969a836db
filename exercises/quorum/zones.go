package quorum

import (
	"fmt"

	"example.com/dsx/internal/input"
	"example.com/dsx/pkg/quorum"
)

const (
	maxZones         = 20
	maxZonedReplicas = 100
)

// Resilience is the availability and fault tolerance of one consistency level or quorum size.
type Resilience struct {
	Name string // a level, or the W or R examined
	Zone int    // of a local level's coordinator, from 1; otherwise 0
	Need quorum.Need
	// Availability has zones failing as a whole, and NodesOnly has them never fail.
	Availability, NodesOnly quorum.Availability
	Tolerance               int // of nodes down
	// Fatal lists the zones, from 1, whose loss stops it. FatalWithNode allows one more node to be lost too.
	Fatal, FatalWithNode []int
}

// Overlap says when a read at one level is sure to meet a write at another.
type Overlap struct {
	Write, Read quorum.Level
	Always      bool  // wherever their coordinators are
	Within      []int // the zones, from 1, in which it holds if both coordinators are there
}

func (c Config) validateZones() error {
	if len(c.Zones) > maxZones {
		return fmt.Errorf("--zones lists %d zones (at most %d)", len(c.Zones), maxZones)
	}
	for _, replicas := range c.Zones {
		if err := input.Within("--zones", replicas, 1, maxZonedReplicas); err != nil {
			return fmt.Errorf("%w; it lists the replicas in each zone, such as 3,3", err)
		}
	}
	switch n := c.zones().N(); {
	case n > maxZonedReplicas:
		return fmt.Errorf("--zones adds up to %d replicas (at most %d)", n, maxZonedReplicas)
	case len(c.N) != 1 || c.N[0] != n:
		return fmt.Errorf("--zones adds up to N = %d, which --n contradicts; leave --n out", n)
	}
	return nil
}

func (c Config) zones() quorum.Zones { return c.Zones }

// resilience rates the pair examined, if any, and then each level. It rates a local level once per zone.
func (c Config) resilience() ([]Resilience, error) {
	zones := c.zones()
	var all []Resilience
	if c.onePair() {
		all = append(all,
			Resilience{Name: fmt.Sprint("W = ", *c.W), Need: quorum.Need{Total: *c.W}},
			Resilience{Name: fmt.Sprint("R = ", *c.R), Need: quorum.Need{Total: *c.R}})
	}
	for _, level := range zones.Levels() {
		if !level.Local() {
			all = append(all, Resilience{Name: string(level), Need: zones.Need(level, 0)})
			continue
		}
		for zone := range zones {
			all = append(all, Resilience{Name: string(level), Zone: zone + 1, Need: zones.Need(level, zone)})
		}
	}
	for i := range all {
		if err := c.rate(&all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (c Config) rate(s *Resilience) (err error) {
	zones := c.zones()
	s.Tolerance = zones.Tolerance(s.Need)
	for zone := range zones {
		left := zones.ToleranceWithout(zone, s.Need)
		if left < 0 {
			s.Fatal = append(s.Fatal, zone+1)
		}
		if left < 1 {
			s.FatalWithNode = append(s.FatalWithNode, zone+1)
		}
	}
	if s.NodesOnly, err = zones.Availability(s.Need, c.Availability.Down, 0); err != nil {
		return err
	}
	s.Availability, err = zones.Availability(s.Need, c.Availability.Down, c.ZoneAvailability.Down)
	return err
}

// overlaps has every pair of levels, in order of the write's and then of the read's.
func overlaps(zones quorum.Zones) []Overlap {
	var pairs []Overlap
	for _, write := range zones.Levels() {
		for _, read := range zones.Levels() {
			pair := Overlap{Write: write, Read: read, Always: true}
			for writer := range zones {
				for reader := range zones {
					meets := zones.Overlap(zones.Need(write, writer), zones.Need(read, reader))
					pair.Always = pair.Always && meets
					if meets && writer == reader {
						pair.Within = append(pair.Within, writer+1)
					}
				}
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs
}
