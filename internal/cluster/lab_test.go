package cluster_test

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"example.com/dsx/internal/cluster"
	"example.com/dsx/internal/flaw"
	"example.com/dsx/internal/input"
	"example.com/dsx/internal/output"
	"example.com/dsx/internal/report"
	"example.com/dsx/internal/testkit/ballot"
	"example.com/dsx/pkg/search"
	"example.com/dsx/pkg/sim"
)

const ballotHeader = "dsx scenario 1\nprotocol: ballot\n"

func ballotLab(p protocol) cluster.Lab[ballot.Message] {
	round := cluster.Label[ballot.Message]{Name: "round", Number: func(m *ballot.Message) int { return m.Round }}
	return cluster.Lab[ballot.Message]{Title: "Ballot", Protocol: p, Labels: []cluster.Label[ballot.Message]{round}}
}

func replayOf(text string) cluster.Options {
	return cluster.Options{Scenario: input.String("s.txt", text)}
}

func runLab(t *testing.T, lab cluster.Lab[ballot.Message], o cluster.Options) *cluster.Outcome {
	t.Helper()
	outcome, err := lab.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestASavedRunFailsWithItsFlawAndPassesWithoutIt(t *testing.T) {
	for _, flawed := range []protocol{{ForgetsVote: true}, {CountsCopies: true}, {StaysIdle: true}, {FailsAudit: true}} {
		var saved strings.Builder
		save := output.Optional{Path: "s.txt", Create: func(string) (io.Writer, error) { return &saved, nil }}
		found := runLab(t, ballotLab(flawed), cluster.Options{Trials: new(500), Seed: 1, Save: save})
		if found.Report().Verdict() != report.Fails || found.Story.Inexact {
			t.Fatalf("%+v: the search gives %+v", flawed, found.Story)
		}
		again := runLab(t, ballotLab(flawed), replayOf(saved.String())).Story
		if again.Violation == nil || again.Violation.Err.Error() != found.Story.Violation.Err.Error() || len(again.Skipped()) > 0 {
			t.Errorf("%+v gives %v for\n%s", flawed, again.Violation, &saved)
		}
		if correct := runLab(t, ballotLab(protocol{}), replayOf(saved.String())); correct.Report().Verdict() != report.Holds {
			t.Errorf("the correct protocol gives %v for\n%s", correct.Story.Violation, &saved)
		}
	}
}

func TestASearchThatMissesABugIsUndecided(t *testing.T) {
	lab, o := ballotLab(protocol{}), cluster.Options{Trials: new(5)}
	if got := runLab(t, lab, o).Report().Verdict(); got != report.Holds {
		t.Errorf("without a bug the verdict is %s", got)
	}
	if lab.Flaw = (flaw.Flaw{Name: "harmless"}); runLab(t, lab, o).Report().Verdict() != report.Unknown {
		t.Error("a bug that was not found does not leave the run undecided")
	}
}

func TestWhatTheUserFixesBeatsTheSearchAndTheScenario(t *testing.T) {
	lab := ballotLab(protocol{FailsAudit: true})
	lab.Fixed = search.Setup{Nodes: 4, Settings: map[string]int{"idle": 2}}
	for _, o := range []cluster.Options{{Trials: new(1)}, replayOf(ballotHeader + "nodes: 5\nheal")} {
		if got := runLab(t, lab, o).Story.Setup; got.Nodes != 4 || got.Settings["idle"] != 2 {
			t.Errorf("the setup is %+v", got)
		}
	}
}

// Any recorded run, with its clock and its faults, must survive the trip through text.
func TestAScenarioNamesEveryMoveOfATimedRun(t *testing.T) {
	lab := ballotLab(protocol{})
	for seed := range uint64(20) {
		spec := lab.Protocol.Spec()
		p, err := cluster.Play(lab.Protocol, spec.Defaults(5), seed)
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range []sim.Step{
			{Kind: sim.Cut, Node: 0, Peer: 1, OneWay: true}, {Kind: sim.Pause, Node: 2}, sim.Split([]sim.NodeID{3}), {Kind: sim.Crash, Node: 4},
			{Kind: sim.Resume, Node: 2}, {Kind: sim.Mend, Node: 0, Peer: 1}, {Kind: sim.Start, Node: 4}, {Kind: sim.Heal},
		} {
			if err := p.Apply(step); err != nil {
				t.Fatal(err)
			}
			if err := p.RunUntil(t.Context(), p.World.Now()+300*time.Millisecond, 1000); err != nil {
				t.Fatal(err)
			}
		}
		run := search.Run[ballot.Message]{Setup: p.Setup, Seed: seed}
		for _, event := range p.Trace[5:] {
			run.Moves = append(run.Moves, event.Move())
		}
		written, err := lab.Scenario(t.Context(), run)
		if err != nil {
			t.Fatal(err)
		}
		story := runLab(t, lab, replayOf(written.String())).Story
		for node, state := range story.Final {
			if state.Epoch != p.System.State(sim.NodeID(node), 0).Epoch || len(story.Skipped()) > 0 || !slices.Equal(story.Coverage, p.Counts()) {
				t.Fatalf("seed %d ends in another way when replayed:\n%v", seed, written)
			}
		}
	}
}

func TestAMessageIsWrittenWithOnlyWhatTellsItApart(t *testing.T) {
	lab := ballotLab(protocol{})
	spec := lab.Protocol.Spec()
	ask := func(kind sim.Kind, cause sim.StepID) sim.Move[ballot.Message] {
		return sim.Move[ballot.Message]{Step: sim.Step{Kind: kind, Node: 1, Message: sim.MessageID{Cause: cause}}}
	}
	written, err := lab.Scenario(t.Context(), search.Run[ballot.Message]{Setup: spec.Defaults(3), Moves: []sim.Move[ballot.Message]{
		{Step: sim.Step{Kind: sim.Timeout, ID: 10}}, {Step: sim.Step{Kind: sim.Timeout, ID: 11}},
		ask(sim.Deliver, 11), ask(sim.Deliver, 99), ask(sim.Duplicate, 10),
	}})
	const want = "\ntimeout A\ntimeout A\ndeliver ask A -> B (round 2)\nduplicate ask A -> B\n"
	if err != nil || !strings.HasSuffix(written.String(), want) {
		t.Errorf("got %v, %v", written, err)
	}
}

func TestEachStepDoesWhatItSays(t *testing.T) {
	for _, test := range []struct {
		steps              string
		victories, skipped int
		broken             string
	}{
		{"timeout a; deliver ASK A -> B C; deliver grant C -> A", 1, 0, ""},
		{"timeout A; deliver all", 1, 0, ""},
		{"timeout A; deliver all A <-> B", 1, 0, ""},
		{"timeout A; deliver all A -> *", 0, 0, ""},
		{"timeout A; drop all; deliver all", 0, 1, ""},
		{"timeout A; timeout A; deliver A -> B; deliver grant", 0, 0, ""},
		{"timeout A; timeout A; deliver A -> B (2nd); deliver grant", 1, 0, ""},
		{"timeout A; timeout A; deliver A -> B (last); deliver grant (round 2)", 1, 0, ""},
		{"timeout A; deliver A -> B (2nd); deliver A -> B (round 2)", 0, 2, ""},
		{"timeout A; cut * -> A; deliver all; deliver grant B -> A", 0, 1, ""},
		{"timeout A; cut A <-> B C; heal A <-> B; deliver all", 1, 0, ""},
		{"timeout A; pause B; crash C; deliver all; timeout C; resume B; deliver all", 1, 2, ""},
		{"idle 1s; deliver all", 0, 1, ""},
		{"wait 99ms; wait 0s", 0, 0, ""},
		{"crash B; check progress", 1, 0, ""},
		{"partition A | B | C; check progress; heal", 0, 0, "progress"},
		{"partition A | B | C; wait 5m; heal; check progress", 1, 0, ""},
	} {
		story := runLab(t, ballotLab(protocol{}), replayOf(ballotHeader+strings.ReplaceAll(test.steps, ";", "\n"))).Story
		broken := ""
		if story.Violation != nil {
			broken = story.Violation.Property
		}
		if story.Coverage[0] != test.victories || len(story.Skipped()) != test.skipped || broken != test.broken {
			t.Errorf("%s: %d victories, %q broken, and skipped %+v", test.steps, story.Coverage[0], broken, story.Skipped())
		}
	}
}

func TestANameThatTheProtocolLacksIsAnErrorWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"crash D":              `s.txt:3: "D" is not a node of this scenario (A, B, C)`,
		"heal\ndeliver vote":   `s.txt:4: "vote" is not a kind of message in ballot (ask, grant)`,
		"timeout A heartbeat":  `s.txt:3: "heartbeat" is not a timer of ballot (round)`,
		"drop ask (rond 2)":    `s.txt:3: "rond" is not a label of ask (round)`,
		"drop all (rond 2)":    `s.txt:3: "rond" is not a label of any message in ballot (round)`,
		"drop ask (round two)": `s.txt:3: the label round takes a whole number`,
		"cut A -> A":           `s.txt:3: A -> A is not a link`,
		"batch: 2\nheal":       `s.txt:3: "batch" is not a setting of ballot (protocol, title, nodes, seed, delay, idle)`,
		"nodes: 27\nheal":      `s.txt:3: nodes 27 is out of range (1 to 26)`,
	} {
		if _, err := ballotLab(protocol{}).Run(t.Context(), replayOf(ballotHeader+text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func TestShippedScenariosAreNamedAfterTheirFiles(t *testing.T) {
	shipped := cluster.Ship(fstest.MapFS{"scenarios/figure8.txt": {Data: []byte("text")}, "scenarios/README": {}})
	if len(shipped) != 1 || shipped["figure8"] != "text" {
		t.Errorf("got %q", shipped)
	}
}

func TestACheckThatGivesUpIsUndecidedAndBreaksNothing(t *testing.T) {
	for _, o := range []cluster.Options{{Trials: new(30)}, replayOf(ballotHeader + "submit A hello\nsubmit B hello")} {
		outcome := runLab(t, ballotLab(protocol{GivesUp: true}), o)
		if out := outcome.Report(); out.Verdict() != report.Unknown {
			t.Errorf("the checks are %+v", out.Checks)
		}
	}
}

func TestAFailureThatNeedsDriftIsReportedUnshrunkWithASeedThatRepeatsIt(t *testing.T) {
	var saved strings.Builder
	lab := ballotLab(protocol{TrustsClock: true})
	save := output.Optional{Path: "s.txt", Create: func(string) (io.Writer, error) { return &saved, nil }}
	found := runLab(t, lab, cluster.Options{Trials: new(50), Seed: 1, Save: save})
	if out := found.Report(); out.Verdict() != report.Fails || !found.Story.Inexact || found.Search.Shrunk != 0 || len(out.Notices()) != 1 {
		t.Fatalf("the search gives %+v", found.Search)
	}
	if again := runLab(t, lab, cluster.Options{Trials: new(1), Seed: found.Search.BestSeed}); again.Search.Failed != 1 {
		t.Errorf("seed %d passes by itself", found.Search.BestSeed)
	}
	if runLab(t, lab, replayOf(saved.String())).Story.Violation != nil || !strings.Contains(saved.String(), "breaks nothing") {
		t.Errorf("the saved run misleads:\n%s", &saved)
	}
}

func TestThePictureOfALongWaitKeepsWhatFollowsItAndEachNodesLastState(t *testing.T) {
	story := runLab(t, ballotLab(protocol{}), replayOf(ballotHeader+"wait 20s\ncrash A")).Story
	events, epochs := story.Diagram.Events, map[int]string{}
	if !story.Abridged || len(events) > 10 || events[len(events)-1].Symbol != "2" {
		t.Fatalf("%d events are drawn", len(events))
	}
	for _, event := range events {
		epochs[event.Lane] = event.State.Epoch
	}
	for node, state := range story.Final {
		if epochs[node] != state.Epoch {
			t.Errorf("node %d is drawn in round %s, and ends in %s", node, epochs[node], state.Epoch)
		}
	}
}

func TestADiagramTellsEveryFault(t *testing.T) {
	spec := protocol{}.Spec()
	p, err := cluster.Play(protocol{}, spec.Defaults(3), 1)
	if err != nil {
		t.Fatal(err)
	}
	script := []struct {
		step sim.Step
		text string
	}{
		{sim.Step{Kind: sim.Timeout}, "A times out."},
		{sim.Step{Kind: sim.Duplicate, Node: 1, Message: sim.MessageID{Cause: 4}}, "The network duplicates A's ask to B."},
		{sim.Split([]sim.NodeID{2, 1}), "The network splits: B C | A."},
		{sim.Step{Kind: sim.Heal}, "The network heals."},
		{sim.Step{Kind: sim.Cut, Peer: 2, OneWay: true}, "The link from A to C breaks."},
		{sim.Step{Kind: sim.Mend, Peer: 2}, "The link between A and C works again."},
		{sim.Step{Kind: sim.Pause, Node: 1}, "B pauses."},
		{sim.Step{Kind: sim.Resume, Node: 1}, "B resumes."},
		{sim.Step{Kind: sim.Restart, Node: 2}, "C restarts."},
		{sim.Step{Kind: sim.Submit, Node: 2}, "C receives a client's request."},
	}
	for _, line := range script {
		if err := p.Apply(line.step); err != nil {
			t.Fatal(err)
		}
	}
	events := cluster.Diagram(p.Trace, p.Narration()).Events
	if len(events) != len(script) {
		t.Fatalf("got %+v", events)
	}
	for i, line := range script {
		if events[i].Text != line.text {
			t.Errorf("got %q, want %q", events[i].Text, line.text)
		}
	}
}

func TestAPageHoldsEveryEventOfALongRunWithItsStep(t *testing.T) {
	lab := ballotLab(protocol{})
	lab.Repeatable = true
	picture := runLab(t, lab, replayOf(ballotHeader+"timeout A\nnote no step\npartition A | B | C\nwait 1m\ncrash A")).Story.Diagram
	whole := picture.Whole()
	var steps []int
	for _, event := range whole.Events {
		steps = append(steps, event.Step)
	}
	if steps = slices.Compact(steps); picture.MoreEvents == 0 || whole.MoreEvents != 0 || !slices.Equal(steps, []int{1, 2, 3, 4}) {
		t.Errorf("the picture lacks %d events and the page %d, whose steps are %v", picture.MoreEvents, whole.MoreEvents, steps)
	}
}
