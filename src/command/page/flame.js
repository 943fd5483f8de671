// The flame graph. d3-hierarchy lays it out; it is drawn on a canvas, as it may have hundreds of thousands of boxes.

const rowHeight = 19;

// The roots of stacks that have no Java frame.
const outsideJava = Object.fromEntries(
  Object.entries({ compiler: "Compiler", collector: "Garbage collection", vm: "VM and native threads" }).map(
    ([kind, title]) => [kind, { kind, name: { short: title, full: title } }],
  ),
);

// Frames of one method merge, whatever their tiers, and the box keeps the time of each kind.
function callTree(samples, isReversed) {
  const box = (name) => ({ name, children: new Map(), own: 0, kinds: {} });
  const root = box({ short: "All samples", full: "All samples" });
  for (const same of groups(samples, (sample) => sample.node).flatMap((part) =>
    groups(part, (sample) => sample.kind),
  )) {
    const { node, activity, kind } = same[0];
    const millis = millisOf(same);
    const path = [];
    for (let frame = node; frame; frame = frame.parent) path.push(frame);
    if (!node?.isJava) {
      while (path.length > 1 && /^(libc\.so|start_thread|_*clone)/.test(path.at(-1).name.short)) path.pop();
      path.push(outsideJava[activity ?? "vm"]);
    }
    let at = root;
    root.kinds[kind] = (root.kinds[kind] ?? 0) + millis;
    for (const frame of isReversed ? path : path.reverse()) {
      if (!at.children.has(frame.name)) at.children.set(frame.name, box(frame.name));
      at = at.children.get(frame.name);
      const shown = activity && (frame.kind === "vm" || frame.kind === "native") ? activity : frame.kind;
      at.kinds[shown] = (at.kinds[shown] ?? 0) + millis;
    }
    at.own += millis;
  }
  const tree = d3.hierarchy(root, (parent) => [...parent.children.values()]).sum((each) => each.own);
  return d3.partition()(tree.sort((a, b) => b.value - a.value));
}

const kindsOf = (box) => descending(Object.entries(box.data.kinds), ([, millis]) => millis);

class Flame {
  constructor(canvas) {
    this.canvas = canvas;
    this.wanted = "";
    canvas.onclick = (event) => this.zoom(this.boxAt(event) ?? this.focus);
    canvas.onmousemove = (event) => this.describe(this.boxAt(event), event);
    canvas.onmouseleave = () => this.describe(null);
    addEventListener("resize", () => this.draw());
  }

  show(samples, isReversed) {
    this.root = callTree(samples, isReversed);
    this.zoom(this.root);
  }

  zoom(box) {
    this.focus = box;
    this.draw();
  }

  matches(box) {
    return this.wanted !== "" && box.data.name.full.toLowerCase().includes(this.wanted);
  }

  // Gives the time in and below the boxes that match.
  search(text) {
    this.wanted = text.toLowerCase();
    this.draw();
    const below = (box) => (this.matches(box) ? box.value : sum(box.children ?? [], below));
    return below(this.root);
  }

  // Boxes narrower than a pixel are left out, with all below them.
  layOut(width) {
    const scale = width / (this.focus.x1 - this.focus.x0 || 1);
    const placed = this.focus
      .ancestors()
      .slice(1)
      .map((box) => ({ box, x: 0, width }));
    for (const pending = [this.focus]; pending.length > 0;) {
      const box = pending.pop();
      placed.push({ box, x: (box.x0 - this.focus.x0) * scale, width: (box.x1 - box.x0) * scale });
      for (const child of box.children ?? []) if ((child.x1 - child.x0) * scale >= 1) pending.push(child);
    }
    return placed;
  }

  draw() {
    const width = this.canvas.clientWidth;
    this.placed = this.layOut(width);
    const height = (largest(this.placed, ({ box }) => box.depth) + 1) * rowHeight;
    // Browsers draw no canvas that is much taller.
    const density = Math.min(devicePixelRatio, 32000 / height);
    Object.assign(this.canvas, { width: width * density, height: height * density });
    this.canvas.style.height = `${height}px`;
    const pen = this.canvas.getContext("2d");
    pen.scale(density, density);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    for (const place of this.placed) this.drawBox(pen, place);
  }

  drawBox(pen, { box, x, width }) {
    const y = box.depth * rowHeight;
    const isFaded = this.wanted ? !this.matches(box) : box.depth < this.focus.depth;
    pen.globalAlpha = isFaded ? 0.35 : 1;
    pen.fillStyle = box.parent ? kinds[kindsOf(box)[0][0]].colour : "#d5d8e0";
    pen.fillRect(x, y, Math.max(width - 1, 0.7), rowHeight - 1);
    if (width < 28) return;
    pen.save();
    pen.beginPath();
    pen.rect(x, y, width - 4, rowHeight);
    pen.clip();
    Object.assign(pen, { fillStyle: "#151922", globalAlpha: isFaded ? 0.7 : 1 });
    pen.fillText(box.data.name.short, x + 4, y + rowHeight / 2);
    pen.restore();
  }

  boxAt({ offsetX, offsetY }) {
    const depth = Math.floor(offsetY / rowHeight);
    return this.placed.find(({ box, x, width }) => box.depth === depth && offsetX >= x && offsetX < x + width)?.box;
  }

  describe(box, event) {
    const tip = byId("tip");
    tip.hidden = !box;
    if (!box) return;
    tip.replaceChildren(
      element("b", "", box.data.name.full.slice(0, 400)),
      element(
        "div",
        "",
        `${duration(box.value)}, ${percent(box.value, this.root.value)}; its own ${duration(box.data.own)}`,
      ),
      ...kindsOf(box).map(([kind, millis]) =>
        element("div", "", swatch(kinds[kind].colour), `${kinds[kind].title} ${percent(millis, box.value)}`),
      ),
    );
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 8)}px`;
  }
}

function showShares(samples) {
  const total = millisOf(samples);
  const parts = Object.entries(kinds)
    .map(([key, kind]) => ({ ...kind, millis: millisOf(samples.filter((sample) => sample.kind === key)) }))
    .filter((part) => part.millis > 0);
  const strips = parts.map((part) => {
    const strip = element("div");
    Object.assign(strip.style, { flex: part.millis, background: part.colour });
    return strip;
  });
  const entries = parts.map((part) =>
    element("span", "", swatch(part.colour), `${part.title} `, quiet(percent(part.millis, total))),
  );
  byId("shares").replaceChildren(element("div", "shares", ...strips), element("div", "legend", ...entries));
}

function showOwnTimes(samples) {
  const total = millisOf(samples);
  const methods = descending(
    groups(
      samples.filter((sample) => sample.node),
      (sample) => sample.node.name,
    ),
    millisOf,
  );
  const cells = (same) => {
    const kind =
      kinds[
        descending(
          groups(same, (sample) => sample.kind),
          millisOf,
        )[0][0].kind
      ];
    const name = same[0].node.name;
    return [
      same[0].node.isMethod ? name.full : name.short,
      element("span", "unbroken", swatch(kind.colour), kind.title),
      duration(millisOf(same)),
      percent(millisOf(same), total),
      bar(millisOf(same), millisOf(methods[0]), kind.colour),
    ];
  };
  byId("self-time").replaceChildren(
    methods.length > 0
      ? table(["Method", "Mostly", "#Time", "#Share", ""], methods, cells, 10)
      : note("There are no samples."),
  );
}
