// The timeline, and the page of one change.
"use strict";

const STATUS_FILTERS = new Map([
  ...["proposed", "approved", "needs_changes", "rejected", "withdrawn", "replaced"].map((status) => [status, (row) => row.status === status]),
  ["landed", (row) => row.landed],
  ["self-approved", (row) => row.self_approved],
  ["delegated", (row) => row.delegated_by.length],
]);
const CHANGE_TYPES = ["prompt_edit", "skill_update", "config_change", "policy_change"];
const FILES_A_PAGE = 20;

const changeLink = (row, ...children) => link({ change: row.change_id }, ...children);

function standing(row) {
  return joined([
    statusBadge(row.landed ? "landed" : row.status),
    row.self_approved && badge("self-approved", "warn"),
    row.witnessed.length > 0 && badge("witnessed"),
    row.delegated_by.length > 0 && badge("delegated", "warn"),
    row.imported && badge("imported"),
  ].filter(Boolean), " ");
}

function changeList(rows) {
  if (!rows.length) return empty("No change.");
  const list = el("ol.timeline");
  const draw = (row) => el("li",
    el("div.what",
      changeLink(row, el("bdi", row.headline || row.change_id)),
      el("div.muted", el("code", row.target), " · ", el("bdi", row.proposer), row.agent && ` (agent ${row.agent})`, ` · ${when(row.proposed_at)}`)),
    riskBadge(row.risk_level),
    el("div.standing", standing(row)));
  return [list, paged(list, rows, draw)];
}

// A form whose fields live in the address, so that a filtered view can be linked to.
function filtered(query, fields, draw) {
  const results = el("section.card");
  const update = () => {
    results.replaceChildren();
    fill(results, {}, [draw((name) => query.get(name) ?? "")]);
  };
  const oninput = ({ target: { name, value } }) => {
    if (value) query.set(name, value);
    else query.delete(name);
    history.replaceState(null, "", href(query));
    update();
  };
  fields.forEach((field) => (field.value = query.get(field.name) ?? ""));
  const labelled = fields.map((field) => el(field.type === "search" ? "label.wide" : "label", el("span", field.title), field));
  update();
  return [elWith("form.filters", { role: "search", oninput, onsubmit: (event) => event.preventDefault() }, labelled), results];
}

const searchField = (placeholder) => elWith("input", { type: "search", name: "q", title: "Search", placeholder });
const dayField = (name, title) => elWith("input", { type: "date", name, title });
const choiceField = (name, title, values) =>
  elWith("select", { name, title }, ["", ...values].map((value) => elWith("option", { value }, levelInWords(value).replace("_", " ") || "any")));
const matchCount = (count, noun) => elWith("p.muted", { role: "status" }, plural(count, noun));

function hasEveryWord(typed, texts) {
  const fold = (text) => text.normalize("NFKC").toLowerCase();
  const whole = typed && fold(texts.join("\n"));
  return fold(typed).split(/\s+/).every((word) => whole.includes(word));
}

async function changesPage(query) {
  const rows = await load("timeline");
  const fields = [
    searchField("Reason, file, person or id"),
    choiceField("status", "Status", STATUS_FILTERS.keys()),
    choiceField("risk", "Risk", RISK_LEVELS),
    choiceField("type", "Type", CHANGE_TYPES),
    dayField("since", "From"),
    dayField("until", "To"),
  ];
  return [heading("Changes"), filtered(query, fields, (given) => {
    const [typed, status, risk, type, since, until] = fields.map((field) => given(field.name));
    const found = rows.filter((row) =>
      (!status || STATUS_FILTERS.get(status)?.(row)) && (!risk || row.risk_level === risk) &&
      (!type || row.change_type === type) && row.proposed_at >= since && (!until || row.proposed_at.slice(0, 10) <= until) &&
      hasEveryWord(typed, [row.change_id, row.headline, row.target, row.proposer, row.agent, row.landed, ...row.paths, ...row.approvers]));
    return [matchCount(found.length, "change"), found.length > 0 && changeList(found)];
  })];
}

// By its id, by a start of it with or without `chg_`, or by its entry's hash.
async function changePage(query) {
  const typed = query.get("change").trim();
  let id = `chg_${typed.replace(/^chg_/i, "").toUpperCase()}`;
  if (!(await load(bundleOfChange(id))).rows.some((row) => row.change_id === id)) {
    const rows = (await load("timeline")).filter((row) => row.change_id.startsWith(id) || row.entry_hash === typed);
    if (!rows.length) return notFound(`No change here has the id ${typed}.`);
    if (rows.length > 1) return [heading(`Changes whose id starts with ${typed}`), card("", changeList(rows))];
    id = rows[0].change_id;
  }
  const bundle = await openBundle(bundleOfChange(id));
  const rows = bundle.rows.filter((row) => row.change_id === id);
  return [
    faultNotice(bundle.faults),
    rows.length > 1 && el("p.card.notice.warn", `${rows.length} different proposals claim this id. All are shown.`),
    await Promise.all(rows.map((row) => changeView(row, bundle))),
  ];
}

async function changeView(row, { records, blobs, moves }) {
  const proposal = records.find((one) => one.hash === row.entry_hash);
  if (!proposal) return faultNotice([new Error(`The entry of ${row.change_id} is missing or altered, so it is not shown.`)]);
  const { entry } = proposal;
  const answers = answersTo(proposal, records);
  const [title, ...more] = entry.rationale.split(/\r?\n/);
  const isWhole = title.length <= HEADLINE_CHARACTERS;
  const reason = isWhole ? more.join("\n").trim() : entry.rationale;
  return [
    faultNotice([...copyMismatches(row, proposal)].map((text) => new Error(`As this change is listed, ${text}.`))),
    heading(isWhole ? title : `${title.slice(0, HEADLINE_CHARACTERS)}…`, standing(row), " ", riskBadge(entry.risk_level), " ", el("code", entry.change_id)),
    card("", reason && prose(reason), changeFacts(row, proposal),
      el("p.controls", button("", "Download the record", () => download(row, [proposal, ...answers])))),
    entry.risk_flags.length > 0 && card("Risk flags", flagTable(entry.risk_flags)),
    await editViews(proposal, blobs, moves[proposal.hash] ?? []),
    card("Decisions", answers.length ? answers.map(answerView) : empty("None on this branch.")),
  ];
}

