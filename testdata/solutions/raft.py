"""A correct Raft, with a switch for each choice that Figure 2 leaves open."""

from __future__ import annotations

import base64
import io
import json
import pickle
import sys
import traceback
from dataclasses import dataclass
from typing import Any, Literal

REPLIES, sys.stdout = sys.stdout, sys.stderr  # Keeps print() out of the replies.

NO_OP = False  # A new leader appends an entry without a command.
BATCH = 64  # The most entries in a request.
FAST_BACKTRACKING = False  # A refusal says where the conflicting term begins.
EMPTY_HEARTBEATS = False  # Entries travel only after a command or a reply.


@dataclass
class Entry:
    term: int
    command: str | None  # None in a no-op.


@dataclass
class RequestVote:
    term: int
    candidateId: str
    lastLogIndex: int
    lastLogTerm: int


@dataclass
class RequestVoteReply:
    term: int
    voteGranted: bool


@dataclass
class AppendEntries:
    term: int
    leaderId: str
    prevLogIndex: int
    prevLogTerm: int
    entries: list[Entry]
    leaderCommit: int


@dataclass
class AppendEntriesReply:
    term: int
    success: bool
    conflictIndex: int = 0


class Node:
    def __init__(self, name: str, nodes: list[str]) -> None:
        self.name = name
        self.peers = [node for node in nodes if node != name]
        self.role: Literal["follower", "candidate", "leader"] = "follower"
        self.currentTerm = 0
        self.votedFor: str | None = None
        self.log: list[Entry] = []
        self.commitIndex = 0
        self.lastApplied = 0
        self.nextIndex: dict[str, int] = {}
        self.matchIndex: dict[str, int] = {}
        self.votes: set[str] = set()

    def last_index(self) -> int:
        return len(self.log)

    def term_at(self, index: int) -> int:
        return self.log[index - 1].term if index else 0

    def is_majority(self, count: int) -> bool:
        return 2 * count > len(self.peers) + 1

    def persist(self) -> None:
        save((self.currentTerm, self.votedFor, self.log))

    def restore(self, saved: Any) -> None:
        if saved is not None:
            self.currentTerm, self.votedFor, self.log = saved

    def observe_term(self, term: int) -> None:
        if term > self.currentTerm:
            self.role, self.currentTerm, self.votedFor = "follower", term, None
            self.persist()  # the term

    def on_election_timeout(self) -> None:
        self.role, self.votedFor = "candidate", self.name
        self.currentTerm += 1
        self.votes = {self.name}
        self.persist()  # its own vote
        last = self.last_index()
        for peer in self.peers:
            send(peer, RequestVote(self.currentTerm, self.name, last, self.term_at(last)))

    def on_request_vote(self, request: RequestVote) -> RequestVoteReply:
        self.observe_term(request.term)
        last = self.last_index()
        up_to_date = (request.lastLogTerm, request.lastLogIndex) >= (self.term_at(last), last)
        free = self.votedFor in (None, request.candidateId)
        granted = request.term == self.currentTerm and free and up_to_date
        if granted:
            self.votedFor = request.candidateId
            self.persist()  # the vote
            reset_election_timer()  # for the candidate
        return RequestVoteReply(self.currentTerm, granted)

    def on_request_vote_reply(
        self, peer: str, request: RequestVote, reply: RequestVoteReply
    ) -> None:
        self.observe_term(reply.term)
        if self.role == "candidate" and request.term == self.currentTerm and reply.voteGranted:
            self.votes.add(peer)
            if self.is_majority(len(self.votes)):
                self.become_leader()

    def become_leader(self) -> None:
        self.role = "leader"
        self.nextIndex = {peer: self.last_index() + 1 for peer in self.peers}
        self.matchIndex = {peer: 0 for peer in self.peers}
        if NO_OP:
            self.append(None)
        self.broadcast(BATCH)

    def append(self, command: str | None) -> None:
        self.log.append(Entry(self.currentTerm, command))
        self.persist()  # the leader's entry

    def on_command(self, command: str) -> None:
        if self.role == "leader":
            self.append(command)
            self.broadcast(BATCH)

    def on_heartbeat_timeout(self) -> None:
        self.broadcast(0 if EMPTY_HEARTBEATS else BATCH)

    def broadcast(self, most: int) -> None:
        for peer in self.peers:
            self.send_entries(peer, most)

    def send_entries(self, peer: str, most: int) -> None:
        prev = self.nextIndex[peer] - 1
        term, entries = self.term_at(prev), self.log[prev : prev + most]
        send(peer, AppendEntries(self.currentTerm, self.name, prev, term, entries, self.commitIndex))

    def on_append_entries(self, request: AppendEntries) -> AppendEntriesReply:
        self.observe_term(request.term)
        if request.term < self.currentTerm:
            return AppendEntriesReply(self.currentTerm, False)
        self.role = "follower"
        reset_election_timer()  # for the leader
        prev = request.prevLogIndex
        if prev > self.last_index() or self.term_at(prev) != request.prevLogTerm:
            return AppendEntriesReply(self.currentTerm, False, self.conflict_index(prev))
        for index, entry in enumerate(request.entries, prev + 1):
            if index > self.last_index() or self.term_at(index) != entry.term:
                self.log[index - 1 :] = [entry]
                self.persist()  # the follower's entry
        self.commit(min(request.leaderCommit, prev + len(request.entries)))
        return AppendEntriesReply(self.currentTerm, True)

    def conflict_index(self, prev: int) -> int:
        if prev > self.last_index():
            return self.last_index() + 1
        return [entry.term for entry in self.log].index(self.term_at(prev)) + 1

    def on_append_entries_reply(
        self, peer: str, request: AppendEntries, reply: AppendEntriesReply
    ) -> None:
        self.observe_term(reply.term)
        if self.role != "leader" or request.term != self.currentTerm:
            return
        before = self.nextIndex[peer]
        if reply.success:
            confirmed = request.prevLogIndex + len(request.entries)
            self.matchIndex[peer] = max(self.matchIndex[peer], confirmed)
            self.nextIndex[peer] = self.matchIndex[peer] + 1
            self.advance_commit_index()
        elif request.prevLogIndex == before - 1:
            self.nextIndex[peer] = reply.conflictIndex if FAST_BACKTRACKING else before - 1
        behind = self.nextIndex[peer] <= self.last_index()
        if behind and (self.nextIndex[peer] != before or not request.entries):
            self.send_entries(peer, BATCH)

    def advance_commit_index(self) -> None:
        for index in range(self.last_index(), self.commitIndex, -1):
            copies = 1 + sum(match >= index for match in self.matchIndex.values())
            if self.is_majority(copies) and self.term_at(index) == self.currentTerm:
                self.commit(index)

    def commit(self, index: int) -> None:
        self.commitIndex = max(self.commitIndex, index)
        while self.lastApplied < self.commitIndex:
            self.lastApplied += 1
            apply(self.log[self.lastApplied - 1].command)


