// Changes by risk over time, as stacked bars.
"use strict";

const MAX_BARS = 40;
const DAY = 86400000;
const isoDay = (days) => new Date(days * DAY).toISOString().slice(0, 10);
const monthsOf = (day) => Number(day.slice(0, 4)) * 12 + Number(day.slice(5, 7)) - 1;
const daysOf = (day) => Math.floor(Date.parse(day) / DAY);
const years = (count) => ({
  name: count === 1 ? "year" : `${count} years`,
  place: (day) => Math.floor(monthsOf(day) / 12 / count),
  label: (place) => String(place * count),
});
const CHART_UNITS = [
  { name: "day", place: daysOf, label: isoDay },
  // Day 0 was a Thursday, and weeks start on Monday.
  { name: "week", place: (day) => Math.floor((daysOf(day) + 3) / 7), label: (place) => isoDay(place * 7 - 3) },
  { name: "month", place: monthsOf, label: (place) => `${Math.floor(place / 12)}-${String(place % 12 + 1).padStart(2, "0")}` },
  ...[1, 10, 500].map(years),
];
const sum = (counts) => counts.reduce((total, count) => total + count, 0);

function chartBars(allDays) {
  const days = allDays.filter(([day]) => !Number.isNaN(daysOf(day)));
  const unit = CHART_UNITS.find((one) => one.place(days.at(-1)[0]) - one.place(days[0][0]) < MAX_BARS);
  const last = unit.place(days.at(-1)[0]);
  const first = Math.min(unit.place(days[0][0]), last - 6);
  const bars = Array.from({ length: last - first + 1 }, (_, place) =>
    ({ label: unit.label(first + place), counts: RISK_LEVELS.map(() => 0) }));
  for (const [day, counts] of days) {
    counts.forEach((count, level) => (bars[unit.place(day) - first].counts[level] += count));
  }
  return { unit, bars };
}

function riskChart(days) {
  const { unit, bars } = chartBars(days);
  const tallest = Math.max(...bars.map((bar) => sum(bar.counts)));
  const columns = bars.map(({ label, counts }, place) => {
    let top = 100;
    const blocks = counts.map((count, level) => {
      const height = (100 * count) / tallest;
      return count > 0 && svg("rect", { class: RISK_LEVELS[level], x: place + 0.14, y: (top -= height), width: 0.72, height });
    });
    const parts = counts.flatMap((count, level) => (count ? [`${number(count)} ${levelInWords(RISK_LEVELS[level])}`] : []));
    return svg("g", {}, svg("title", {}, `${label}: ${parts.join(", ") || "no change"}`), blocks);
  });
  const frame = { viewBox: `0 0 ${bars.length} 100`, preserveAspectRatio: "none", role: "img" };
  const figures = table([unit.name, ...RISK_LEVELS.map(levelInWords)], bars, ({ label, counts }) => [label, ...counts.map(number)]);
  return [
    el("p.legend", RISK_LEVELS.map((level) => link({ page: "changes", risk: level }, riskBadge(level)))),
    el("div.chart",
      el("div.scale", el("span", number(tallest)), el("span", "0")),
      svg("svg", { ...frame, "aria-label": `Changes proposed each ${unit.name}, by risk` }, columns),
      el("div.axis", el("span", bars[0].label), el("span", `proposed each ${unit.name}`), el("span", bars.at(-1).label))),
    el("details", el("summary", "As a table"), figures),
  ];
}
