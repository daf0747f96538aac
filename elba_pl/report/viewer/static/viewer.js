// The viewer: a row of episodes to pick from, and the runs side by side under one scrubber.

const host = document.currentScript.parentElement;
const content = JSON.parse(host.querySelector("script[type='application/json']").textContent);
for (const { candidates, consultations } of content.stories.flatMap((story) => story.takes)) {
  for (const each of consultations) each.candidates = each.candidates.map((number) => candidates[number]);
}
const STEP_MS = 180;
const [QUESTION_MS, OWN_PAIR_MS] = [1500, 500];
const NO_REPLAY =
  "This run was in AI2-THOR. Its frames, its path and when each goal condition was met were not " +
  "recorded, and a replay in the twin would be another episode. The rest is from its record.";

function logView(log) {
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const line = (fields) => Object.entries(fields).filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}: ${shown(value)}`).join(" · ");
  return el("details", {}, el("summary", {}, "Log"),
    log.map(([step, fields]) => el("p", { class: "note" }, `Step ${step} · ${line(fields)}`)));
}

function takeView(story, index, seek) {
  const [take, run, { setting }] = [story.takes[index], content.runs[index], story];
  const [steps, moments] = [take.steps.map(asStep), take.moments.map(asMoment)];
  const pairs = take.consultations.filter((c) => c.chosen);
  const asked = pairs.filter((c) => !isOwn(c));
  const [frame, map] = moments.length ? [frameView(), mapView(setting.map)] : [];
  const trace = Object.keys(take.trace).length > 0 && traceView(take, run, seek);
  const questions = questionsView(take.consultations, seek);
  const [caption, goal, bubble] = [el("p", { class: "caption" }), el("div"), el("p", { class: "bubble" })];
  const failures = steps.filter((step) => step.worked === false).length;
  const totals = [counted(steps.length, "step"), failures && `${failures} failed`, counted(asked.length, "question"),
    pairs.length > asked.length && `${counted(pairs.length - asked.length, "pair")} from its own Planner`];
  const side = story.takes.length > 1 ? `${"AB"[index]}: ` : "";
  const asking = (trace || take.consultations.length > 0) && el("div", { class: "asking" },
    el("div", {}, el("h5", {}, side, "Confusion"), trace.node ?? el("p", { class: "note" }, "This agent records none.")),
    el("div", {}, el("h5", {}, side, "Questions"), take.consultations.length ? questions.node : "It asked none."));
  return {
    node: el("section", { class: "take" },
      el("h4", {}, side, run.name, verdict(take.success)),
      el("p", { class: "note" }, `${run.agent} · ${totals.filter(Boolean).join(", ")}`),
      el("div", { class: "ending" }, el("p", {}, take.ending), take.intent && el("p", { class: "note intent" }, take.intent)),
      el("div", {},
        frame ? el("div", { class: "stage" }, frame.node, map.node) : el("p", { class: "absent" }, NO_REPLAY),
        caption, pairs.length > 0 && bubble, el("h5", {}, "Goal"), goal, take.log.length > 0 && logView(take.log)),
      story.takes.length === 1 && asking),
    asking,
    show(position) {
      const now = Math.min(position, steps.length);
      const [step, moment] = [steps[now], moments[now]];
      const count = asked.filter((c) => c.step === now).length;
      const asks = count ? `asks ${counted(count, "question")}, then ` : "";
      caption.textContent = step ? `Step ${now}: ${asks}${stepText(step)}` : `Ended after ${counted(now, "step")}`;
      caption.classList.toggle("failed", step?.worked === false);
      refill(bubble, bubbleLines(pairs, now));
      refill(goal, checklist(setting.goal, moment?.ticks, moment?.tallies));
      frame?.show(story.frames[moment.frame], moment.held, step?.point);
      map?.show(moments, now, asked.map((c) => c.step), setting.spots);
      if (trace) trace.show(now);
      questions.show(now);
    },
  };
}

// The episode and step are kept in the history's entry, which outlives a reload.
const PLACE = `elba-viewer-${document.querySelectorAll(".elba-viewer").length}`;
function remember(episode, step) {
  history.replaceState({ ...history.state, [PLACE]: { episode, step } }, "");
}

function storyView(story, firstStep) {
  const { setting, takes } = story;
  const length = Math.max(...takes.map((take) => take.steps.length));
  const pairs = takes.flatMap((take) => take.consultations.filter((c) => c.chosen));
  const askedAt = pairs.filter((c) => !isOwn(c)).map((c) => c.step);
  const readingMs = (step) => pairs.filter((c) => c.step === step).reduce((ms, c) => ms + (isOwn(c) ? OWN_PAIR_MS : QUESTION_MS), 0);
  const ticksOf = (moment) => String([asMoment(moment).ticks, asMoment(moment).tallies]);
  const changedAt = takes.flatMap(({ moments }) =>
    moments.flatMap((moment, step) => (step && ticksOf(moment) !== ticksOf(moments[step - 1]) ? [step] : [])));
  const failedAt = takes.flatMap(({ steps }) => steps.flatMap((step, at) => (asStep(step).worked === false ? [at] : [])));
  const events = [0, ...askedAt, ...changedAt, ...failedAt, ...takes.map((take) => take.steps.length)];
  const now = () => scrubber.valueAsNumber;
  let timer = null;

  function show(step) {
    scrubber.value = step;
    counter.textContent = `${now()} / ${length}`;
    views.forEach((view) => view.show(now()));
  }
  function pause() {
    clearTimeout(timer);
    timer = null;
    play.textContent = "Play";
  }
  function seek(step) {
    pause();
    show(step);
    remember(setting.episode_id, now());
  }
  function playFrom(step) {
    show(step);
    if (step >= length) return seek(step);
    play.textContent = "Pause";
    timer = setTimeout(playFrom, readingMs(step) || STEP_MS, step + 1);
  }

  const scrubber = el("input", { type: "range", min: 0, max: length, value: 0, "aria-label": "Step",
    oninput() { pause(); show(now()); }, onchange: () => seek(now()) }); // browsers limit writes to history
  const counter = el("output");
  const play = el("button", { class: "primary", onclick: () => (timer ? seek(now()) : playFrom(now() < length ? now() : 0)) }, "Play");
  const title = "A question, a failed action, a change in the goal, or an end";
  const views = takes.map((_, index) => takeView(story, index, seek));
  const dialogue = el("div", { class: "dialogue" }, setting.dialogue.map((said) => utterance(...said)));
  const node = el("div", {},
    el("h3", {}, setting.task, el("small", {}, `${setting.room} · ${setting.episode_id}`)),
    el("h5", {}, `Dialogue before the episode: ${counted(setting.dialogue.length, "line")}`),
    dialogue,
    setting.messages.length > 0 && [el("h5", {}, "The conversation"),
      el("div", { class: "dialogue" }, setting.messages.map(([step, speaker, text]) =>
        utterance(speaker, [text, el("small", {}, `step ${step}`)])))],
    el("div", { class: "controls" }, play,
      el("button", { title, onclick: () => seek(Math.max(0, ...events.filter((step) => step < now()))) }, "Previous event"),
      el("button", { title, onclick: () => seek(Math.min(length, ...events.filter((step) => step > now()))) }, "Next event"),
      scrubber, counter),
    el("div", { class: `takes of-${takes.length}` }, views.map((view) => view.node)),
    takes.length > 1 && views.map((view) => view.asking));
  seek(firstStep);
  requestAnimationFrame(() => (dialogue.scrollTop = dialogue.scrollHeight)); // the latest words matter most
  return { node, pause };
}

function mount() {
  const body = el("div");
  let current;
  function open(index, step = 0) {
    current?.pause();
    current = storyView(content.stories[index], step);
    refill(body, current.node);
    tabs.forEach((tab, other) => tab.setAttribute("aria-pressed", other === index));
  }
  const tabs = content.stories.map(({ outcome, setting }, index) =>
    el("button", { title: setting.episode_id, onclick: () => open(index) }, el("b", {}, outcome), setting.task));
  const worlds = [...new Set(content.runs.map((run) => run.world))].join("; ");
  const key = "On the map: ◆ the goal's objects at the start, an amber mark for a question. On the frame: ◯ a click.";
  host.attachShadow({ mode: "open" }).append(
    host.querySelector("template").content,
    el("div", { class: "elba" },
      el("p", { class: "note choice" }, `From ${worlds}. ${content.choice}`),
      tabs.length > 1 && el("nav", {}, tabs),
      body,
      content.stories[0].setting.map && el("p", { class: "note" }, key)));
  for (const link of document.querySelectorAll("[data-episode]")) { // in the page's list of failures
    const index = content.stories.findIndex(({ setting }) => setting.episode_id === link.dataset.episode);
    link.hidden = index < 0;
    link.addEventListener("click", () => open(index));
  }
  const place = history.state?.[PLACE];
  const last = content.stories.findIndex(({ setting }) => setting.episode_id === place?.episode);
  if (last < 0) open(0);
  else open(last, place.step);
}

mount();