function changeFacts(row, proposal) {
  const { entry } = proposal;
  const related = (query, name) => isHash(entry[name]) && link({ [query]: entry[name] }, shortHash(entry[name]));
  return facts([
    ["Proposed by", isHash(entry.carries) ? [el("bdi", proposal.author), " ", badge("signed by whoever carried it")] : signedBy(proposal)],
    ["Proposed", when(entry.proposed_at)],
    ["Type", entry.change_type.replace("_", " ")],
    ["Approved by", approversOf(row)],
    ["Level delegated by", row.delegated_by.join(", ")],
    ["Landed", row.landed && [when(row.landed_at), " in ", shortHash(row.landed)]],
    ["Plan", related("plan", "plan") || related("plan", "submits_plan")],
    ["Replaces", related("change", "replaces")],
    ["Carries the edit and approvals of", related("change", "carries")],
    ["Reverts", related("change", "reverts")],
    ["Excuses", Array.isArray(entry.excuses) && entry.excuses.map((one) => el("div", one?.code, " ", el("code", one?.path)))],
    ["Entry", shortHash(proposal.hash, 16)],
  ]);
}

function flagTable(flags) {
  return table(["Severity", "Rule", "Evidence"], flags, (flag) => [
    riskBadge(flag.severity),
    [flag.title, el("div.muted", el("code", flag.rule), flag.path && [" · ", flag.path, flag.line && `:${asText(flag.line)}`])],
    [el("code", flag.evidence), flag.reason && el("div.muted", flag.reason)],
  ]);
}

async function editViews(proposal, blobs, moves) {
  const { entry } = proposal;
  const files = Object.entries((proposal.kind === "proposal" && entry.files) || {});
  if (!files.length) {
    return el("section.card.file", el("h2", el("code", entry.target), " ", badge("outside git")), diffView(entry.before, entry.after, entry.risk_flags));
  }
  const origins = originsOf(new Map(files), moves);
  const gone = new Set(origins.values());
  const edits = await Promise.all(files.filter(([path]) => !gone.has(path)).map(async ([path, { after }]) => {
    const origin = origins.get(path) ?? path;
    const file = { before: entry.files[origin].before, after };
    return { path, origin, file, before: await textOf(proposal, origin, "before", blobs), after: await textOf(proposal, path, "after", blobs) };
  }));
  const isBare = ({ path, origin, file }) => path !== origin && same(file.before, file.after);
  const bare = edits.filter(isBare);
  return [
    bare.length > 0 && card("Moved unchanged", table(["From", "To"], bare, ({ path, origin }) => [el("code", origin), link({ file: path }, el("code", path))])),
    pagedList(edits.filter((edit) => !isBare(edit)), (edit) => editView(entry, edit), FILES_A_PAGE),
  ];
}

// By new path, the old one. The site's word is taken only for a deletion and an addition that the entry has.
function originsOf(files, moves) {
  const isMove = ([old, fresh]) => files.get(old)?.before && !files.get(old).after && files.get(fresh)?.after && !files.get(fresh).before;
  return new Map(moves.filter(isMove).map(([old, fresh]) => [fresh, old]));
}

function editView(entry, { path, origin, file, before, after }) {
  const modes = [file.before?.mode, file.after?.mode];
  const how = !file.before ? `new, mode ${modes[1]}` : !file.after ? "deleted" : modes[0] !== modes[1] && `mode ${modes.join(" → ")}`;
  const note = (text) => el("p.muted.padded", text);
  const body = same(file.before, file.after) ? note("Unchanged.")
    : after === null ? note(`Binary, over 1 MiB or withheld, so it is not in this site. Its SHA-256 is ${file.after.sha256}.`)
    : [
      before === null ? note("The earlier content is not in this site, so all of the new one is shown.")
        : entry.masked && note("The earlier text is masked, and so is only the proposer's word."),
      diffView(before ?? "", after, entry.risk_flags.filter((flag) => flag.path === path)),
    ];
  return el("section.card.file", el("h2", link({ file: path }, el("code", path)), " ", how && badge(how)),
    origin !== path && el("p.muted.padded", "Moved from ", el("code", origin)), body);
}

function answerView(record) {
  const { decision, decided_at, created_at, rationale, supersedes } = record.entry;
  const isDecision = record.kind.endsWith("decision");
  return el("div.item",
    el("p", statusBadge(isDecision ? decision : record.kind === DISMISSAL ? "review ended" : "withdrawal"), " ", signedBy(record), el("span.muted", ` · ${when(isDecision ? decided_at : created_at)}`)),
    prose(rationale),
    supersedes && el("p.muted", "Supersedes ", el("code", supersedes)));
}

function download(row, records) {
  const record = {
    schema: CHANGE_SCHEMA,
    protocol: "change/1.0",
    exported_at: site.made_at,
    issuer: site.repository,
    change_id: row.change_id,
    status: row.status,
    chain_ok: site.chain_ok,
    chain_tip: site.tips[0],
    entries: records.map((one) => one.entry),
  };
  const url = URL.createObjectURL(new Blob([`${JSON.stringify(record, null, 2)}\n`], { type: "application/json" }));
  elWith("a", { href: url, download: `${row.change_id}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}
