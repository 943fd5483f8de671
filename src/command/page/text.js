// Numbers and names as the page shows them, and the elements that hold them. Names only ever become text nodes.

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== null));
  return made;
}

const quiet = (text) => element("span", "quiet", text);
const note = (text) => element("p", "quiet", text);
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const largest = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);
const count = (number) => Math.round(number).toLocaleString("en");
const plural = (number, one, many = one + "s") => `${count(number)} ${number === 1 ? one : many}`;
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const brief = (number) => Number(number.toPrecision(3)).toLocaleString("en");
const duration = (millis) => (millis < 1000 ? `${brief(millis)} ms` : `${brief(millis / 1000)} s`);

function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${brief(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

const primitives = { B: "byte", C: "char", D: "double", F: "float", I: "int", J: "long", S: "short", Z: "boolean" };
const withoutPackage = (name) => name.slice(name.lastIndexOf(".") + 1);

// Takes "java/lang/String", "[I" or "[Ljava.lang.String;".
function typeName(name) {
  const [, brackets, rest] = name.match(/^(\[*)(.*)$/s);
  const base = brackets ? (primitives[rest] ?? rest.slice(1, -1)) : rest;
  return base.replace(/[+/.]0x[0-9a-f]+$/, "").replaceAll("/", ".") + "[]".repeat(brackets.length);
}

// Takes "java/lang/String.indexOf(II)I".
function methodName(text) {
  const [, holder, name, parameters] = text.match(/^(.*)\.([^.]*)\(([^(]*)\)[^.]*$/s) ?? [null, "", text, ""];
  const types = (parameters.match(/\[*(L[^;]*;|.)/gs) ?? []).map((type) => typeName(`[${type}`).slice(0, -2));
  const plain = `${typeName(holder)}.${name}`;
  return {
    short: `${withoutPackage(typeName(holder))}.${name}`,
    full: `${plain}(${types.map(withoutPackage).join(", ")})`,
  };
}

// The C++ library cannot demangle a name with a constraint. Such a name is mostly that of a FunctionRef's lambda.
function outlineOfMangled(text) {
  const lambda = text.match(/11FunctionRefI.*?C[12]IR?K?Z+NK?(?:S_|6carafe)(.*)/);
  const parts = [];
  let rest = lambda?.[1] ?? text.replace(/^_Z+N?K?/, "");
  for (let length; (length = rest.match(/^\d+/)); rest = rest.slice(length[0].length + Number(length[0]))) {
    parts.push(rest.slice(length[0].length, length[0].length + Number(length[0])));
  }
  const name = parts.filter((part) => !part.startsWith("_GLOBAL_")).join("::");
  return name ? `${name}${lambda ? "::lambda" : ""}` : text;
}

function nativeName(symbol) {
  const text = symbol.startsWith("_Z") ? outlineOfMangled(symbol) : symbol;
  let short = text.replaceAll("(anonymous namespace)::", "").replaceAll("carafe::", "");
  for (let before; before !== short;) [before, short] = [short, short.replace(/<[^<>]*>|\([^()]*\)/g, "")];
  return { short: short.replace(/ const\b/g, "").replace(/^\S+ /, ""), full: text };
}

function swatch(colour) {
  const made = element("span", "swatch");
  made.style.background = colour;
  return made;
}

function bar(part, whole, colour = "") {
  const filled = element("div");
  Object.assign(filled.style, { width: percent(part, whole), background: colour });
  return element("div", "bar", filled);
}

function figure(title, value, detail) {
  return element("div", "figure", element("span", "", title), element("b", "", value), element("small", "", detail));
}

// A heading that starts with "#" is that of a column of numbers. Rows are made only when they are shown.
function table(headings, items, cells, atFirst = 12) {
  const row = (tag, contents) =>
    element("tr", "", ...contents.map((cell, i) => element(tag, headings[i].startsWith("#") ? "number" : "", cell)));
  const body = element(
    "table",
    "",
    row(
      "th",
      headings.map((heading) => heading.replace("#", "")),
    ),
  );
  const more = element("button", "more");
  let shown = 0;
  const show = (added) => {
    body.append(...items.slice(shown, (shown += added)).map((item) => row("td", cells(item))));
    more.hidden = shown >= items.length;
    more.textContent = `Show more (${count(items.length - shown)} left)`;
  };
  more.onclick = () => show(200);
  show(atFirst);
  return element("div", "", body, more);
}

// The items with equal keys, as arrays, in the order of their first.
function groups(items, key) {
  const found = new Map();
  for (const item of items) found.get(key(item))?.push(item) ?? found.set(key(item), [item]);
  return [...found.values()];
}

const descending = (items, value) => [...items].sort((a, b) => value(b) - value(a));
