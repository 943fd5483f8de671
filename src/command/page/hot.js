// Hot methods: for each, what was inlined, and what escape analysis did.

// By Explanation::Fate.
const fates = [
  { title: "removed", tone: "good", allocation: "it does not escape", lock: "no other thread can have the object" },
  { title: "delayed", tone: "partly", allocation: "allocated only on the paths where " },
  { title: "in the frame", tone: "good", allocation: "it does not escape, and is indexed by a variable" },
  { title: "merged", tone: "good", lock: "the monitor is still held from just before" },
  { title: "kept", tone: "bad", allocation: "", lock: "" },
];
// By CodeEntry::Source.
const sources = [
  "It is not explained: it was profiling code, its class is gone, or there was no time to compile it once more.",
  "",
  "To explain it, the method was compiled once more, which gave the very same code.",
  "To explain it, the method was compiled once more from today's profile. That code differs from the code that ran, so this is close but not exact.",
];

function describeCode(code) {
  const loop = code.loop >= 0 ? `, entered at a loop` : "";
  return `${tierName(code.tier)}${loop}${code.isStored ? ", from the warm cache" : ""}`;
}

// The compiler names methods and classes as class files do.
function readable(why) {
  return why
    .replace(
      /(passed to )(.*)(, which is not inlined)$/s,
      (_, before, method, after) => before + methodName(method).short + after,
    )
    .replace(/(an escaping |a field of )(.*)$/s, (_, before, type) => before + withoutPackage(typeName(type)));
}

// The compiler meets a place more than once if it copies a loop, or inlines a method twice.
function subjectTable(subjects, calls, what) {
  const place = (subject) => atLine(calls[subject.call].name.short, subject.line);
  const rows = groups(subjects, (subject) => [place(subject), subject.type, subject.fate, subject.why].join());
  return table([what === "lock" ? "Object" : "Class", "Place", "Outcome", "Why"], rows, ([subject]) => {
    const fate = fates[subject.fate];
    return [
      subject.type ? withoutPackage(typeName(subject.type)) : "unknown",
      place(subject),
      element("span", `tag ${fate.tone}`, fate.title),
      fate[what] + readable(subject.why),
    ];
  });
}

// A callee comes after its caller, so one pass backwards adds up the times.
function inliningTree(calls, samples) {
  const nodes = calls.map((call) => ({ ...call, millis: 0, children: [] }));
  for (const sample of samples) if (sample.call >= 0) nodes[sample.call].millis += sample.millis;
  for (const node of nodes.slice(1).reverse()) {
    nodes[node.caller].millis += node.millis;
    nodes[node.caller].children.unshift(node);
  }
  const whole = nodes[0].millis;
  const show = (node, depth) => {
    const parts = [
      element("span", node.isInlined ? "" : "bad", node.name.short),
      quiet(`${node.line >= 0 ? `line ${node.line}, ` : ""}${node.isInlined ? "inlined" : "called"}: ${node.why}`),
      node.millis > 0 ? element("span", "tag", percent(node.millis, whole)) : null,
    ];
    parts[0].title = node.name.full;
    if (node.children.length === 0) return element("div", "call", ...parts);
    const open = whole > 0 ? node.millis >= whole / 20 : depth < 1;
    const children = node.children.map((child) => show(child, depth + 1));
    return Object.assign(element("details", "", element("summary", "", ...parts), ...children), { open });
  };
  return element("div", "calls", ...nodes[0].children.map((child) => show(child, 0)));
}

function explain({ code, source, calls, allocations, locks }, samples) {
  const age = code.at < 0 && !code.isStored ? ", compiled before the recording" : "";
  const parts = [
    element("h3", "", code.name.full),
    note(
      `${duration(millisOf(samples))} in ${size(code.bytes)} of code: ${describeCode(code)}${age}. ${sources[source]}`,
    ),
  ];
  if (calls.length === 0) return parts;
  const heading = (title, items, isSaved, word) =>
    element(
      "h3",
      "",
      `${title} `,
      quiet(items.length > 0 ? `${items.filter(isSaved).length} of ${items.length} ${word}` : "none"),
    );
  for (const [title, subjects, what] of code.tier === 4
    ? [
        ["Allocations", allocations, "allocation"],
        ["Locks", locks, "lock"],
      ]
    : []) {
    parts.push(heading(title, subjects, (subject) => fates[subject.fate].tone === "good", "avoided"));
    if (subjects.length > 0) parts.push(subjectTable(subjects, calls, what));
  }
  if (code.tier < 4) parts.push(note("Only tier 4 analyses escapes, and lists the calls that it did not inline."));
  return [
    ...parts,
    heading("Calls", calls.slice(1), (call) => call.isInlined, "inlined"),
    inliningTree(calls, samples),
  ];
}

function busiestCallee({ calls }, samples) {
  const call = descending(
    groups(samples, (sample) => sample.call),
    millisOf,
  )[0]?.[0].call;
  return call > 0 ? `; most in ${calls[call].name.short}` : "";
}

function showHotMethods({ hot, samples }) {
  const byCode = new Map(groups(samples, (sample) => sample.code).map((same) => [same[0].code, same]));
  const total = millisOf(samples);
  const buttons = hot.map((method) => {
    const own = byCode.get(method.code) ?? [];
    const button = element(
      "button",
      "",
      element("b", "", method.code.name.short),
      element("span", "", percent(millisOf(own), total)),
      element("small", "quiet", describeCode(method.code) + busiestCallee(method, own)),
    );
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      byId("hot-detail").replaceChildren(...explain(method, own));
    };
    return button;
  });
  byId("hot-list").replaceChildren(...buttons);
  byId("hot-detail").replaceChildren(note("No sample fell in compiled code."));
  buttons[0]?.click();
}
