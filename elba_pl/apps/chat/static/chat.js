// The page asks for each step, so the agent goes no further than the person has seen.

const $ = (id) => document.getElementById(id);
const frame = frameView();
const ANY_TIME = "Type at any time: an instruction, a correction, or where something is.";
const WHAT_NEXT = "Say what is wanted, as in “put the mug in the sink”. If nothing is, press “That is all.”";
let menu, state, map, timer;
let isPaused = false;
let requests = Promise.resolve();
let pending = 0;

// One at a time, so that an earlier reply never overwrites a later one.
function call(path, body, then, otherwise) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  clearTimeout(timer);
  pending += 1;
  requests = requests.then(async () => {
    const response = await fetch(path, options).catch(() => null);
    $("setup").inert = false;
    $("error").hidden = Boolean(response?.ok);
    const content = response?.ok && (await response.json());
    pending -= 1;
    if (response?.ok) return then(content);
    $("error").textContent = response ? await response.text() : "The chat's server has stopped. Start elba chat again.";
    otherwise?.();
    if (state) showField();
    setPaused(isPaused || path !== "/say" || response?.status !== 400); // a refused message stops nothing
  });
}

function turn(path, text) {
  call(path, { token: state.token, text }, showState);
}

function setPaused(value) {
  isPaused = value;
  $("pause").textContent = isPaused ? "Resume" : "Pause";
  if (state) {
    sessionStorage.paused = isPaused ? state.token : "";
    showStatus();
  }
  schedule();
}

function schedule() {
  clearTimeout(timer);
  const isBusy = state && !state.question && !state.waiting && !state.end;
  if (isBusy && !isPaused && !pending) timer = setTimeout(turn, $("speed").value, "/step");
}

function setStage(room) {
  map = mapView(room);
  refill($("stage"), frame.node, map.node);
}

// A line for each kind of object, with the places that hold one.
function placesList(heading, spots) {
  const kinds = [...Map.groupBy(spots, ({ name }) => name)].sort(([a], [b]) => a.localeCompare(b));
  const items = kinds.map(([name, own]) => {
    const places = [...new Set(own.map(({ place }) => place.replace(/^[io]n the /, "")).filter(Boolean))];
    return el("li", {}, own.length > 1 ? `${name} ×${own.length}` : name, el("small", {}, places.join(", ")));
  });
  return [el("h5", {}, el("span", { class: "key" }, "◆ "), heading),
    items.length ? el("ul", { class: "places" }, items) : "There is none in this room."];
}

function showSetup() {
  if (state) sessionStorage.left = state.token;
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
    const [title, about] = setting.goal ? [setting.task, `${roomName(setting.room)} · ${setting.episode_id}`]
      : [roomName(setting.room), "There is no goal to check, so you are the judge."];
    refill($("title"), title, el("small", {}, about));
  }
  const moments = state.moments.map(asMoment);
  const now = moments.length - 1;
  const step = state.last_step && asStep(state.last_step);
  frame.show(`/frames/${token}/${moments[now].frame}`, moments[now].held);
  map.show(moments, now, exchanges.map((exchange) => exchange.step), spots);
  $("caption").textContent = step ? `${counted(now, "step")} taken. Last: ${stepText(step)}` : "No step taken yet.";
  $("caption").classList.toggle("failed", step?.worked === false);
  const heading = question?.object ? "What it asks about" : setting.goal ? "The goal's objects" : "In this room";
  const { ticks, tallies } = moments[now];
  refill($("facts"), setting.goal && [el("h5", {}, "Goal, which the agent cannot see"), checklist(setting.goal, ticks, tallies)],
    placesList(heading, spots));

  [$("end").hidden, $("again").hidden] = [!end, !end];
  for (const id of ["pause", "pace", "leave"]) $(id).hidden = Boolean(end);
  showField();
  if (previous?.log.length !== state.log.length) showTalk();
  if (!previous || (question && !previous.question) || previous.exchanges.length < exchanges.length) $("answer").focus();
  if (end && !end.folder) {
    const retry = el("button", {}, "Try again");
    retry.onclick = () => turn("/end");
    refill($("end"), el("p", {}, verdict(end.success), end.text), el("p", { role: "alert" }, `Not saved: ${end.error}`), retry);
  } else if (end) {
    refill($("end"), el("p", {}, verdict(end.success), end.text),
      el("p", { class: "note" }, "Saved as ", el("code", {}, end.folder)),
      el("a", { href: `/saved/${token}`, target: "_blank" }, "Open it in the episode viewer"));
  }
  schedule();
}

