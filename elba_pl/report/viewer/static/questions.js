// Each attempt to ask: the question, its answer, what came of it, and its rivals.

function effectText({ chosen, kept, confusion_before: before, confusion_after: after }) {
  if (chosen.question.kind === "plan") return "Asked because its plan was in doubt, or had run out.";
  const changes = Object.keys(after ?? {})
    .filter((name) => name !== "interaction" && (name !== "object" || before.interaction !== 0))
    .map((name) => `${name} ${before[name]?.toFixed(2)} → ${after[name]?.toFixed(2)}`);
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

function questionCard(consultation, seek) {
  const { step, chosen, candidates } = consultation;
  const jump = el("button", { class: "jump", onclick: () => seek(step) }, `step ${step}`);
  if (!chosen) return el("li", {}, jump, el("p", { class: "note" }, "It had nothing to ask."));
  const { question, answer } = chosen;
  return el("li", {}, jump, el("div", {},
    el("p", { class: "question" }, question.text),
    el("p", { class: "answer" }, answer?.text || el("i", {}, answer ? "A blank answer." : "No answer."),
      answer && el("small", {}, answer.source)),
    el("p", { class: "note" }, effectText(consultation)),
    candidates.length > 1 && el("details", { open: candidates.length <= 5 },
      el("summary", {}, `Chosen from ${candidates.length}, by the Evaluator's scores`), rivalsTable(consultation))));
}

function questionsView(consultations, seek) {
  const cards = consultations.map((consultation) => questionCard(consultation, seek));
  const node = el("ol", { class: "questions" }, cards);
  let shown;
  return {
    node,
    show(now) {
      const latest = consultations.findLastIndex(({ step }) => step <= now);
      cards.forEach((card, index) => (card.className = index === latest ? "latest" : index > latest ? "later" : ""));
      if (latest !== shown) node.scrollTop = cards[(shown = latest)]?.offsetTop ?? 0;
    },
  };
}
