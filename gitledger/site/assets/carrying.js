// A carry repeats another proposal's edit on a later base, and has its approvals. See "Carries" in the format.
"use strict";

const HUNK_CONTEXT = 3;
const MOST_HUNKS = 256;
const MOST_CARRIES = 32;
const MOST_CHANGES_BETWEEN = 1000;
const PROPOSERS_WORDS = ["target", "change_type", "rationale", "second_reading", "reverts", "completes_plan", "reverts_plan"];

// The proposals among a set of entries, as forms of edits, and the answers that bear on each.
class Edits {
  unchecked = new Set(); // Carries whose texts the site does not hold, such as those of a file that is not text.
  #repeated = new Map();

  // `holdsRules` says whether a path is a rule file.
  static async of(records, proposals, blobs, holdsRules) {
    const edits = Object.assign(new Edits(), { records, blobs, holdsRules });
    for (const one of proposals) edits.#repeated.set(one, await edits.#repeatedBy(one));
    edits.byId = groupBy([...records.values()], (one) => one.entry.change_id);
    edits.replaced = new Set(proposals.map((one) => one.entry.replaces));
    edits.forms = groupBy(proposals, (one) => edits.#originalOf(one));
    return edits;
  }

  // `carried` has the original last, and `answers` has the approvals that come with those.
  async about(proposal, rules, hasLanded) {
    const answersOf = (one) => answersTo(one, this.byId.get(one.entry.change_id));
    const repeated = this.#repeated.get(proposal);
    const mayCarry = repeated.length > 0 && rules.format >= 2 && rules.policy.carry_approvals && this.#mayFollow(proposal, repeated);
    const [carried, own, forms] = [mayCarry ? repeated : [], answersOf(proposal), this.forms.get(this.#originalOf(proposal))];
    const inherited = [
      ...carried.flatMap(answersOf).filter((one) => one.entry.decision === "approved"),
      ...forms.filter((one) => one !== proposal).flatMap(answersOf).filter((one) => one.kind !== "decision"),
    ];
    const says = proposal.kind === "proposal" ? await Say.readings([proposal, ...carried], rules, this.blobs, hasLanded) : [];
    const isReplaced = forms.some((one) => this.replaced.has(one.hash));
    return { proposal, carried, own, answers: [...own, ...inherited], says, isReplaced, hasLanded };
  }

  #originalOf(proposal) {
    return this.#repeated.get(proposal)?.at(-1) ?? proposal;
  }

  // The entries that a field leads to, one after another.
  #along(field, record) {
    const found = [];
    while ((record = record.kind === "proposal" && this.records.get(record.entry[field]))) found.push(record);
    return found;
  }

  #claimedBy(proposal) {
    const claimed = this.#along("carries", proposal);
    const last = claimed.at(-1)?.entry.carries;
    return claimed.length > MOST_CARRIES || (typeof last === "string" && last) ? [] : claimed;
  }

