// Shows one recording, and keeps the flame graph in step with the controls.

const recordings = descending(JSON.parse(byId("data").textContent), (data) => data.cpuMillis);
const view = { flame: new Flame(byId("flame")), recording: null, timeline: null, range: null, threads: [] };

function showMatches() {
  const text = byId("search").value;
  const millis = view.flame.search(text);
  byId("matches").textContent = text ? `${percent(millis, view.flame.root.value)} in and below the matches` : "";
}

function showSamples() {
  const { range, recording } = view;
  const ofThread = view.threads[byId("thread").selectedIndex - 1] ?? recording.samples;
  const samples = range ? ofThread.filter((sample) => sample.at >= range[0] && sample.at <= range[1]) : ofThread;
  showShares(samples);
  view.flame.show(samples, byId("reverse").checked);
  showMatches();
  showOwnTimes(samples);
}

function chooseRange(range) {
  view.range = range;
  view.timeline.mark(range);
  byId("range").hidden = !range;
  if (range) byId("range").textContent = `${duration(range[0])} to ${duration(range[1])} ✕`;
  showSamples();
}

function showSummary({
  process,
  start,
  uptime,
  millis,
  cpuMillis,
  samples,
  lostSamples,
  pauses,
  sizes,
  code,
  classes,
}) {
  const program = process.program || "A program with a VM inside";
  document.title = `${program}: Carafe recording`;
  byId("program").textContent = program;
  byId("about").textContent = [
    `Process ${process.id}`,
    `Java ${process.version}`,
    plural(process.processors, "processor"),
    new Date(start).toLocaleString(),
    process.options.join(" "),
  ]
    .filter(Boolean)
    .join(" · ");
  const made = code.filter((each) => each.at >= 0 && !each.isStored);
  byId("figures").replaceChildren(
    figure("Recorded", duration(millis), `from ${duration(uptime)} after the start`),
    figure(
      "Processor time",
      duration(cpuMillis),
      plural(samples.length, "sample") + (lostSamples ? `, ${count(lostSamples)} lost` : ""),
    ),
    figure(
      "Pauses",
      duration(millisOf(pauses)),
      `${count(pauses.total)}, the longest ${duration(largest(pauses, (pause) => pause.millis))}`,
    ),
    figure("Compiling", duration(millisOf(made)), plural(made.length, "method")),
    figure("Classes loaded", count(classes.total), `${size(sizes.at(-1).metadata)} of metadata`),
    figure(
      "Peak memory",
      size(largest(sizes, (at) => at.resident)),
      `heap in use up to ${size(
        Math.max(
          largest(sizes, (at) => at.used),
          largest(pauses, (pause) => pause.before),
        ),
      )}`,
    ),
  );
}

function showRecording() {
  const recording = (view.recording = unpack(recordings[byId("process").selectedIndex]));
  showSummary(recording);
  view.threads = descending(
    groups(recording.samples, (sample) => sample.thread),
    millisOf,
  );
  const total = millisOf(recording.samples);
  byId("thread").replaceChildren(
    new Option("All threads"),
    ...view.threads.slice(0, 1000).map((same) => new Option(`${same[0].thread} (${percent(millisOf(same), total)})`)),
  );
  view.timeline?.destroy();
  view.timeline = new Timeline(recording, chooseRange);
  showHotMethods(recording);
  showMemory(recording);
  showWarmCache(recording);
  chooseRange(null);
}

byId("process").append(
  ...recordings.map(
    ({ process, cpuMillis }) => new Option(`${process.program} (${process.id}, ${duration(cpuMillis)})`),
  ),
);
byId("process-choice").hidden = recordings.length < 2;
byId("process").onchange = showRecording;
byId("thread").onchange = byId("reverse").onchange = showSamples;
byId("search").oninput = showMatches;
byId("range").onclick = () => chooseRange(null);
showRecording();
