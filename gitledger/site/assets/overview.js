// The first page: the result, drift, and then the ledger at a glance.
"use strict";

const DRIFT_COLUMNS = ["File", "From", "Until", "Outcome"];

function overviewPage() {
  const { problems, warnings, drift, runs } = site.findings;
  const changes = sum(Object.values(site.statuses));
  return [
    elWith("h1.unseen", {}, "Overview"),
    el("div.pair", reportedResult(), verifyPanel()),
    problems.count > 0 && card("Problems", findingList(problems.first), allFindings(problems)),
    card("Drift", drift.count ? [driftTable(drift.first), allFindings(drift)] : empty(runs.count ? "None, apart from the runs of commits below." : "None. No governed file has differed from its approved content since the ledger began.")),
    runs.count > 0 && el("details.card", el("summary", `${plural(runs.count, "change")} with commits before the approval`), runsTable(runs.first), allFindings(runs)),
    warnings.count > 0 && el("details.card", el("summary", plural(warnings.count, "warning")), findingList(warnings.first), allFindings(warnings)),
    el("div.tiles",
      tile(changes, "Changes", { page: "changes" }),
      ...[["approved", "Approved"], ["proposed", "Waiting"], ["rejected", "Rejected"]].map(([status, label]) =>
        tile(site.statuses[status] ?? 0, label, { page: "changes", status })),
      tile(site.files, "Files", { page: "files" })),
    changes > 0 && card("Changes by risk", riskChart(site.days)),
    card("Latest changes", changeList(site.recent), changes > site.recent.length && el("p", link({ page: "changes" }, `All ${number(changes)} changes`))),
  ];
}

function reportedResult() {
  const { problems, warnings } = site.findings;
  const said = site.ok
    ? `found ${plural(site.count, "entry", "entries")} intact, and every governed file as approved.`
    : `found ${plural(problems.count, "problem")}.`;
  return elWith(`section.card.verdict.${site.ok ? "good" : "bad"}`, { id: "reported" },
    el("h2", site.ok ? "Verified when this site was built" : "Verification failed when this site was built"),
    el("p", "Its publisher reports that ", el("code", "git chg verify"), ` ${said}`, warnings.count > 0 && ` It gave ${plural(warnings.count, "warning")}.`),
    !site.protected && el("p.caution", "This is not the tip of a protected branch."),
    facts([["Built", when(site.made_at)], ["Commit", el("code", site.commit)], ["Ledger id", el("code", site.ledger_id)]]));
}

const tile = (count, label, query) => elWith("a.card.tile", { href: href(query) }, el("strong", number(count)), label);
const allFindings = ({ count, first }) => count > first.length && el("p", link({ page: "findings" }, `All ${number(count)}`));

function findingList(findings) {
  return table(["Finding", "Where"], findings, ({ code, message, path, commit }) =>
    [[message, " ", el("code", code)], [path && el("code", path), commit && [" in ", shortHash(commit)]]]);
}

const moment = (time, commit) => [when(time), " ", shortHash(commit, 7)];

function runsTable(runs) {
  const meaning = "A rebase or a fast-forward brought these files before their approval. History cannot show whether those commits were ever the branch's tip.";
  return [el("p.muted", meaning), table(["Change", "From", "Landed"], runs, (one) =>
    [link({ change: one.change_id }, one.paths.join(", ")), moment(one.since_at, one.since), moment(one.until_at, one.until)])];
}

function driftTable(stretches) {
  return table(DRIFT_COLUMNS, stretches, (one) => [
    link({ file: one.path }, one.path),
    moment(one.since_at, one.since),
    one.until ? moment(one.until_at, one.until) : "now",
    !one.until ? badge("still not as approved", "bad") : badge(one.approved_later ? "approved afterwards" : "never approved", "warn"),
  ]);
}

async function findingsPage() {
  const { problems, warnings, drift, runs } = await load("findings");
  return [
    heading("Findings", "As the publisher's run of git chg verify reported them."),
    problems.length > 0 && card("Problems", findingList(problems)),
    card("Drift", drift.length ? driftTable(drift) : empty("None.")),
    runs.length > 0 && card("Commits before the approval", runsTable(runs)),
    warnings.length > 0 && card("Warnings", findingList(warnings)),
  ];
}