# ---- The loop: nothing below needs changing. ----

OUTPUTS: dict[str, Any] = {}  # Of the present step.


def send(to: str, request: RequestVote | AppendEntries) -> None:
    if isinstance(request, RequestVote):
        rpc, fields = "request_vote", {**vars(request)}
    elif isinstance(request, AppendEntries):
        rpc, fields = "append_entries", {**vars(request), "entries": write_log(request.entries)}
    else:
        raise TypeError(f"send takes a request, and a handler returns its reply: not {request!r}")
    OUTPUTS.setdefault("send", []).append({"to": to, "rpc": rpc, "request": fields})


def reset_election_timer() -> None:
    OUTPUTS["resetElectionTimer"] = True


def apply(command: str | None) -> None:
    OUTPUTS.setdefault("apply", []).append(command)


def save(value: Any) -> None:
    OUTPUTS["saved"] = pack(value)


class Packer(pickle.Pickler):
    """Writes equal values alike, so that dsx knows a state when it meets it again."""

    def __init__(self, out: io.BytesIO, log: list[Entry] | None) -> None:
        super().__init__(out)
        self.log = log  # It travels beside the pickle, where dsx can read it.
        self.sets: dict[int, list] = {}

    def persistent_id(self, value: Any) -> Any:
        if type(value) is str:
            return sys.intern(value)
        if type(value) is Entry:
            return (value.term, value.command)
        if type(value) is set:
            return self.sets.setdefault(id(value), sorted(value, key=repr))
        return () if value is self.log and value is not None else None


