// The timeline: one Chart.js chart for each track, all on one axis of time, and the lists of events below them.

const tierColours = [null, "#dfe6a8", "#c6d873", "#f0a95a", "#5dbb86"];
const cssColour = (name) => getComputedStyle(document.body).getPropertyValue(name);

class Timeline {
  constructor(recording, choose) {
    Object.assign(this, { recording, choose, charts: [], range: null });
    this.end = Math.max(recording.millis, 1);
    // A whole number of sampling intervals, or the bars would beat against them.
    this.step = Math.ceil(this.end / 120 / recording.sampleMillis) * recording.sampleMillis;
    Object.assign(Chart.defaults, { color: cssColour("--quiet"), borderColor: cssColour("--line"), animation: false });
    Chart.defaults.font.family = "system-ui, sans-serif";
    byId("tracks").replaceChildren();
    this.addActivity();
    this.addMemory();
    showEvents(recording);
  }

  destroy() {
    for (const chart of this.charts) chart.destroy();
  }

  mark(range) {
    this.range = range;
    for (const chart of this.charts) chart.draw();
  }

  bars(label, colour, items, value = () => 1) {
    const data = Array.from({ length: Math.floor(this.end / this.step) + 1 }, (_, i) => ({
      x: (i + 0.5) * this.step,
      y: 0,
    }));
    for (const item of items)
      if (item.at >= 0 && item.at <= this.end) data[Math.floor(item.at / this.step)].y += value(item);
    return { type: "bar", label, backgroundColor: colour, data, barPercentage: 0.9, categoryPercentage: 1 };
  }

  addActivity() {
    const { samples, classes, code, deoptimizations } = this.recording;
    const busy = ([key, kind]) =>
      this.bars(
        kind.title,
        kind.colour,
        samples.filter((sample) => sample.kind === key),
        (sample) => sample.millis / this.step,
      );
    this.addTrack("Processors in use", "", Object.entries(kinds).map(busy), brief);
    this.addTrack("Classes loaded", count(classes.total), [this.bars("Classes", "#8fa3c8", classes)], count);
    const made = code.filter((each) => each.at >= 0);
    const tiers = [1, 2, 3, 4].map((tier) =>
      this.bars(
        `Tier ${tier}`,
        tierColours[tier],
        made.filter((each) => each.tier === tier && !each.isStored),
      ),
    );
    const stored = this.bars(
      "From the warm cache",
      "#84b4ef",
      made.filter((each) => each.isStored),
    );
    this.addTrack("Methods compiled", count(made.length), [...tiers, stored], count);
    this.addTrack(
      "Deoptimisations",
      count(deoptimizations.total),
      [this.bars("Frames", "#ef8f80", deoptimizations)],
      count,
    );
  }

  addMemory() {
    const { pauses, sizes } = this.recording;
    const dots = (label, colour, isFull) => ({
      type: "scatter",
      label,
      backgroundColor: colour,
      pointRadius: pauses.length > 500 ? 1.5 : 3.5,
      data: pauses.filter((pause) => pause.isFull === isFull).map((pause) => ({ x: pause.at, y: pause.millis })),
    });
    this.addTrack(
      "Collection pauses",
      count(pauses.total),
      [dots("Young", "#a970d6", 0), dots("Old or full", "#d6453a", 1)],
      duration,
    );
    const line = (label, colour, key) => ({
      type: "line",
      label,
      borderColor: colour,
      backgroundColor: colour,
      borderWidth: 1.5,
      pointRadius: 0,
      data: sizes.map((at) => ({ x: at.at, y: at[key] / 2 ** 20 })),
    });
    const lines = [
      line("Resident", "#c0587a", "resident"),
      line("Heap in use", "#a970d6", "used"),
      line("Classes", "#8fa3c8", "metadata"),
      line("Code", "#5dbb86", "compiled"),
    ];
    this.addTrack("Memory", "", lines, (mib) => size(mib * 2 ** 20));
  }

  addTrack(title, total, all, show) {
    const datasets = all.filter((dataset) => dataset.data.some((point) => point.y > 0));
    const heading = element("h3", "", title, quiet(datasets.length > 0 ? total : "none"));
    if (datasets.length > 1)
      heading.append(...datasets.map((each) => element("span", "quiet", swatch(each.backgroundColor), each.label)));
    const track = byId("tracks").appendChild(element("div", "track", heading));
    if (datasets.length === 0) return;
    const canvas = element("canvas");
    track.append(element("div", "plot", canvas));
    const chart = new Chart(canvas, {
      type: datasets[0].type,
      data: { datasets },
      options: this.options(datasets[0].type, show),
      plugins: [{ id: "range", afterDraw: (drawn) => this.drawRange(drawn) }],
    });
    this.charts.push(chart);
    this.followDrags(chart);
  }

