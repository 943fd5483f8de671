// Where the memory is, and what the warm cache saved.

function showMemory({ memory, sizes }) {
  const resident = sizes.at(-1).resident;
  byId("memory-summary").textContent =
    `${size(resident)} resident at the end, and at most ${size(largest(sizes, (at) => at.resident))}. The heap may grow to ${size(memory.limit)}.`;
  const parts = descending(
    memory.parts.filter(([, bytes]) => bytes > 0),
    ([, bytes]) => bytes,
  );
  byId("memory-parts").replaceChildren(
    table(
      ["Part", "#Resident", "#Reserved", ""],
      parts,
      ([name, bytes, reserved]) => [name, size(bytes), size(reserved), bar(bytes, parts[0][1])],
      20,
    ),
  );
  byId("pools").replaceChildren(
    table(["Pool", "#In use", "#Committed", ""], [...memory.pools.entries()], ([i, [used, committed]]) => [
      ["Eden", "Survivors", "Old generation"][i],
      size(used),
      size(committed),
      bar(used, committed, kinds.collector.colour),
    ]),
  );
  byId("histogram").replaceChildren(
    memory.classes.length === 0
      ? note("The heap was too large to count without a long pause. jmap -histo:live does that.")
      : table(
          ["Class", "#Objects", "#Size", "#Share", ""],
          memory.classes,
          ([name, objects, bytes]) => [
            typeName(name),
            count(objects),
            size(bytes),
            percent(bytes, memory.live),
            bar(bytes, memory.classes[0][2], kinds.collector.colour),
          ],
          15,
        ),
  );
}

// The cost of stored code is reckoned from the speed of C1 or the optimiser in this run, by the size of their output.
function storedCode(code) {
  const stored = code.filter((each) => each.isStored);
  return descending(
    groups(stored, (each) => each.tier),
    (same) => same[0].tier,
  ).map((same) => {
    const tier = same[0].tier;
    const timed = code.filter((each) => each.millis > 0 && (each.tier === 4) === (tier === 4));
    const bytes = sum(same, (each) => each.bytes);
    const saved = timed.length > 0 ? (bytes * millisOf(timed)) / sum(timed, (each) => each.bytes) : null;
    return { tier, methods: same.length, bytes, saved };
  });
}

function showWarmCache({ warm, code, samples }) {
  const tiers = storedCode(code);
  const inJava = samples.filter((sample) => ["optimised", "inlined", "quick", "interpreted"].includes(sample.kind));
  const parts = [];
  if (tiers.length === 0) {
    parts.push(
      note(
        warm.isOn
          ? "No stored code was used. A program's next run starts with what this one compiled."
          : "The warm cache is turned off.",
      ),
    );
  } else {
    const isTimed = tiers.some((tier) => tier.saved !== null);
    parts.push(
      element(
        "div",
        "figures",
        figure(
          "Methods not compiled again",
          count(sum(tiers, (tier) => tier.methods)),
          `${size(sum(tiers, (tier) => tier.bytes))} of code`,
        ),
        figure(
          "Compiling saved",
          isTimed ? `about ${duration(sum(tiers, (tier) => tier.saved ?? 0))}` : "unknown",
          "at the compiler's speed in this run",
        ),
        figure(
          "Time in stored code",
          percent(millisOf(inJava.filter((sample) => sample.node.isStored)), millisOf(inJava)),
          "of the time in Java code",
        ),
      ),
      table(["Stored code", "#Methods", "#Size", "#Compiling saved"], tiers, (tier) => [
        tierName(tier.tier),
        count(tier.methods),
        size(tier.bytes),
        tier.saved === null ? "not measured" : `about ${duration(tier.saved)}`,
      ]),
    );
  }
  if (warm.counters)
    parts.push(
      element("h3", "", "What was reused since the VM started, and what was not"),
      element("pre", "", warm.counters),
    );
  byId("warm-detail").replaceChildren(...parts);
}