// A search opens and shuts many doors, which would bury what mattered.
function actionsText(lines) {
  const text = lines.map((line) => `${line.text} · `).join("");
  return text.replace(/opened (the [\w ]+ · )closed \1/g, "looked in $1")
    .replace(/(looked in [\w ]+) · (\1 · )+/g, (all, once) => `${once} ×${all.split("·").length - 1} · `).slice(0, -3);
}

function logLine({ kind, text }, index, log) {
  if (kind === "message" || kind === "answer") return utterance("You", text || el("i", {}, "skipped"));
  if (kind === "reply") return utterance("Agent", text);
  if (kind === "action") {
    if (log[index - 1]?.kind === "action") return null; // a run of them shares a line
    const end = log.findIndex((line, at) => at > index && line.kind !== "action");
    return el("p", { class: "actions" }, actionsText(log.slice(index, end < 0 ? log.length : end)));
  }
  const number = log.slice(0, index + 1).filter((line) => line.kind === "question").length;
  const limit = state.budget === null ? "" : ` of at most ${state.budget}`;
  return utterance("Agent", [el("strong", {}, text), el("small", {}, `question ${number}${limit}`)]);
}

function showTalk() {
  const { setting, exchanges, budget, log } = state;
  const opening = setting.goal
    ? [el("p", { class: "note" }, "From the recorded game"), ...setting.dialogue.map((said) => utterance(...said)),
      el("p", { class: "note now" }, "From here on, you are the Commander")]
    : utterance("You", setting.dialogue[0][1]);
  refill($("log"), opening, log.map(logLine),
    exchanges.length === budget && el("p", { class: "note" }, "It has no question left; --budget sets how many."));
  $("log").scrollTop = $("log").scrollHeight;
}

// What is being typed stays, even if a question comes meanwhile.
function showField() {
  const { question, listens, understood, setting, end } = state;
  $("reply").hidden = Boolean(end) || !(question || listens);
  $("reply").classList.toggle("asking", Boolean(question));
  $("send").textContent = question ? "Answer" : "Say";
  $("hint").textContent = !question ? ANY_TIME : listens && KINDS[question.kind].instructs ? WHAT_NEXT : KINDS[question.kind].hint;
  $("done").hidden = listens ? !setting.goal : !KINDS[question?.kind]?.instructs;
  $("skip").hidden = !question;
  $("stop").hidden = !listens;
  $("stop").disabled = state.waiting;
  $("understood").hidden = !understood?.length;
  refill($("understood"), el("b", {}, "It thinks that it should "), understood?.join("; "), ".");
  showStatus();
}

function showStatus() {
  const { question, waiting, doing, end } = state;
  const working = isPaused ? "Paused." : doing ? `Now: ${doing}…` : "Working…";
  $("doing").textContent = end ? "" : question ? "It is waiting for your answer." : waiting ? "It is waiting for you." : working;
}

// iTHOR numbers its rooms by kind.
function roomName(room) {
  const number = /^FloorPlan(\d+)/.exec(room)?.[1];
  const kind = { 0: "Kitchen", 2: "Living room", 3: "Bedroom", 4: "Bathroom" }[Math.floor(number / 100)];
  return kind ? `${kind} ${number}` : room;
}

function start(event, body) {
  event.preventDefault();
  $("setup").inert = true;
  setPaused(false);
  call("/start", body, showState);
}

function answer(text) {
  if (text?.trim() === "") return;
  if (state.question) $("reply").hidden = true; // a second click must not answer the next question
  const typed = $("answer").value;
  $("answer").value = "";
  call(text === null ? "/answer" : "/say", { token: state.token, text }, showState, () => ($("answer").value ||= typed));
}

$("room").onchange = $("again").onclick = showSetup;
$("pick").onsubmit = (event) => start(event, { task: $("task").value });
$("type").onsubmit = (event) => start(event, { room: $("room").value, instruction: $("instruction").value });
$("reply").onsubmit = (event) => (event.preventDefault(), answer($("answer").value));
$("done").onclick = () => answer(`${$("answer").value.trim().replace(/[^.!?]$/, "$&.")} That is all.`.trim());
$("stop").onclick = () => turn("/say", "Stop.");
$("skip").onclick = () => answer(null);
$("pause").onclick = () => setPaused(!isPaused);
$("leave").onclick = () => turn("/end");

call("/menu", null, (found) => {
  menu = found;
  $("world").textContent = menu.world;
  refill($("room"), Object.entries(menu.rooms).map(([room, tasks]) =>
    el("option", { value: room }, `${roomName(room)} (${counted(tasks.length, "task")})`)));
  call("/state", null, (current) => {
    if (!current || current.token === sessionStorage.left) return showSetup();
    showState(current);
    setPaused(current.token === sessionStorage.paused);
  });
});
