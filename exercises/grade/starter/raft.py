"""Your Raft, after Figure 2 of the paper. Write it in three steps, and grade each:

    dsx grade raft-elections -- python3 raft.py
    dsx grade raft-replication -- python3 raft.py
    dsx grade raft-persistence -- python3 raft.py

What still raises NotImplementedError is reported as not attempted. print() goes to your log,
which dsx shows with a failure. For the full rules, run: dsx help grade-raft

Keep all that a node knows in attributes of self: dsx copies nodes to try every order of events.
Use no global or class variable, clock, random number or thread. dsx runs the timers.
"""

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
    """You may add fields to a reply, such as a conflictIndex."""

    term: int
    success: bool


class Node:
    """One server. Its handlers act through four functions:

    send(to, request)       sends a RequestVote or an AppendEntries
    reset_election_timer()  starts the election timeout again
    apply(command)          hands a committed command to the state machine
    save(value)             replaces what is on disk, for restore()

    Requests and replies may be delayed, lost, duplicated and reordered.
    """

    def __init__(self, name: str, nodes: list[str]) -> None:
        self.name = name
        self.peers = [node for node in nodes if node != name]
        # dsx reads these five after every step.
        self.role: Literal["follower", "candidate", "leader"] = "follower"
        self.currentTerm = 0
        self.votedFor: str | None = None
        self.log: list[Entry] = []  # The paper counts from 1: entry i is self.log[i - 1].
        self.commitIndex = 0
        # The rest is yours to change.
        self.lastApplied = 0
        self.nextIndex: dict[str, int] = {}
        self.matchIndex: dict[str, int] = {}

    def last_index(self) -> int:
        return len(self.log)

    def term_at(self, index: int) -> int:
        """The term of an entry, or 0 at index 0."""
        if not 0 <= index <= len(self.log):
            raise IndexError(f"a log of {len(self.log)} entries has no index {index}")
        return self.log[index - 1].term if index else 0

    # ---- elections ----

    def on_election_timeout(self) -> None:
        """Called on a follower or a candidate: start an election."""
        raise NotImplementedError

    def on_request_vote(self, request: RequestVote) -> RequestVoteReply:
        raise NotImplementedError

    def on_request_vote_reply(
        self, peer: str, request: RequestVote, reply: RequestVoteReply
    ) -> None:
        """The peer answers a request that this node sent, perhaps many terms ago."""
        raise NotImplementedError

    def on_heartbeat_timeout(self) -> None:
        """Called on a leader: send AppendEntries to every peer."""
        raise NotImplementedError

    # ---- elections need only the terms of these two, and replication needs the rest ----

    def on_append_entries(self, request: AppendEntries) -> AppendEntriesReply:
        raise NotImplementedError

    def on_append_entries_reply(
        self, peer: str, request: AppendEntries, reply: AppendEntriesReply
    ) -> None:
        """The peer answers a request that this node sent, perhaps many terms ago."""
        raise NotImplementedError

    # ---- replication ----

    def on_command(self, command: str) -> None:
        """A leader appends a client's command to its log. Any other node ignores it."""
        raise NotImplementedError

    # ---- persistence ----

    def restore(self, saved: Any) -> None:
        """Called on a new Node after a crash, with the value last saved, or None."""
        raise NotImplementedError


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
