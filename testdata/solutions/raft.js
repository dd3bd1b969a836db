// A correct Raft, with a switch for each choice that Figure 2 leaves open. Unlike the Python one,
// it advances nextIndex as it sends, and saves at the end of every handler.
"use strict";

// Keeps console.log out of the replies.
const writeReply = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

class NotAttempted extends Error {}

const NO_OP = false;
const BATCH = 64;
const FAST_BACKTRACKING = false;

class RaftNode {
  constructor(name, nodes) {
    this.name = name;
    this.peers = nodes.filter((node) => node !== name);
    this.role = "follower";
    this.currentTerm = 0;
    this.votedFor = null;
    this.log = [];
    this.commitIndex = 0;
    this.lastApplied = 0;
    this.votes = new Set();
    this.progress = new Map();
  }

  termAt(index) {
    return index === 0 ? 0 : this.log[index - 1]?.term;
  }

  persist() {
    save({ currentTerm: this.currentTerm, votedFor: this.votedFor, log: this.log });
  }

  restore(saved) {
    Object.assign(this, saved);
  }

  /** Moves to a later term, and returns whether the message is of the current one. */
  isCurrent(message) {
    if (message.term > this.currentTerm) {
      Object.assign(this, { role: "follower", currentTerm: message.term, votedFor: null });
      resetElectionTimer();
      this.persist();
    }
    return message.term === this.currentTerm;
  }

  onElectionTimeout() {
    Object.assign(this, { role: "candidate", votedFor: this.name, votes: new Set([this.name]) });
    const term = ++this.currentTerm;
    const lastLogIndex = this.log.length;
    for (const peer of this.peers) {
      send(peer, { term, candidateId: this.name, lastLogIndex, lastLogTerm: this.termAt(lastLogIndex) });
    }
    this.persist();
  }

  onRequestVote(request) {
    const lead = request.lastLogTerm - this.termAt(this.log.length) || request.lastLogIndex - this.log.length;
    const voteGranted =
      this.isCurrent(request) && lead >= 0 && (this.votedFor ?? request.candidateId) === request.candidateId;
    if (voteGranted) {
      this.votedFor = request.candidateId;
      resetElectionTimer();
    }
    this.persist();
    return { term: this.currentTerm, voteGranted };
  }

  onRequestVoteReply(peer, request, reply) {
    if (!this.isCurrent(reply) || this.role !== "candidate" || !reply.voteGranted) return;
    if (2 * this.votes.add(peer).size <= this.peers.length + 1) return;
    this.role = "leader";
    this.progress = new Map(this.peers.map((name) => [name, { next: this.log.length + 1, match: 0 }]));
    if (NO_OP) this.onCommand(null);
    else this.onHeartbeatTimeout();
  }

  onCommand(command) {
    if (this.role !== "leader") return;
    this.log.push({ term: this.currentTerm, command });
    this.onHeartbeatTimeout();
    this.persist();
  }

  onHeartbeatTimeout() {
    for (const peer of this.peers) this.sendEntries(peer);
  }

  sendEntries(peer) {
    const progress = this.progress.get(peer);
    const prevLogIndex = progress.next - 1;
    const entries = this.log.slice(prevLogIndex, prevLogIndex + BATCH);
    progress.next += entries.length;
    send(peer, {
      term: this.currentTerm,
      leaderId: this.name,
      prevLogIndex,
      prevLogTerm: this.termAt(prevLogIndex),
      entries,
      leaderCommit: this.commitIndex,
    });
  }

  onAppendEntries(request) {
    const { prevLogIndex, entries } = request;
    if (!this.isCurrent(request)) return { term: this.currentTerm, success: false };
    this.role = "follower";
    resetElectionTimer();
    if (this.termAt(prevLogIndex) !== request.prevLogTerm) {
      const first = this.log.findIndex((entry) => entry.term === this.termAt(prevLogIndex));
      return { term: this.currentTerm, success: false, conflictIndex: 1 + (first < 0 ? this.log.length : first) };
    }
    const held = entries.findIndex((entry, i) => entry.term !== this.termAt(prevLogIndex + i + 1));
    if (held >= 0) this.log = [...this.log.slice(0, prevLogIndex + held), ...entries.slice(held)];
    if (request.leaderCommit > this.commitIndex) {
      this.commit(Math.min(request.leaderCommit, prevLogIndex + entries.length));
    }
    this.persist();
    return { term: this.currentTerm, success: true };
  }

