// One moment of an episode: the agent's view, the room from above, and the goal's checklist.

const CELL = 0.25;
const MANY_QUESTIONS = 10; // beyond it, their marks would hide what they stand on
const NO_GOAL = "A typed instruction has no goal to check, so this is neither a success nor a failure.";

// Python sends these two as arrays, which keeps long episodes small.
const asMoment = ([frame, x, z, yaw, held, ticks, tallies]) => ({ frame, x, z, yaw, held, ticks, tallies });
const asStep = ([action, point, worked, target, reason]) => ({ action, point, worked, target, reason });

function stepText({ action, worked, target, reason }) {
  return `${action}${target ? ` ${target}` : ""}${worked === false ? ` (failed: ${reason})` : ""}`;
}

function spotText({ name, place }) {
  return `${name} ${place}`.trim();
}

function frameView() {
  const image = el("img", { alt: "What the agent sees" });
  const click = el("i", { class: "click" });
  const hand = el("span", { class: "hand" });
  return {
    node: el("div", { class: "frame" }, image, click, hand),
    show(source, held, point) {
      if (image.getAttribute("src") !== source) image.src = source;
      hand.textContent = held ? `holding: ${held}` : "";
      click.hidden = !point;
      if (point) Object.assign(click.style, { left: `${100 * point[0]}%`, top: `${100 * point[1]}%` });
    },
  };
}

// In metres, with z negated: it runs up the page.
function mapView({ bounds, floor, fixtures }) {
  const [left, near, right, far] = bounds;
  const unit = Math.max(right - left, far - near) / 100;
  const cells = floor.map(([x, z]) => `M${x - CELL / 2} ${-z - CELL / 2}h${CELL}v${CELL}h${-CELL}z`);
  const boxes = fixtures.map(({ name, label, area: [x0, z0, x1, z1] }) =>
    svg("rect", { class: label ? "fixture" : "door", x: x0, y: -z1, width: x1 - x0, height: z1 - z0 },
      svg("title", {}, name)));
  const [whole, walked] = ["whole", "walked"].map((name) => svg("polyline", { class: name }));
  const [marks, places] = [svg("g"), svg("g")];
  const agent = svg("g", { class: "agent" },
    svg("path", { class: "sight", d: "M0 0L-9-9A12.7 12.7 0 0 1 9-9z" }),
    svg("path", { d: "M0-3.4L2.6 2.6L0 1.2L-2.6 2.6z" }));
  const at = (x, z, turn = 0) => `translate(${x} ${-z}) rotate(${turn}) scale(${unit})`;
  const line = (moments) => moments.map(({ x, z }) => `${x},${-z}`).join(" ");
  return {
    node: svg("svg", { class: "map", viewBox: `${left} ${-far} ${right - left} ${far - near}`, role: "img",
      "aria-label": "The room from above, with the agent's path" },
      boxes, svg("path", { class: "floor", d: cells.join("") }),
      whole, walked, places, marks, fixtureNames(fixtures, unit), agent),
    show(moments, now, askedAt, spots) {
      whole.setAttribute("points", line(moments));
      walked.setAttribute("points", line(moments.slice(0, now + 1)));
      agent.setAttribute("transform", at(moments[now].x, moments[now].z, moments[now].yaw));
      refill(marks, askedAt.filter((step) => step <= now).map((step) =>
        svg("g", { class: "asked", transform: at(moments[step].x, moments[step].z) },
          askedAt.length > MANY_QUESTIONS
            ? svg("circle", { r: 1.1 })
            : [svg("circle", { r: 2.6 }), svg("text", { y: 1.4 }, "?")])));
      refill(places, spots.map((spot) =>
        svg("path", { class: "spot", d: "M0-2.2L2.2 0L0 2.2L-2.2 0z",
          transform: `${at(spot.x, spot.z)} scale(${spots.length > 10 ? 0.55 : 1})` },
          svg("title", {}, spotText(spot)))));
    },
  };
}

// Each name that fits along its fixture and covers no other. Small fixtures lie on large ones, so go first.
function fixtureNames(fixtures, unit) {
  const size = 3.6 * unit;
  const taken = [];
  return fixtures.filter(({ label }) => label).reverse().map(({ label, area: [x0, z0, x1, z1] }) => {
    const length = 0.62 * size * label.length;
    const isUpright = length > 1.2 * (x1 - x0) && z1 - z0 > x1 - x0;
    const [width, height] = isUpright ? [size, length] : [length, size];
    // If what stands on it has its middle, the name goes beside that.
    const places = [0, 1, -1].map((n) => [(x0 + x1) / 2 + n * size * isUpright, n * size * !isUpright - (z0 + z1) / 2]);
    const isFree = ([x, y]) => !taken.some((o) => 2.01 * Math.abs(o.x - x) < o.width + width && 2.01 * Math.abs(o.y - y) < o.height + height);
    if (length > 2 * Math.max(x1 - x0, z1 - z0) || !places.some(isFree)) return null;
    const [x, y] = places.find(isFree);
    taken.push({ x, y, width, height });
    const transform = `translate(${x} ${y}) rotate(${isUpright ? -90 : 0}) scale(${unit})`;
    return svg("text", { class: "name", y: 1.2, transform }, label);
  });
}

// `ticks` and `tallies` are undefined where they are not known.
function checklist(goal, ticks, tallies) {
  if (goal === null) return el("p", { class: "note" }, NO_GOAL);
  return el("ul", { class: "goal" }, goal.map((text, line) =>
    el("li", { class: ticks && (ticks[line] ? "met" : "open") }, text, tallies?.[line] && ` (${tallies[line]})`)));
}
