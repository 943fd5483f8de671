// Unpacks the rows that src/tooling/recording writes.

const kinds = {
  optimised: { title: "Optimised", colour: "#5dbb86" },
  inlined: { title: "Inlined by the optimiser", colour: "#9adbc4" },
  quick: { title: "C1", colour: "#c6d873" },
  interpreted: { title: "Interpreted", colour: "#f5c85f" },
  native: { title: "Native", colour: "#ef8f80" },
  vm: { title: "VM", colour: "#b3bac9" },
  compiler: { title: "Compiler", colour: "#84b4ef" },
  collector: { title: "Garbage collection", colour: "#c79be8" },
};
const activities = [null, "compiler", "collector"];
// By Profile::Kind.
const frameKinds = [
  "quick",
  "quick",
  "quick",
  "quick",
  "optimised",
  "interpreted",
  "native",
  "vm",
  "vm",
  "native",
  "vm",
];
const lastMethodKind = 6;

function unpackNodes(rows, names) {
  const known = new Map();
  const nameOf = (name, kind) => {
    const key = kind <= lastMethodKind ? name : -name - 1;
    if (!known.has(key)) known.set(key, (key >= 0 ? methodName : nativeName)(names[name]));
    return known.get(key);
  };
  const nodes = [null];
  for (const [parent, name, kind, isInlined, isStored] of rows.slice(1)) {
    const category = kind === 4 && isInlined ? "inlined" : frameKinds[kind];
    const isJava = kind <= lastMethodKind || nodes[parent]?.isJava;
    const node = {
      parent: nodes[parent],
      name: nameOf(name, kind),
      kind: category,
      isStored,
      isJava,
      isMethod: kind <= lastMethodKind,
    };
    nodes.push(names[name] ? node : nodes[parent]);
  }
  return nodes;
}

function unpackHot(hot, code, names) {
  const subject = ([call, line, type, fate, why]) => ({ call, line, type: names[type], fate, why: names[why] });
  const calls = hot.calls.map(([caller, line, method, verdict]) => ({
    caller,
    line,
    name: methodName(names[method]),
    isInlined: names[verdict].startsWith("yes"),
    why: names[verdict].replace(/^\w+(: )?/, ""),
  }));
  return {
    code: code[hot.code],
    source: hot.source,
    calls,
    allocations: hot.allocations.map(subject),
    locks: hot.locks.map(subject),
  };
}

function unpack(data) {
  const names = data.names;
  const nodes = unpackNodes(data.nodes, names);
  const code = data.code.map(([at, name, tier, isStored, bytes, loop, micros]) => ({
    at,
    name: methodName(names[name]),
    tier,
    isStored,
    bytes,
    loop,
    millis: micros / 1000,
  }));
  const samples = data.samples.map(([at, thread, node, weight, activity, number, call]) => ({
    at,
    thread: names[thread],
    node: nodes[node],
    millis: weight * data.sampleMillis,
    activity: activities[activity],
    kind: activities[activity] ?? nodes[node]?.kind ?? "vm",
    code: code[number],
    call,
  }));
  const events = (list, name) => Object.assign(list.rows.map(name), { total: list.count });
  return {
    ...data,
    code,
    samples,
    hot: data.hot.map((hot) => unpackHot(hot, code, names)),
    classes: events(data.classes, ([at, name]) => ({ at, name })),
    pauses: events(data.pauses, ([at, micros, isFull, before, after]) => ({
      at,
      millis: micros / 1000,
      isFull,
      before: before * 1024,
      after: after * 1024,
    })),
    deoptimizations: events(data.deoptimizations, ([at, method, place, line, reason]) => ({
      at,
      method: names[method],
      place: names[place],
      line,
      reason: names[reason],
    })),
    sizes: data.sizes.map(([at, ...sizes]) => {
      const [used, committed, resident, compiled, metadata] = sizes.map((kib) => kib * 1024);
      return { at, used, committed, resident, compiled, metadata };
    }),
  };
}

const millisOf = (items) => sum(items, (item) => item.millis);
const tierName = (tier) => ["replaced code", "tier 1", "tier 2", "tier 3", "tier 4"][tier];
