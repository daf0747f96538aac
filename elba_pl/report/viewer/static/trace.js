// The confusion at each step, against its threshold.

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [520, 150, 30, 16, 18];
const COLOURS = ["#2563a8", "#9a4fb0", "#2a8a7a", "#8a6d1f"];

// `seek` is told of clicks.
function traceView(take, run, seek) {
  const length = take.steps.length;
  const { interaction, ...figures } = take.trace;
  // Algorithm 1 reads the object's entropy only where the agent would interact.
  const counts = (name, step) => name !== "object" || !interaction || interaction[step];
  const series = Object.entries(figures).map(([name, values], index) => ({
    name,
    values,
    colour: COLOURS[index % COLOURS.length],
    threshold: run.thresholds[name],
    points: values.map((value, step) => [step, value]).filter(([step, value]) => value !== null && counts(name, step)),
  }));
  const all = series.flatMap(({ points, threshold }) => [...points.map(([, value]) => value), threshold ?? 0]);
  const [low, high] = [Math.min(0, ...all), Math.max(1e-3, ...all)];
  const x = (step) => LEFT + ((WIDTH - LEFT - 8) * step) / Math.max(1, length);
  const y = (value) => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * (value - low)) / (high - low);
  const label = (text, attributes) => svg("text", { class: "tick", ...attributes }, text);
  const pairs = take.consultations.filter((c) => c.chosen);
  const isCrowded = pairs.length > MANY_QUESTIONS; // each is then only a tick above the chart
  const ticks = isCrowded || pairs.some(isOwn) ? "Above it: amber for a question, grey for its own Planner's pair. " : "";
  const cursor = svg("line", { class: "cursor", y1: TOP, y2: y(low) });
  const chart = svg("svg", { class: "trace", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img",
    "aria-label": "Confusion at each step",
    onclick(event) {
      const box = chart.getBoundingClientRect();
      seek(Math.round((((event.clientX - box.left) / box.width) * WIDTH - LEFT) / (x(1) - LEFT)));
    } },
    svg("path", { class: "axis", d: `M${LEFT} ${TOP}V${y(low)}H${x(length)}` }),
    [low, high].map((value) => label(value.toFixed(1), { x: LEFT - 4, y: y(value) + 4, "text-anchor": "end" })),
    label("0", { x: LEFT, y: HEIGHT - 4 }),
    label(`step ${length}`, { x: x(length), y: HEIGHT - 4, "text-anchor": "end" }),
    pairs.map((each) =>
      svg("g", { class: isOwn(each) ? "own" : "asked", transform: `translate(${x(each.step)} 8)` },
        svg("line", { y1: isCrowded || isOwn(each) ? -5 : 0, y2: isCrowded || isOwn(each) ? 6 : y(low) - 8 }),
        !isCrowded && !isOwn(each) &&
          svg("g", { transform: "scale(2.6)" }, svg("circle", { r: 2.6 }), svg("text", { y: 1.4 }, "?")))),
    series.toReversed().map(({ name, points, colour, threshold }) => [
      threshold !== undefined &&
        svg("line", { class: "threshold", stroke: colour, x1: LEFT, x2: x(length), y1: y(threshold), y2: y(threshold) }),
      name === "object" && interaction
        ? svg("g", { fill: colour }, points.map(([step, value]) => svg("circle", { cx: x(step), cy: y(value), r: 2 })))
        : svg("polyline", { stroke: colour, points: points.map(([step, value]) => `${x(step)},${y(value)}`).join(" ") }),
    ]),
    cursor);
  const legend = el("p", { class: "legend" });
  return {
    node: el("div", {}, chart, legend, el("p", { class: "note" }, ticks, limitsText(run.limits))),
    show(now) {
      for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(now));
      refill(legend, series.map(({ name, values, colour, threshold }) =>
        el("span", {}, svg("svg", { viewBox: "0 0 2 2" }, svg("circle", { cx: 1, cy: 1, r: 1, fill: colour })),
          `${name.replace("_", " ")} ${(counts(name, now) ? values[now]?.toFixed(2) : null) ?? "–"}`,
          threshold === undefined ? "" : ` (threshold ${threshold.toFixed(2)}, dashed)`)));
    },
  };
}

function limitsText({ budget, gap, wait }) {
  const limits = [
    wait > 0 && `in the first ${counted(wait, "step")} of a sub-goal`,
    gap > 1 && `within ${gap} steps of the last`,
    budget != null && `beyond the budget of ${budget}`,
  ].filter(Boolean);
  return limits.length ? `Confusion raises no question ${limits.join(", or ")}.` : "";
}
