// Your Raft, after Figure 2 of the paper. Write it in three steps, and grade each:
//
//     dsx grade raft-elections -- node raft.js
//     dsx grade raft-replication -- node raft.js
//     dsx grade raft-persistence -- node raft.js
//
// What still throws NotAttempted is reported as not attempted. console.log goes to your log,
// which dsx shows with a failure. For the full rules, run: dsx help grade-raft
//
// Keep all that a node knows in public fields of this, as plain objects, arrays, Sets and Maps: dsx
// copies nodes to try every order of events. Use no global or static variable, clock, random
// number or promise. dsx runs the timers.
"use strict";

// Keeps console.log out of the replies.
const writeReply = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

class NotAttempted extends Error {}

/**
 * @typedef {{term: number, command: string | null}} Entry The command of a no-op is null.
 * @typedef {{term: number, candidateId: string, lastLogIndex: number, lastLogTerm: number}} RequestVote
 * @typedef {{term: number, voteGranted: boolean}} RequestVoteReply
 * @typedef {{term: number, leaderId: string, prevLogIndex: number, prevLogTerm: number,
 *   entries: Entry[], leaderCommit: number}} AppendEntries
 * @typedef {{term: number, success: boolean}} AppendEntriesReply You may add fields to a reply,
 *   such as a conflictIndex.
 */

/**
 * One server. Its handlers act through four functions:
 *
 *     send(to, request)     sends a RequestVote or an AppendEntries
 *     resetElectionTimer()  starts the election timeout again
 *     apply(command)        hands a committed command to the state machine
 *     save(value)           replaces what is on disk, for restore()
 *
 * Requests and replies may be delayed, lost, duplicated and reordered.
 */
class RaftNode {
  /**
   * @param {string} name
   * @param {string[]} nodes
   */
  constructor(name, nodes) {
    this.name = name;
    this.peers = nodes.filter((node) => node !== name);
    // dsx reads these five after every step.
    /** @type {"follower" | "candidate" | "leader"} */
    this.role = "follower";
    this.currentTerm = 0;
    /** @type {string | null} */
    this.votedFor = null;
    /** @type {Entry[]} The paper counts from 1: entry i is this.log[i - 1]. */
    this.log = [];
    this.commitIndex = 0;
    // The rest is yours to change.
    this.lastApplied = 0;
    /** @type {Record<string, number>} */
    this.nextIndex = {};
    /** @type {Record<string, number>} */
    this.matchIndex = {};
  }

  lastIndex() {
    return this.log.length;
  }

  /**
   * @param {number} index
   * @returns {number} The term of an entry, or 0 at index 0.
   */
  termAt(index) {
    if (!(index >= 0 && index <= this.log.length)) {
      throw new RangeError(`a log of ${this.log.length} entries has no index ${index}`);
    }
    return index === 0 ? 0 : this.log[index - 1].term;
  }

  // ---- elections ----

  /** Called on a follower or a candidate: start an election. */
  onElectionTimeout() {
    throw new NotAttempted();
  }

  /**
   * @param {RequestVote} request
   * @returns {RequestVoteReply}
   */
  onRequestVote(request) {
    throw new NotAttempted();
  }

  /**
   * The peer answers a request that this node sent, perhaps many terms ago.
   * @param {string} peer
   * @param {RequestVote} request
   * @param {RequestVoteReply} reply
   */
  onRequestVoteReply(peer, request, reply) {
    throw new NotAttempted();
  }

  /** Called on a leader: send AppendEntries to every peer. */
  onHeartbeatTimeout() {
    throw new NotAttempted();
  }

  // ---- elections need only the terms of these two, and replication needs the rest ----

  /**
   * @param {AppendEntries} request
   * @returns {AppendEntriesReply}
   */
  onAppendEntries(request) {
    throw new NotAttempted();
  }

  /**
   * The peer answers a request that this node sent, perhaps many terms ago.
   * @param {string} peer
   * @param {AppendEntries} request
   * @param {AppendEntriesReply} reply
   */
  onAppendEntriesReply(peer, request, reply) {
    throw new NotAttempted();
  }

  // ---- replication ----

  /**
   * A leader appends a client's command to its log. Any other node ignores it.
   * @param {string} command
   */
  onCommand(command) {
    throw new NotAttempted();
  }

  // ---- persistence ----

  /**
   * Called on a new RaftNode after a crash.
   * @param {any} saved The value last saved, or null.
   */
  restore(saved) {
    throw new NotAttempted();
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