  options(type, show) {
    const stacked = type === "bar";
    const callbacks = {
      title: (items) => (items.length > 0 ? `At ${duration(items[0].parsed.x)}` : ""),
      label: (item) => `${item.dataset.label}: ${show(item.parsed.y)}`,
    };
    return {
      maintainAspectRatio: false,
      interaction: { mode: type === "scatter" ? "nearest" : "index", intersect: false },
      plugins: { legend: { display: false }, tooltip: { callbacks, filter: (item) => item.parsed.y > 0 } },
      scales: {
        x: {
          type: "linear",
          min: 0,
          max: this.end,
          stacked,
          offset: false,
          grid: { offset: false },
          ticks: { callback: duration, includeBounds: false, maxRotation: 0 },
          afterFit: (axis) => (axis.paddingRight = 24),
        },
        y: {
          beginAtZero: true,
          stacked,
          afterFit: (axis) => (axis.width = 70),
          ticks: { callback: show, maxTicksLimit: 4, precision: show === count ? 0 : undefined },
        },
      },
    };
  }

  drawRange({ ctx, scales, chartArea }) {
    if (!this.range) return;
    const [left, right] = this.range.map((at) => scales.x.getPixelForValue(at));
    ctx.fillStyle = "#c0587a30";
    ctx.fillRect(left, chartArea.top, right - left, chartArea.height);
  }

  // A click without a drag shows all of the time again.
  followDrags({ canvas, scales }) {
    let from = null;
    const timeAt = (event) => Math.max(0, Math.min(scales.x.getValueForPixel(event.offsetX), this.end));
    canvas.onpointerdown = (event) => {
      from = timeAt(event);
      canvas.setPointerCapture(event.pointerId);
      this.mark(null);
    };
    canvas.onpointermove = (event) => from === null || this.mark([from, timeAt(event)].sort((a, b) => a - b));
    canvas.onpointerup = () => {
      from = null;
      this.choose(this.range && this.range[1] - this.range[0] > this.end / 400 ? this.range : null);
    };
  }
}

const deoptimizationReasons = {
  unreached: "a path ran that the profile had never seen",
  speculation: "another class came than the profile had seen",
  unresolved: "a class or member was not yet resolved",
  uninitialized: "a class was not yet initialised",
  gate: "stored code reached a part that could not be confirmed yet",
  invalidated: "an assumption broke, as by a class being loaded",
  exception: "an exception was thrown",
  intrinsic: "an intrinsic met unusual arguments",
};

const atLine = (name, line) => (line >= 0 ? `${name}:${line}` : name);

function showEvents({ deoptimizations, pauses, code, classes }) {
  const list = (title, events, headings, rows, cells) => {
    if (events.length === 0) return "";
    const cut = events.total > events.length ? `, of which the first ${count(events.length)} are shown and drawn` : "";
    return element(
      "details",
      "",
      element("summary", "", `${title} `, quiet(count(events.total ?? events.length) + cut)),
      table(headings, rows, cells),
    );
  };
  const sites = descending(
    groups(deoptimizations, (each) => `${each.method} ${each.place} ${each.line} ${each.reason}`),
    (same) => same.length,
  );
  const made = code.filter((each) => each.at >= 0);
  byId("events").replaceChildren(
    list(
      "Deoptimisations, by place",
      deoptimizations,
      ["#Times", "#First at", "Compiled method", "Place", "Why"],
      sites,
      (same) => {
        const { at, method, place, line, reason } = same[0];
        return [
          count(same.length),
          duration(at),
          methodName(method).short,
          atLine(methodName(place).short, line),
          deoptimizationReasons[reason] ?? reason.replaceAll("_", " "),
        ];
      },
    ),
    list(
      "Pauses, the longest first",
      pauses,
      ["#At", "Collection", "#Pause", "#Heap before", "#After"],
      descending(pauses, (pause) => pause.millis),
      (pause) => [
        duration(pause.at),
        pause.isFull ? "Old or full" : "Young",
        duration(pause.millis),
        size(pause.before),
        size(pause.after),
      ],
    ),
    list("Compiled methods", made, ["#At", "Method", "Code", "#Size", "#Compiled in"], made, (each) => [
      duration(each.at),
      each.name.full,
      describeCode(each),
      size(each.bytes),
      each.isStored ? "" : duration(each.millis),
    ]),
    list("Classes", classes, ["#At", "Class"], classes, (each) => [duration(each.at), typeName(each.name)]),
  );
}