  async #repeatedBy(proposal) {
    const claimed = this.#claimedBy(proposal);
    for (const [place, earlier] of claimed.entries()) {
      if (!(await this.#repeats(claimed[place - 1] ?? proposal, earlier))) return [];
    }
    return claimed;
  }

  async #repeats(carry, earlier) {
    const edited = (one) => [...filesOf(one)].filter(([, file]) => !same(file.before, file.after)).map(([path]) => path).sort();
    const isPlain = (one) => edited(one).length > 0 && !one.entry.excuses && !one.entry.submits_plan && !admitsOf(one).length && ![...filesOf(one).keys()].some(this.holdsRules);
    const credit = ({ entry }) => ["ledger_id", "proposer", "agent", "plan", ...PROPOSERS_WORDS].map((name) => entry[name] ?? null);
    if (!isPlain(carry) || !isPlain(earlier) || carry.entry.replaces || !same(credit(carry), credit(earlier))) return false;
    if (!same([...filesOf(carry).keys()].sort(), edited(earlier)) || !same(edited(carry), edited(earlier))) return false;
    if (!reaches([carry.entry.risk_level], earlier.entry.risk_level)) return false;
    for (const path of edited(carry)) {
      const [ours, theirs] = [carry, earlier].map(({ entry }) => [entry.files[path].before, entry.files[path].after]);
      if (same(ours, theirs)) continue;
      const modes = [ours, theirs].map((versions) => versions.map((one) => one?.mode ?? ""));
      const hunks = isObject(carry.entry.hunks) && carry.entry.hunks[path];
      if (carry.entry.masked || earlier.entry.masked || !same(...modes) || !modes[0].every((mode) => mode.startsWith("100")) || !areHunks(hunks)) return false;
      const texts = [carry, earlier].flatMap((one) => ["before", "after"].map((side) => this.#bytes(one, path, side)));
      if (texts.includes(null)) this.unchecked.add(carry);
      else if (!isSameEdit(...texts, hunks)) return false;
    }
    return true;
  }

  // One character for each byte, since the format compares bytes.
  #bytes({ entry }, path, side) {
    const blob = this.blobs[entry.files[path][side].sha256];
    return !entry.in_blobs ? latin1(utf8(entry[side])) : blob === undefined ? null : atob(blob);
  }

  // Whether each base has all that the repeated proposals built on, and no form of their edit.
  #mayFollow(carry, repeated) {
    const original = repeated.at(-1);
    const claimedOriginal = (one) => this.#claimedBy(one).at(-1) ?? one;
    const givenUp = this.#along("replaces", original).map(claimedOriginal);
    return [...filesOf(carry)].every(([path, { base }]) => {
      const line = [];
      for (let setter = this.records.get(base); setter && line.length <= MOST_CHANGES_BETWEEN;) {
        line.push(setter);
        setter = setter.hash !== original.entry.files[path].base && this.records.get(filesOf(setter).get(path)?.base);
      }
      const passed = line.flatMap((setter) => [setter, ...this.#along("replaces", setter)]);
      const since = line.filter((setter) => setter.hash !== original.entry.files[path].base);
      return line.length <= MOST_CHANGES_BETWEEN && !passed.map(claimedOriginal).includes(original) &&
        !since.some((one) => givenUp.includes(claimedOriginal(one))) && repeated.every((one) => this.#startsFrom(line, one, path));
    });
  }

  // Whether its reviewers saw the edit on a real text. A change that was stacked on others may follow any forms of those.
  #startsFrom(line, change, path) {
    for (let steps = 0; steps < line.length; steps += 1) {
      const { base, before } = filesOf(change).get(path);
      const below = this.records.get(base);
      if (!below) return false;
      const baseline = new Map(Object.entries(below.kind === ADOPTION ? below.entry.baseline : {}));
      const file = filesOf(below).get(path);
      const given = file ? file.after : baseline.get(path);
      if (before?.mode !== given?.mode || before?.sha256 !== given?.sha256) return false;
      if (line.includes(below)) return true;
      if (!file || !line.some((setter) => this.#originalOf(setter) === this.#originalOf(below))) return false;
      change = below;
    }
    return false;
  }
}

const areHunks = (hunks) =>
  Array.isArray(hunks) && hunks.length <= MOST_HUNKS && hunks.every((one) => Array.isArray(one) && one.length === 3 && one.every(Number.isInteger));

function isSameEdit(base, result, before, after, hunks) {
  const [old, changed] = [before, after].map((text) => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const isContext = (one, other) => one.length === HUNK_CONTEXT && same(one, other);
  let [rebuilt, made, linesRead, baseRead] = [[], "", 0, 0];
  for (const [first, taken, given] of hunks) {
    rebuilt = rebuilt.concat(old.slice(linesRead, first));
    const [was, becomes] = [old.slice(first, first + taken), changed.slice(rebuilt.length, rebuilt.length + given)];
    const start = onlyPlace(was.join(""), base);
    const end = start + was.join("").length;
    if (was.length !== taken || becomes.length !== given) return false;
    if (first < linesRead || !was.length || start < baseRead || onlyPlace(was.join(""), before) < 0) return false;
    linesRead = first + taken;
    if (!isContext(was.slice(0, HUNK_CONTEXT), becomes.slice(0, HUNK_CONTEXT)) && (first || start)) return false;
    if (!isContext(was.slice(-HUNK_CONTEXT), becomes.slice(-HUNK_CONTEXT)) && (linesRead < old.length || end < base.length)) return false;
    rebuilt = rebuilt.concat(becomes);
    made += base.slice(baseRead, start) + becomes.join("");
    baseRead = end;
  }
  return same(rebuilt.concat(old.slice(linesRead)), changed) && made + base.slice(baseRead) === result;
}

// -1 unless these whole lines stand in the text exactly once.
function onlyPlace(lines, text) {
  const [wanted, whole] = [`\n${lines}`, `\n${text}`];
  if (!wanted.endsWith("\n")) return whole.endsWith(wanted) ? whole.length - wanted.length : -1;
  return whole.indexOf(wanted) === whole.lastIndexOf(wanted) ? whole.indexOf(wanted) : -1;
}
