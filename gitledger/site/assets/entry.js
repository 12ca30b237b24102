// One entry, as docs/format.md defines it. Shares no code with the Python.
"use strict";

const MAX_ENTRY_BYTES = 4 * 1024 * 1024;
const MAX_DEPTH = 32;
const CHANGE_SCHEMA = "cwi.change-record/1.0";

class Fault extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

const encoder = new TextEncoder();
const utf8 = (text) => encoder.encode(text);
const latin1 = (bytes) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
const toBase64 = (bytes) => btoa(latin1(bytes));
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const digest = async (name, bytes) => new Uint8Array(await crypto.subtle.digest(name, bytes));
const isHash = (value) => typeof value === "string" && /^[0-9a-f]{64}$/.test(value);
const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);
const without = (object, ...names) =>
  Object.fromEntries(Object.entries(object).filter(([name]) => !names.includes(name)));

async function sha256(bytes) {
  return Array.from(await digest("SHA-256", bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function canCheck() {
  try {
    await crypto.subtle.generateKey("Ed25519", false, ["sign"]);
    return true;
  } catch {
    return false;
  }
}

function canonical(value, depth = 1) {
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (depth > MAX_DEPTH) throw new Fault("record-not-canonical", "it is nested too deeply");
  if (Array.isArray(value)) return `[${value.map((item) => canonical(item, depth + 1))}]`;
  const members = Object.keys(value).sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key], depth + 1)}`);
  return `{${members}}`;
}

const WITNESSED_REVIEW = "git-chg.witnessed-review/1";
const DISMISSAL = "git-chg.witnessed-dismissal/1";

function kindOf(entry) {
  if (entry.schema === CHANGE_SCHEMA && ["proposal", "decision"].includes(entry.entry_type)) {
    return "signature" in entry || "ledger_id" in entry ? entry.entry_type : `imported-${entry.entry_type}`;
  }
  return typeof entry.schema === "string" && entry.schema.startsWith("git-chg.") ? entry.schema : "unknown";
}

// The entry, its kind, its links and the key that signed it. Throws a Fault unless all of it holds.
async function checkEntry(name, text) {
  if (utf8(text).length > MAX_ENTRY_BYTES) throw new Fault("record-too-large", "it is over 4 MiB");
  const entry = parseEntry(text);
  if (!isObject(entry) || `${canonical(entry)}\n` !== text) {
    throw new Fault("record-not-canonical", "it is not canonical JSON");
  }
  if ((await sha256(utf8(canonical(without(entry, "entry_hash"))))) !== entry.entry_hash) {
    throw new Fault("record-hash", "its content does not have the hash that it claims");
  }
  if (entry.entry_hash !== name) throw new Fault("record-path", "it is filed under another hash");
  const record = describeEntry(entry);
  await checkFields(record);
  if ("signature" in entry || !/^(imported-|unknown)/.test(record.kind)) {
    record.key = await signingKey(entry.signature, utf8(canonical(without(entry, "entry_hash", "signature"))));
  }
  return record;
}

function parseEntry(text) {
  try {
    return JSON.parse(text, (key, value) => {
      const isUnusable = typeof value === "string" ? !value.isWellFormed() : value === Infinity || value === -Infinity;
      if (isUnusable || !key.isWellFormed()) throw new RangeError("a lone surrogate, or a number beyond a double");
      return value;
    });
  } catch {
    throw new Fault("record-not-json", "it is not JSON");
  }
}

function describeEntry(entry) {
  const kind = kindOf(entry);
  const answers = kind === "decision" || kind === "git-chg.withdrawal/1" ? [entry.proposal_hash] : [];
  const links = [entry.prev_hash === "GENESIS" ? [] : [entry.prev_hash], entry.joins ?? [], answers].flat();
  const seen = claimsAWitness(entry, kind) ? entry.witnessed : null;
  const role = seen && kind === WITNESSED_REVIEW ? "decision" : kind;
  const author = entry[role.endsWith("proposal") ? "proposer" : role.endsWith("decision") ? "decider" : "author"];
  return { hash: entry.entry_hash, entry, kind: role, links, seen, author: typeof author === "string" ? author : "", key: null };
}

// An entry of any other form is valid, and claims nothing.
function claimsAWitness(entry, kind) {
  const { witnessed: seen } = entry;
  const areTexts = (...values) => values.every((one) => typeof one === "string");
  const matches = (pattern, ...values) => areTexts(...values) && values.every((one) => pattern.test(one));
  const isId = (start, value) => matches(new RegExp(`^${start}_[0-9A-HJKMNP-TV-Z]{26}$`), value);
  const isTime = (value) => matches(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/, value);
  if (!isObject(seen) || ![seen.account, seen.repository, seen.pull].every(Number.isInteger)) return false;
  if (!areTexts(seen.login, seen.url, seen.commit)) return false;
  if (kind === "proposal" || kind === "git-chg.withdrawal/1") return true;
  const isAboutAReview = isHash(entry.ledger_id) && isHash(entry.proposal_hash) && areTexts(entry.rationale) &&
    isId("chg", entry.change_id) && isId("dec", entry.decision_id) && (!("agent" in entry) || areTexts(entry.agent));
  if (kind === DISMISSAL) return isAboutAReview && areTexts(entry.author) && isTime(entry.created_at);
  return kind === WITNESSED_REVIEW && isAboutAReview && areTexts(entry.decider, seen.review) &&
    isTime(entry.decided_at) && ["approved", "needs_changes"].includes(entry.decision);
}

// Only the fields that links and shown texts rest on. `git chg verify` checks the rest of each kind's form.
async function checkFields({ entry, kind, links }) {
  if (typeof entry.entry_type !== "string" || !links.every(isHash)) {
    throw new Fault("record-schema", "it lacks its type or its links");
  }
  if (kind !== "proposal" || entry.in_blobs) return;
  for (const file of Object.values(entry.files ?? {})) {
    for (const side of entry.masked ? ["after"] : ["before", "after"]) {
      const fits = file[side] ? (await sha256(utf8(entry[side]))) === file[side].sha256 : entry[side] === "";
      if (!fits) throw new Fault("record-schema", `its "${side}" text is not the one that it names by hash`);
    }
  }
}

// UTF-8, or UTF-16 or UTF-32 with a byte order mark.
function decodeText(bytes) {
  const mark = latin1(bytes.subarray(0, 4));
  if (mark === "\xff\xfe\0\0" || mark === "\0\0\xfe\xff") {
    const view = new DataView(bytes.buffer, bytes.byteOffset + 4);
    const point = (_, place) => String.fromCodePoint(view.getUint32(4 * place, mark[0] !== "\0"));
    return Array.from({ length: bytes.length / 4 - 1 }, point).join("");
  }
  const encoding = mark.startsWith("\xff\xfe") ? "utf-16le" : mark.startsWith("\xfe\xff") ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}
