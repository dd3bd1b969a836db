package stats

// Add counts one trial.
func (r *Rate) Add(hit bool) {
	if r.Trials++; hit {
		r.Hits++
	}
}

// Merge counts the trials of other too.
func (r *Rate) Merge(other Rate) {
	r.Hits += other.Hits
	r.Trials += other.Trials
}