  onAppendEntriesReply(peer, request, reply) {
    if (!this.isCurrent(reply) || this.role !== "leader" || request.term !== this.currentTerm) return;
    const progress = this.progress.get(peer);
    if (reply.success) {
      progress.match = Math.max(progress.match, request.prevLogIndex + request.entries.length);
      progress.next = Math.max(progress.next, progress.match + 1);
      const matches = [this.log.length, ...[...this.progress.values()].map((p) => p.match)].sort((a, b) => b - a);
      const held = matches[matches.length >> 1];
      if (held > this.commitIndex && this.termAt(held) === this.currentTerm) this.commit(held);
    } else if (request.prevLogIndex > progress.match) {
      progress.next = Math.max(progress.match + 1, FAST_BACKTRACKING ? reply.conflictIndex : request.prevLogIndex);
    }
    if (progress.next <= this.log.length) this.sendEntries(peer);
  }

  commit(index) {
    this.commitIndex = index;
    while (this.lastApplied < index) apply(this.log[this.lastApplied++].command);
  }
}

// ---- The loop: nothing below needs changing. ----

/** @type {{send: unknown[], apply: unknown[], [field: string]: unknown}} Of the present step. */
let outputs;

/**
 * @param {string} to
 * @param {RequestVote | AppendEntries} request
 */
function send(to, request) {
  const rpc = "candidateId" in request ? "request_vote" : "append_entries";
  outputs.send.push({ to, rpc, request: pack(request) });
}

function resetElectionTimer() {
  outputs.resetElectionTimer = true;
}

/** @param {string | null} command */
function apply(command) {
  outputs.apply.push(command);
}

/** @param {unknown} value */
function save(value) {
  outputs.saved = pack(value);
}

/**
 * Copies a value into what JSON can carry, and refuses what would not come back the same.
 * @param {any} value
 * @param {string} name Its place, for an error.
 * @returns {any}
 */
function pack(value, name = "a value") {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (Number.isFinite(value)) return value;
  if (Array.isArray(value)) return value.map((item) => pack(item, name));
  if (value instanceof Set) return { $set: pack([...value].sort(), name) };
  if (value instanceof Map) return { $map: pack([...value].sort(), name) };
  if (value === undefined || Object.getPrototypeOf(value) !== Object.prototype) {
    const kind = typeof value === "object" ? `a ${value.constructor?.name}` : String(value);
    throw new TypeError(`${name} is ${kind}, which dsx cannot copy`);
  }
  const copy = { ...value };
  for (const key in copy) {
    if (copy[key] !== undefined) copy[key] = pack(copy[key], key);
  }
  return copy;
}

/**
 * Undoes pack. A reviver of JSON.parse would be several times slower.
 * @param {any} value
 * @returns {any}
 */
function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(unpack);
  for (const key in value) value[key] = unpack(value[key]);
  if (value.$set) return new Set(value.$set);
  return value.$map ? new Map(value.$map) : value;
}

/** @type {Record<string, (node: RaftNode, q: any) => unknown>} */
const handlers = {
  "raft.start": () => {},
  "raft.restart": (node, q) => node.restore(q.saved),
  "raft.election_timeout": (node) => node.onElectionTimeout(),
  "raft.heartbeat_timeout": (node) => node.onHeartbeatTimeout(),
  "raft.request_vote": (node, q) => (outputs.reply = pack(node.onRequestVote(q.request), "the reply")),
  "raft.append_entries": (node, q) => (outputs.reply = pack(node.onAppendEntries(q.request), "the reply")),
  "raft.request_vote_reply": (node, q) => node.onRequestVoteReply(q.from, q.request, q.reply),
  "raft.append_entries_reply": (node, q) => node.onAppendEntriesReply(q.from, q.request, q.reply),
  "raft.command": (node, q) => node.onCommand(q.command),
};

/** @param {any} q */
function step(q) {
  if (!(q.op in handlers)) throw new NotAttempted();
  outputs = { send: [], apply: [] };
  const node = q.state ? Object.setPrototypeOf(q.state, RaftNode.prototype) : new RaftNode(q.node, q.nodes);
  handlers[q.op](node, q);
  return { state: pack({ ...node }), ...outputs };
}

async function main() {
  const { createInterface } = await import("node:readline");
  createInterface({ input: process.stdin }).on("line", (line) => {
    const request = unpack(JSON.parse(line));
    let outcome;
    try {
      outcome = { result: step(request) };
    } catch (error) {
      const unimplemented = error instanceof NotAttempted;
      if (!unimplemented) console.error(error);
      outcome = unimplemented ? { unimplemented } : { error: String(error) };
    }
    writeReply(JSON.stringify({ id: request.id, ...outcome }) + "\n");
  });
}

main();
