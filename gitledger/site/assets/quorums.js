// Who has a say in a change, and how many must approve it. See "Status", "Quorums" and "The witness" in the format.
"use strict";

const INSTRUCTION_PATHS = ["AGENTS.md", "memory/DECISIONS.md", "memory/OPEN-QUESTIONS.md"];

const except = (names, ...others) => names.filter((name) => !others.includes(name));
const isNegation = (pattern) => pattern.startsWith("!");
const admitsOf = ({ entry }) => (Array.isArray(entry.admits) ? entry.admits.filter((one) => typeof one === "string") : []);
const hasReviewFlags = ({ entry: { review_flags: flags } }) => Boolean(flags) && (typeof flags !== "object" || Object.keys(flags).length > 0);
const reaches = (levels, threshold) =>
  Boolean(threshold) && levels.some((level) => RISK_LEVELS.indexOf(level) >= RISK_LEVELS.indexOf(threshold));

// The say in `change`, which is the original if it is a carry. `forms` are the proposal and those that it carries.
class Say {
  // New rules concern nobody further unless they are workable. Only a landing shows that, so others are read both ways.
  static async readings(forms, rules, blobs, hasLanded) {
    const plain = new Say(forms, rules, null);
    const withNext = (next) => (!next || rules.format < 2 ? [plain] : [new Say(forms, rules, next), ...(hasLanded ? [] : [plain])]);
    return rules.after(forms.at(-1), blobs).then(withNext).catch(() => [plain]);
  }

  constructor(forms, rules, next) {
    Object.assign(this, { forms, rules, next, change: forms.at(-1) });
    this.paths = [...filesOf(this.change).keys()];
    this.levels = forms.map((one) => one.entry.risk_level);
    this.proposer = rules.proposerOf(this.change);
    this.reviewers = rules.policy.reviewers.filter((name) => rules.people.has(name));
    this.ruleFiles = this.paths.filter((path) => rules.holdsRules(path));
    const rekeyed = next ? rekeyedBy(rules, next) : [];
    this.tables = rules.policy.owners.filter((table) => this.#concerns(table, rekeyed));
    this.isOfRulesAlone = Boolean(next) && this.paths.length === this.ruleFiles.length && !this.change.entry.excuses;
    this.rekeyed = this.isOfRulesAlone ? rekeyed.filter((name) => rules.people.has(name)) : [];
    this.forge = rules.format >= 2 ? rules.policy.forge : null;
    this.needsKeys = this.#isBeyondTheWitness(next);
    this.isKeysOnly = this.needsKeys && (Boolean(this.change.entry.excuses) || this.paths.length === this.ruleFiles.length);
  }

  // Whether this person's own signed objection holds the change back. Nobody has a veto on their own removal.
  canBlock(name) {
    const isDecider = [this.reviewers, ...this.tables.map((table) => table.reviewers)].flat().includes(name);
    return isDecider && (!this.isOfRulesAlone || this.next.people.has(name));
  }

  // In words, what keeps these approvals from being enough.
  *shortfalls({ approvers, witnessed }, records) {
    const signed = except(approvers, ...witnessed);
    const heard = approvers.filter((name) => signed.includes(name) || name !== this.proposer);
    for (const { able, number, standIns, inPerson } of this.#quorums()) {
      const inFavour = inPerson ? signed : heard;
      const count = able.filter((name) => inFavour.includes(name)).length;
      if (count >= number || (standIns.length && !except(standIns, ...inFavour).length)) continue;
      yield `it has ${count} of the ${number} approvals that the policy asks of ${able.join(", ")}${inPerson ? ", with personal keys" : ""}`;
    }
    yield* this.#unmetConditions(records);
  }

  *#unmetConditions(records) {
    const { change, rules, next, proposer } = this;
    if (change.entry.ledger_id !== rules.id) yield "it belongs to another ledger";
    const isNewKey = same(this.paths, [rules.prefix + RULE_FILES.signers]) && same(this.rekeyed, [proposer]) && next.owners.get(change.key) === proposer;
    if (rules.policy.proposers === "registered" && !rules.speaker(change) && !isNewKey) yield "its proposer is not registered";
    if (rules.format >= 2 && this.paths.length && (admitsOf(change).length || change.entry.submits_plan)) yield "it has files beside its entries or its plan";
    if (rules.format >= 2 && !admitsOf(change).every((hash) => records.has(hash))) yield "it admits an entry that is not here";
    const needsAPlan = reaches(this.levels, rules.policy.plan_required_from) && !change.entry.excuses && this.paths.length > this.ruleFiles.length;
    if (!needsAPlan) return;
    const draft = records.get(change.entry.plan)?.entry.submits_plan;
    const scope = [records.get(draft)?.entry.plan?.scopePaths].flat();
    const strays = [...filesOf(change)].filter(([path, file]) => !same(file.before, file.after) && !rules.holdsRules(path) && !planCovers(scope, path));
    if (!draft || (rules.format >= 2 && strays.length)) yield "it has no plan that covers it";
  }

