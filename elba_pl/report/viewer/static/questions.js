// Each attempt to ask: the question, its answer, what came of it, and its rivals.

const BUBBLE_STEPS = 6;

// A pair that the agent's own Planner answered is no question to anybody.
const isOwn = ({ chosen }) => chosen.answer?.source === "planner";

// All that was asked at the latest step that had a question, for a few steps after it.
function bubbleLines(pairs, now) {
  const latest = pairs.findLast(({ step }) => step <= now && now < step + BUBBLE_STEPS)?.step;
  return pairs.filter(({ step }) => step === latest).map((each) =>
    el("span", { class: isOwn(each) && "own" },
      el("b", {}, isOwn(each) && "To itself: ", each.chosen.question.text), " ", each.chosen.answer?.text ?? "(no answer)"));
}

function effectText({ chosen, kept, confusion_before: before, confusion_after: after }) {
  if (KINDS[chosen.question.kind]?.instructs) return "Asked because its plan was in doubt, or had run out.";
  const changes = Object.keys(after ?? {})
    .filter((name) => name !== "interaction" && (name !== "object" || before.interaction !== 0))
    .map((name) => `${name.replace("_", " ")} ${before[name]?.toFixed(2)} → ${after[name]?.toFixed(2)}`);
  return after ? `Confusion: ${changes.join(", ")}. ${kept ? "Kept" : "Not kept"}.` : "";
}

function rivalsTable({ candidates, scores, chosen }) {
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  const isChosen = ({ question, answer }) => same(question, chosen.question) && (!answer || same(answer, chosen.answer));
  const ranked = candidates.map((candidate, index) => ({ ...candidate, score: scores[index] }));
  ranked.sort((a, b) => b.score - a.score);
  return el("table", { class: "rivals" }, ranked.map((rival) =>
    el("tr", { class: isChosen(rival) && "chosen" },
      el("td", {}, rival.question.text, rival.answer && el("i", {}, ` ${rival.answer.text}`)),
      el("td", {}, rival.score?.toFixed(3)))));
}

// A long table is made only when opened: the paper's agent can rank dozens at every step.
function rivalsView(consultation) {
  const count = consultation.candidates.length;
  const summary = el("summary", {}, `The ${count} candidates, and their scores`);
  const fill = () => refill(node, summary, rivalsTable(consultation));
  const node = el("details", { open: count <= 5 }, summary);
  if (node.open) return fill();
  node.addEventListener("toggle", fill, { once: true });
  return node;
}

function questionCard(consultation, seek) {
  const { step, chosen, candidates } = consultation;
  const jump = el("button", { class: "jump", onclick: () => seek(step) }, `step ${step}`);
  if (!chosen) return el("li", {}, jump, el("p", { class: "note" }, "It had nothing to ask."));
  const { question, answer } = chosen;
  return el("li", { "data-own": isOwn(consultation) && "" }, jump, el("div", {},
    el("p", { class: "question" }, question.text,
      KINDS[question.kind]?.hidesObject && el("small", {}, `about: ${question.object}`)),
    el("p", { class: "answer" }, answer?.text || el("i", {}, answer ? "A blank answer." : "No answer."),
      answer && el("small", {}, isOwn(consultation) ? "its own Planner" : answer.source)),
    el("p", { class: "note" }, effectText(consultation)),
    candidates.length > 1 && rivalsView(consultation)));
}

function questionsView(consultations, seek) {
  const cards = consultations.map((consultation) => questionCard(consultation, seek));
  const node = el("ol", { class: "questions" }, cards);
  let shown;
  return {
    node,
    show(now) {
      const latest = consultations.findLastIndex(({ step }) => step <= now);
      const firstOfStep = consultations.findIndex(({ step }) => step === consultations[latest]?.step);
      cards.forEach((card, index) => (card.className = index > latest ? "later" : index >= firstOfStep ? "latest" : ""));
      if (latest !== shown) node.scrollTop = cards[firstOfStep]?.offsetTop ?? 0;
      shown = latest;
    },
  };
}
