package ring

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// MaxNginxWeight bounds the total weight of an nginx upstream. Each unit is 160 points, or 5 KiB while the ring is built.
const MaxNginxWeight = 125_000

func newNginx(m members, c Cluster) (Placement, error) {
	lines := m.nodes
	if c.Upstream != nil {
		lines = c.Upstream
	}
	points, err := nginxRing(lines)
	if err != nil {
		return nil, err
	}
	// A point belongs to an address, not to a line. nginx walks past the point of an address that is down.
	indices, nodeOfLine := m.indices(), make([]int, len(lines))
	for line, server := range lines {
		node, up := indices[server.Name]
		if nodeOfLine[line] = node; !up {
			nodeOfLine[line] = -1
		}
	}
	kept := points[:0]
	for _, p := range points {
		if node := nodeOfLine[p.node]; node >= 0 {
			kept = append(kept, point{position: p.position, node: int32(node)})
		}
	}
	if len(kept) == 0 {
		return nil, errors.New("none of the upstream's servers is among the nodes")
	}
	return &continuum{members: m, hash: crc32.ChecksumIEEE, points: kept, index: newIndex(kept)}, nil
}

// nginxRing returns the points of server lines in order. Of several at one position, only the earliest line's is kept.
func nginxRing(lines []Node) ([]point, error) {
	total := 0
	for _, server := range lines {
		if server.Weight < 1 || server.Weight > MaxNginxWeight-total {
			return nil, fmt.Errorf("nginx makes %d points for each unit of weight, so the weights must be positive and add up to at most %d",
				pointsPerServer, MaxNginxWeight)
		}
		total += server.Weight
	}
	points := nginxPoints(lines)
	sortByPosition(points)
	return slices.CompactFunc(points, func(a, b point) bool { return a.position == b.position }), nil
}

// nginxPoints chains each server's points: one is the CRC-32 of the host, a zero
// byte, the port and the point before.
func nginxPoints(nodes []Node) []point {
	points := make([]point, 0, TotalWeight(nodes)*pointsPerServer)
	for index, node := range nodes {
		host, port := nginxAddress(node.Name)
		base := crc32.ChecksumIEEE([]byte(host + "\x00" + port))
		var previous [4]byte
		for range node.Weight * pointsPerServer {
			position := crc32.Update(base, crc32.IEEETable, previous[:])
			points = append(points, point{position: position, node: int32(index)})
			binary.LittleEndian.PutUint32(previous[:], position)
		}
	}
	return points
}

// nginxTries is how many points nginx tries for a key: its own, and 20 more.
const nginxTries = 21

// NginxUnplaced returns the fraction of keys that have no fixed owner in nginx when the
// servers at some indices are down. nginx walks past their points, which equals leaving
// them out, but after 21 in a row it gives up and takes the others in turn.
func NginxUnplaced(nodes []Node, down func(index int) bool) (float64, error) {
	m, err := newMembers(nodes)
	if err != nil {
		return 0, err
	}
	up := 0
	for index := range m.nodes {
		if !down(index) {
			up++
		}
	}
	if up == 1 { // every turn is the same server's
		return 0, nil
	}
	points, err := nginxRing(m.nodes)
	if err != nil {
		return 0, err
	}
	share, run, n := 0.0, 0, len(points)
	for i := range n + nginxTries - 1 {
		if run++; !down(int(points[i%n].node)) {
			run = 0
		}
		if first := i - nginxTries + 1; run >= nginxTries {
			share += float64(points[first].position-points[(first+n-1)%n].position) / (1 << 32)
		}
	}
	return share, nil
}

// nginxAddress splits a server's text as nginx does. A missing port stays empty,
// so "a" and "a:80" have different points.
func nginxAddress(server string) (host, port string) {
	const socket = "unix:"
	if len(server) >= len(socket) && strings.EqualFold(server[:len(socket)], socket) {
		return server[len(socket):], ""
	}
	if host, found := strings.CutSuffix(strings.TrimRight(server, "0123456789"), ":"); found {
		return host, server[len(host)+1:]
	}
	return server, ""
}