  #quorums() {
    const everyone = (inPerson) => [null, ...this.tables].map((table) => this.#quorum(table, inPerson));
    if (this.isKeysOnly) return everyone(true);
    const inPerson = [...(reaches(this.levels, this.forge?.personal_keys_from) ? [null] : []), ...this.tables.filter((table) => this.forge && table.personal_keys)];
    const ordinary = everyone(false).map((one) => (this.rules.isWitnessed(this.change) && this.rules.speaker(this.change) ? this.#withoutAuthor(one) : one));
    return [...ordinary, ...(this.needsKeys ? everyone(true) : inPerson.map((table) => this.#quorum(table, true)))];
  }

  #quorum(table, inPerson) {
    const present = (names) => names.filter((name) => (inPerson ? this.rules.keyHolders : this.rules.people).has(name));
    const [reviewers, own] = [present(this.reviewers), present(table?.reviewers ?? this.reviewers)];
    const group = own.length ? own : reviewers;
    const number = own.length ? Math.min(table?.approvals ?? this.#needed(), own.length) : reviewers.length;
    const absent = group.filter((name) => this.rekeyed.includes(name));
    const standIns = table && group.length - absent.length < number ? except(reviewers, ...absent) : [];
    const others = except(group, this.proposer);
    const areEnough = (number > 1 ? except(others, ...this.rekeyed) : others).length >= number;
    return { able: areEnough ? others : group, number, standIns, inPerson };
  }

  // Nobody can review their own pull request.
  #withoutAuthor(quorum) {
    const [others, reviewers] = [except(quorum.able, this.proposer), except(this.reviewers, this.proposer)];
    if (others.length === quorum.able.length || !reviewers.length) return quorum;
    return others.length ? { ...quorum, able: others, number: Math.min(quorum.number, others.length) } : { able: reviewers, number: 1, standIns: [] };
  }

  #needed() {
    const { change, rules, levels } = this;
    const { approvals, plan_required_from: plansFrom } = rules.policy;
    if (change.entry.excuses || this.ruleFiles.length) return Math.max(1, ...Object.values(approvals));
    const needsOwnKey = reaches(levels, this.forge?.personal_keys_from) || this.#isBeyondTheWitness(null);
    const isKnown = needsOwnKey ? rules.signer(change) : rules.speaker(change);
    const isWeightyPlan = change.entry.submits_plan && (hasReviewFlags(change) || reaches(levels, "medium") || (rules.format >= 2 && plansFrom));
    const isFlagged = rules.format >= 2 && [this.forms[0], change].some(hasReviewFlags);
    return Math.max(!isKnown || isWeightyPlan || isFlagged ? 1 : 0, ...levels.map((level) => approvals[level]));
  }

  #concerns(table, rekeyed) {
    const { change, rules, next } = this;
    const owns = (paths) => paths.some((path) => matchesPatterns(table.paths, path));
    if (rules.format < 2) return owns(this.paths);
    const replaced = (change.entry.excuses ?? []).filter((one) => one.code === "state-replaced").map((one) => one.path);
    return owns([...this.paths, ...replaced, ...(admitsOf(change).length ? INSTRUCTION_PATHS : [])]) ||
      replaced.some((path) => rules.holdsRules(path)) ||
      [...filesOf(change)].some(([path, { after }]) => after && !after.mode.startsWith("100") && leadsThrough(table.paths, path)) ||
      Boolean(next && (table.reviewers.some((name) => rekeyed.includes(name)) || weakens(table, rules, next)));
  }

  #isBeyondTheWitness(next) {
    const { change, rules, forge, ruleFiles } = this;
    if (!forge) return false;
    if (change.entry.excuses || !this.paths.length) return true;
    if (next && same(ruleFiles, [rules.prefix + RULE_FILES.policy]) && onlyGovernsMore(rules, next)) return false;
    return ruleFiles.length > 0 && forge.personal_keys_for_rules;
  }
}

function rekeyedBy(old, next) {
  const lost = (one, other) => [...one].filter(([key, value]) => other.get(key) !== value);
  const byKey = [...lost(old.owners, next.owners), ...lost(next.owners, old.owners)].map(([, name]) => name);
  return [...new Set([...byKey, ...lost(old.accounts, next.accounts).map(([name]) => name)])];
}

// Whether `next` is `old` with further patterns, none with a `!`.
function onlyAdds(old, next) {
  let place = 0;
  return old.every((pattern) => (place = next.indexOf(pattern, place) + 1)) && same(old.filter(isNegation), next.filter(isNegation));
}

const couldGovernLess = (before, after) =>
  !onlyAdds(before.govern, after.govern) || !onlyAdds(after.exclude, before.exclude) || except(before.govern_folders_with, ...after.govern_folders_with).length > 0;

function weakens(table, old, next) {
  const [before, after] = [old.policy, next.policy];
  const isAsStrong = (other) => same(other.reviewers, table.reviewers) && other.approvals >= table.approvals && other.personal_keys >= table.personal_keys &&
    onlyAdds(table.paths, other.paths);
  const isMarker = (path) => before.govern_folders_with.map(caseFolded).includes(caseFolded(path.split("/").at(-1)));
  return (before.mode === "enforce" && after.mode !== "enforce") || except(before.protected, ...after.protected).length > 0 ||
    after.carry_approvals > before.carry_approvals || couldGovernLess(before, after) || handsToTheWitness(table.reviewers, old, next) ||
    !after.owners.some(isAsStrong) || except(after.exempt, ...before.exempt).some((path) => isMarker(path) || matchesPatterns(table.paths, path));
}

function handsToTheWitness(people, old, next) {
  const [before, after] = [old.policy.forge, next.policy.forge];
  if (!after) return false;
  const tied = people.filter((name) => next.accounts.has(name));
  if (!before || old.witness !== next.witness || before.url !== after.url) return tied.length > 0 || !after.personal_keys_for_rules;
  return tied.some((name) => old.accounts.get(name) !== next.accounts.get(name)) || before.personal_keys_for_rules > after.personal_keys_for_rules;
}

function onlyGovernsMore(old, next) {
  const theRest = ({ policy, witness, accounts }) => [
    without(policy, "govern", "govern_folders_with", "exclude", "exempt", "reviewers", "forge"), [...policy.reviewers].sort(),
    without(policy.forge ?? {}, "witness", "accounts"), witness, [...accounts].sort(),
  ];
  return same(theRest(old), theRest(next)) && !couldGovernLess(old.policy, next.policy) && !except(next.policy.exempt, ...old.policy.exempt).length;
}
