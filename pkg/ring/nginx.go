package ring

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"
)

func newNginx(m members, _ Cluster) (Placement, error) {
	if err := checkPoints(pointsPerServer, m.nodes); err != nil {
		return nil, err
	}
	return newContinuum(m, nginxPoints(m.nodes), crc32.ChecksumIEEE, ""), nil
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
			points = append(points, newPoint(position, index))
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
	if err == nil {
		err = checkPoints(pointsPerServer, m.nodes)
	}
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
	points := nginxPoints(m.nodes)
	sortByPosition(points)
	points = slices.CompactFunc(points, func(a, b point) bool { return a.position() == b.position() })
	share, run, n := 0.0, 0, len(points)
	for i := range n + nginxTries - 1 {
		if run++; !down(points[i%n].node()) {
			run = 0
		}
		if first := i - nginxTries + 1; run >= nginxTries {
			share += float64(points[first].position()-points[(first+n-1)%n].position()) / (1 << 32)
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
