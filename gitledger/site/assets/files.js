// The governed files, and each one's history and blame.
"use strict";

const WITHHELD = new Map([
  ["absent", "This file is not in the commit."],
  ["large", "This file is over 1 MiB, so its text is not in this site."],
  ["secret", "This file holds a likely secret, so its text is not in this site."],
  ["not-text", "This file is not text."],
  ["not-governed", "This file is no longer governed."],
]);

const fileState = (file) =>
  file.drift ? badge("not as approved", "bad") : file.deleted ? badge("deleted") : badge("as approved", "good");

async function filesPage(query) {
  const [files, rows] = await Promise.all([load("files"), load("timeline")]);
  const byHash = new Map(rows.map((row) => [row.entry_hash, row]));
  const setter = (row, file) => (row ? changeLink(row, row.headline) : file.deleted ? "nothing" : "the adoption");
  return [heading("Files"), filtered(query, [searchField("Path")], (given) => {
    const found = files.filter((file) => hasEveryWord(given("q"), [file.path]));
    return [matchCount(found.length, "file"), table(["File", "State", "Last set by"], found, (file) =>
      [link({ file: file.path }, el("code", file.path)), fileState(file), setter(byHash.get(file.set_by), file)])];
  })];
}

async function filePage(query) {
  const path = query.get("file");
  const [files, rows, findings] = await Promise.all(["files", "timeline", "findings"].map(load));
  const file = files.find((one) => one.path === path);
  const history = rows.filter((row) => row.paths.includes(path));
  const drift = findings.drift.filter((one) => one.path === path);
  if (!file && !history.length && !drift.length) return notFound(`The ledger says nothing of ${path}.`);
  const text = file && (await load(`texts-${file.texts}`)).find((one) => one.path === path);
  return [
    heading(path, file ? fileState(file) : badge("never landed")),
    drift.length > 0 && card("Drift", driftTable(drift)),
    text && el("section.card.file", el("h2", "Blame"), text.withheld ? el("p.muted.padded", WITHHELD.get(text.withheld)) : blameView(text, rows)),
    card("History", history.length ? changeList(history) : empty("No change has been proposed to this file.")),
  ];
}

function blameView({ content, blame }, rows) {
  const byHash = new Map(rows.map((row) => [row.entry_hash, row]));
  const starts = new Map(blame);
  const lines = splitLines(decodeText(fromBase64(content)).replaceAll("\r\n", "\n"));
  const body = el("tbody");
  const draw = (line, place) => el(starts.has(place) ? "tr.run" : "tr",
    el("td.origin", starts.has(place) && origin(starts.get(place), byHash)), el("td.number", place + 1), el("td.text", line));
  return [el("table.code", body), paged(body, lines, draw, DIFF_PAGE)];
}

function origin(hash, byHash) {
  const row = byHash.get(hash);
  if (!row) return hash ? el("span.muted", "At adoption") : badge("not approved", "bad");
  const by = row.approvers.length ? `${row.self_approved ? "self-" : ""}approved by ${approversOf(row)}` : "delegated";
  return [changeLink(row, row.headline), el("div.muted", by)];
}
