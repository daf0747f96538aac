// Elements from plain values. Strings become text nodes, so no dialogue is ever read as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return refill(node, ...children);
}

function refill(node, ...children) {
  node.replaceChildren(...children.flat(2).filter((child) => child));
  return node;
}

function el(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function utterance(speaker, text) {
  return el("p", { class: `said ${speaker}` }, el("b", {}, speaker), el("span", {}, text));
}

function verdict(success) {
  if (success === null) return el("span", { class: "badge" }, "No goal to check");
  return el("span", { class: `badge ${success ? "good" : "bad"}` }, success ? "Success" : "Failure");
}