class Unpacker(pickle.Unpickler):
    def __init__(self, text: str, log: list[Entry] | None) -> None:
        super().__init__(io.BytesIO(base64.b64decode(text)))
        self.log = log
        self.sets: dict[int, set] = {}

    def persistent_load(self, value: Any) -> Any:
        if type(value) is list:
            return self.sets.setdefault(id(value), set(value))
        if type(value) is tuple:
            return Entry(*value) if value else self.log
        return value


def pack(value: Any, log: list[Entry] | None = None) -> str:
    out = io.BytesIO()
    try:
        Packer(out, log).dump(value)
    except (AttributeError, TypeError, pickle.PicklingError) as error:
        raise TypeError(f"dsx can copy only what pickle can, so no lambda or file: {error}") from None
    return base64.b64encode(out.getvalue()).decode()


def write_log(entries: list[Entry]) -> list[dict]:
    return [vars(entry).copy() for entry in entries]


def read_log(entries: list[dict]) -> list[Entry]:
    return [Entry(entry["term"], entry["command"]) for entry in entries]


def write_state(node: Node) -> dict:
    state = {name: getattr(node, name) for name in ("role", "currentTerm", "votedFor", "commitIndex")}
    return {**state, "log": write_log(node.log), "pickle": pack(node, node.log)}


def read_state(state: dict) -> Node:
    return Unpacker(state["pickle"], read_log(state["log"])).load()


def read_request(fields: dict) -> RequestVote | AppendEntries:
    if "entries" in fields:
        return AppendEntries(**{**fields, "entries": read_log(fields["entries"])})
    return RequestVote(**fields)


def step(q: dict) -> dict:
    OUTPUTS.clear()
    exercise, _, op = q["op"].partition(".")
    if exercise != "raft":
        raise NotImplementedError
    node = read_state(q["state"]) if "state" in q else Node(q["node"], q["nodes"])
    if op == "restart":
        node.restore(q["saved"] and Unpacker(q["saved"], None).load())
    elif op in ("election_timeout", "heartbeat_timeout"):
        getattr(node, "on_" + op)()
    elif op in ("request_vote", "append_entries"):
        reply = getattr(node, "on_" + op)(read_request(q["request"]))
        if not isinstance(reply, RequestVoteReply if op == "request_vote" else AppendEntriesReply):
            raise TypeError(f"on_{op} must return its reply, not {reply!r}")
        OUTPUTS["reply"] = vars(reply)
    elif op == "request_vote_reply":
        request, reply = read_request(q["request"]), RequestVoteReply(**q["reply"])
        node.on_request_vote_reply(q["from"], request, reply)
    elif op == "append_entries_reply":
        request, reply = read_request(q["request"]), AppendEntriesReply(**q["reply"])
        node.on_append_entries_reply(q["from"], request, reply)
    elif op == "command":
        node.on_command(q["command"])
    elif op != "start":
        raise NotImplementedError
    return {"state": write_state(node), **OUTPUTS}


def answer(request: dict) -> str:
    try:
        return json.dumps({"id": request["id"], "result": step(request)}, allow_nan=False)
    except NotImplementedError:
        return json.dumps({"id": request["id"], "unimplemented": True})
    except Exception as error:
        traceback.print_exc()
        return json.dumps({"id": request["id"], "error": f"{type(error).__name__}: {error}"})


def main() -> None:
    for line in sys.stdin.buffer:
        reply = answer(json.loads(line))
        sys.stderr.flush()
        REPLIES.write(reply + "\n")
        REPLIES.flush()


if __name__ == "__main__":
    main()
