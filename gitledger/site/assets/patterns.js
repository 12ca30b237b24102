// Path patterns. For the policy's, see "Governed paths" in the format.
"use strict";

const PATTERN_TOKEN = /\\.|\[(?:[!^]|(?![!^]))(?:\]|(?!\]))(?:\\.|[^\]\\])*\]|\*+|./gsu;
const compiledPatterns = new Map();

// JavaScript has no case folding. This gives the same for every letter but the dotless i, which is kept apart.
const caseFolded = (text) => text.normalize("NFC").replace(/[^ı]/gu, (one) => one.toLowerCase().toUpperCase().toLowerCase());

// The last pattern that matches decides.
function matchesPatterns(patterns, path) {
  const decisive = patterns.findLast((pattern) => {
    if (!compiledPatterns.has(pattern)) compiledPatterns.set(pattern, patternExpression(partsOf(pattern.replace(/^!/, "")), "(?:/.*)?"));
    return compiledPatterns.get(pattern).test(caseFolded(path));
  });
  return decisive !== undefined && !decisive.startsWith("!");
}

// Whether a pattern names `path` as a folder on the way to what it matches.
function leadsThrough(patterns, path) {
  const starts = patterns.filter((one) => !one.startsWith("!")).map(partsOf).flatMap((parts) => parts.slice(1).map((_, last) => parts.slice(0, last + 1)));
  return starts.some((parts) => parts.at(-1) !== "**" && patternExpression(parts, "").test(caseFolded(path)));
}

// A plan's patterns are simpler: only a leading `**/`, a trailing `/` and a trailing `.*` are special.
function planCovers(scope, path) {
  const tails = path.split("/").map((_, first, parts) => parts.slice(first).join("/"));
  const fits = (pattern, tail) => tail === pattern || (pattern.endsWith("/") && tail.startsWith(pattern)) ||
    (pattern.endsWith(".*") && tail.startsWith(pattern.slice(0, -1)) && !tail.slice(pattern.length - 1).includes("/"));
  return scope.some((one) => typeof one === "string" && (fits(one, path) || (one.startsWith("**/") && tails.some((tail) => fits(one.slice(3), tail)))));
}

function partsOf(pattern) {
  const body = caseFolded(pattern).replace(/\/+$/, "");
  return [...(body.includes("/") ? [] : ["**"]), ...body.split("/").filter(Boolean)];
}

function patternExpression(parts, below) {
  const name = (part) => part.replace(PATTERN_TOKEN, tokenExpression);
  const folders = parts.slice(0, -1).map((part) => (part === "**" ? "(?:[^/]+/)*" : `${name(part)}/`));
  return new RegExp(`^${folders.join("")}${name(parts.at(-1))}${below}$`, "su");
}

function tokenExpression(token) {
  const literal = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;
  if (token[0] === "*") return "[^/]*";
  if (token === "?") return "[^/]";
  if (token[0] !== "[" || token.length === 1) return literal([...token].at(-1));
  const isNegated = "!^".includes(token[1]);
  const members = token.slice(isNegated ? 2 : 1, -1).replace(/\\?(.)(?:-\\?(.))?/gsu, (_, first, last) => `${literal(first)}-${literal(last ?? first)}`);
  return `(?!/)[${isNegated ? "^" : ""}${members}]`;
}
