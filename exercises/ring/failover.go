package ring

import (
	"slices"

	"example.com/dsx/internal/format/servers"
	"example.com/dsx/internal/report"
	"example.com/dsx/pkg/ring"
)

// assignRedisIDs gives an id to each master after the change. Ids follow the data, not the address: a node
// keeps its id if its address changes, and a replica that takes over gets its master's id.
func (t *transition) assignRedisIDs(from, to servers.File) {
	ids, taken := map[string]int{}, map[string]bool{}
	for id, master := range from.Servers {
		ids[master.ID], taken[master.Name] = id, true
	}
	for id, successor := range successors(from, to) {
		if successor != "" {
			delete(ids, from.Servers[id].ID)
			ids[successor], t.failovers = id, append(t.failovers, id)
		}
	}
	for _, master := range to.Servers {
		id, known := ids[master.ID]
		switch {
		case known:
			t.newNames[id] = master.Name
		case taken[master.Name]: // another node had this address
			id = t.join(master.ID)
		default:
			id = t.join(master.Name)
		}
		t.after.ids = append(t.after.ids, id)
	}
}

// successors returns, for each master before the change, the id of the replica that took over from it, or "".
// A master that keeps some of its slots has not failed over. Of several replicas, the one with most of them counts.
func successors(from, to servers.File) []string {
	newOwners := make([]*servers.Server, ring.RedisSlots)
	for i, master := range to.Servers {
		for _, slots := range master.Slots {
			for slot := slots.First; slot <= slots.Last; slot++ {
				newOwners[slot] = &to.Servers[i]
			}
		}
	}
	wasMaster := map[string]bool{}
	for _, master := range from.Servers {
		wasMaster[master.ID] = true
	}
	found := make([]string, len(from.Servers))
	for id, master := range from.Servers {
		inherited := map[string]int{}
		for _, slots := range master.Slots {
			for _, owner := range newOwners[slots.First : slots.Last+1] {
				inherited[owner.ID]++
				if !wasMaster[owner.ID] && inherited[owner.ID] > inherited[found[id]] && sharesData(from, to, master, *owner) {
					found[id] = owner.ID
				}
			}
		}
		if inherited[master.ID] > 0 {
			found[id] = ""
		}
	}
	return found
}

// sharesData reports whether a new master had the old master's keys as its replica.
func sharesData(from, to servers.File, oldMaster, newMaster servers.Server) bool {
	if from.Standbys[newMaster.ID].Master == oldMaster.ID {
		return true
	}
	// If the files come in reverse order, the failed master is no replica yet, and only the second shows the link.
	// The link alone proves nothing: Redis may also make a master that gives away its last slot a replica of the taker.
	reversed := from.Standbys[newMaster.ID].Failed || newMaster.Epoch < oldMaster.Epoch
	return reversed && to.Standbys[oldMaster.ID].Master == newMaster.ID
}

func (s system) warnOfRedisChange(out *report.Report, t transition) {
	var takeovers []string
	for _, id := range t.failovers {
		takeovers = append(takeovers, t.newNames[id]+" from "+t.names[id])
	}
	if len(takeovers) > 0 {
		out.Warnf("A replica takes over from its master (%s). It has the keys already, so they do not count as moved.", mentionSome(takeovers))
	}
	if len(s.to.Standbys) == 0 {
		return
	}
	joined := map[string]bool{}
	for i, id := range t.after.ids {
		joined[t.after.servers[i].ID] = id >= len(t.before.ids)
	}
	demoted := func(master servers.Server) bool { return joined[s.to.Standbys[master.ID].Master] }
	if at := slices.IndexFunc(s.from.Servers, demoted); at >= 0 && !slices.Contains(t.failovers, at) {
		out.Warnf("%s becomes the replica of a node that did not have its keys in %s, so they count as moved.", s.from.Servers[at].Name, s.ServersFile.Name)
	}
}
