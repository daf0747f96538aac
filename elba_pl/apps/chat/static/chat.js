// The page asks for each step, so the agent goes no further than the person has seen.

const $ = (id) => document.getElementById(id);
const frame = frameView();
let menu, state, map, timer;
let isPaused = false;
let requests = Promise.resolve();

// One at a time, so that an earlier reply never overwrites a later one.
function call(path, body, then) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  clearTimeout(timer);
  requests = requests.then(async () => {
    const response = await fetch(path, options).catch(() => null);
    $("setup").inert = false;
    $("error").hidden = Boolean(response?.ok);
    if (response?.ok) return then(await response.json());
    $("error").textContent = response ? await response.text() : "The chat's server has stopped. Start elba chat again.";
    $("reply").hidden = !state?.question;
    setPaused(true);
  });
}

function turn(path, text) {
  call(path, { token: state.token, text }, showState);
}

function setPaused(value) {
  isPaused = value;
  $("pause").textContent = isPaused ? "Go on" : "Pause";
  schedule();
}

function schedule() {
  clearTimeout(timer);
  if (state && !isPaused && !state.question && !state.end) timer = setTimeout(turn, $("speed").value, "/step");
}

function setStage(room) {
  map = mapView(room);
  refill($("stage"), frame.node, map.node);
}

function placesList(heading, spots) {
  const counts = new Map();
  for (const text of spots.map(spotText).sort()) counts.set(text, (counts.get(text) ?? 0) + 1);
  const items = [...counts].map(([text, count]) => el("li", {}, count > 1 ? `${text} (${count})` : text));
  return [el("h5", {}, `◆ ${heading}`), items.length ? el("ul", { class: "places" }, items) : "There is none in this room."];
}

function showSetup() {
  state = null;
  [$("setup").hidden, $("talk").hidden] = [false, true];
  const games = Map.groupBy(menu.rooms[$("room").value], ({ id }) => id.split(".")[0]);
  refill($("task"), [...games.values()].map((tasks) =>
    el("optgroup", { label: tasks[0].title }, tasks.map(({ id, cue }) => el("option", { value: id, title: cue }, cue || id)))));
  $("task").selectedIndex = 0;
  call(`/preview?${new URLSearchParams({ room: $("room").value })}`, null, (preview) => {
    setStage(preview.map);
    frame.show(preview.frame);
    map.show([asMoment(preview.moment)], 0, [], preview.spots);
    refill($("caption"));
    refill($("facts"), placesList("In this room", preview.spots));
  });
}

function showState(next) {
  const previous = state?.token === next.token ? state : null;
  const { setting, question, exchanges, end, spots, token } = (state = next);
  if (!previous) {
    [$("setup").hidden, $("talk").hidden] = [true, false];
    setStage(setting.map);
    refill($("title"), setting.task, el("small", {}, `${setting.room} · ${setting.episode_id}`));
  }
  const moments = state.moments.map(asMoment);
  const now = moments.length - 1;
  const step = state.last_step && asStep(state.last_step);
  frame.show(`/frames/${token}/${moments[now].frame}`, moments[now].held);
  map.show(moments, now, exchanges.map((exchange) => exchange.step), spots);
  $("caption").textContent = step ? `${counted(now, "step")} taken. Last: ${stepText(step)}` : "No step taken yet.";
  $("caption").classList.toggle("failed", step?.worked === false);
  const heading = question?.object ? "What it asks about" : setting.goal ? "The goal's objects" : "In this room";
  refill($("facts"), el("h5", {}, "Goal, which the agent cannot see"), checklist(setting.goal, moments[now].ticks),
    placesList(heading, spots));

  const progress = (each) => each && `${each.exchanges.length} ${each.question?.text}`;
  const wasAsking = progress(previous) === progress(state);
  [$("reply").hidden, $("end").hidden, $("again").hidden] = [!question, !end, !end];
  for (const id of ["pause", "pace", "leave"]) $(id).hidden = Boolean(end);
  if (!wasAsking) showTalk(now);
  if (end) {
    refill($("end"), el("p", {}, verdict(end.success), end.text),
      el("p", { class: "note" }, "Saved as ", el("code", {}, end.folder)),
      el("a", { href: `/saved/${token}`, target: "_blank" }, "Open it in the episode viewer"));
  }
  schedule();
}

function showTalk(now) {
  const { setting, question, exchanges, budget } = state;
  const asking = (step, text, index) => [
    el("p", { class: "note" }, `Step ${step}, question ${index + 1}${budget === null ? "" : ` of at most ${budget}`}`),
    utterance("Agent", text),
  ];
  refill($("log"), setting.dialogue.map((said) => utterance(...said)),
    exchanges.map(({ step, question, answer }, index) =>
      [...asking(step, question, index), utterance("You", answer ?? el("i", {}, "skipped"))]),
    question && asking(now, question.text, exchanges.length),
    exchanges.length === budget && el("p", { class: "note" }, "It has no question left; --budget sets how many."));
  $("log").scrollTop = $("log").scrollHeight;
  if (!question) return;
  $("hint").textContent = KINDS[question.kind].hint;
  $("done").hidden = !KINDS[question.kind].instructs;
  $("answer").value = "";
  $("answer").focus();
}

function start(event, body) {
  event.preventDefault();
  $("setup").inert = true;
  setPaused(false);
  call("/start", body, showState);
}

function answer(text) {
  $("reply").hidden = true; // a second click must not answer the next question
  turn("/answer", text);
}

$("room").onchange = $("again").onclick = showSetup;
$("pick").onsubmit = (event) => start(event, { task: $("task").value });
$("type").onsubmit = (event) => start(event, { room: $("room").value, instruction: $("instruction").value });
$("reply").onsubmit = (event) => (event.preventDefault(), answer($("answer").value));
$("done").onclick = () => answer(`${$("answer").value.trim().replace(/[^.!?]$/, "$&.")} That is all.`);
$("skip").onclick = () => answer(null);
$("pause").onclick = () => setPaused(!isPaused);
$("leave").onclick = () => turn("/end");

call("/menu", null, (found) => {
  menu = found;
  $("world").textContent = menu.world;
  refill($("room"), Object.entries(menu.rooms).map(([room, tasks]) =>
    el("option", { value: room }, `${room} (${counted(tasks.length, "task")})`)));
  call("/state", null, (current) => (current && !current.end ? showState(current) : showSetup()));
});
