"use strict";
// Article text reaches the page only as text nodes, never as markup.

const PAGE = 25;
const $ = (id) => document.getElementById(id);
const pairs = JSON.parse($("data").textContent);
const view = { filter: "all", words: [], matches: pairs, shown: 0 };

const count = (number) => number.toLocaleString("en");
const fold = (text) => text.normalize("NFKC").toLowerCase();
const outcome = (pair) => (pair.dropped ? "dropped" : "kept");
const passes = (pair, filter) => filter === "all" || filter === pair.reason || (filter === "unsure" && pair.unsure);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function searchable(pair) {
  const plain = (spans) => spans.map(([text, kind]) => (kind === "gap" ? " " : text)).join("");
  const fields = (side) => (side ? [side.id, side.source, side.time, plain(side.title), plain(side.body)] : []);
  return (pair.text ??= fold([pair.earlier_id, ...fields(pair.earlier), ...fields(pair.new)].join("\n")));
}

function passages(tag, spans) {
  const node = element(tag, "text", ...spans.map(([text, kind]) => element("span", kind, text)));
  node.lang = "zh";
  return node;
}

function column(role, side) {
  const about = [side.source, side.time, side.id].filter(Boolean).join(" · ");
  const line = element("p", "about", element("b", "", role), about);
  line.title = about;
  return element("div", role === "Earlier" ? "side earlier" : "side", line, passages("h3", side.title), passages("p", side.body));
}

function card(pair) {
  const scores = Object.entries({ score: pair.score, model: pair.model_score })
    .filter(([, score]) => score !== null)
    .map(([name, score]) => `${name} ${score.toFixed(2)}`);
  const head = element(
    "div",
    "verdict",
    element("span", `tag ${outcome(pair)}`, `${outcome(pair)}: ${pair.reason}`),
    pair.unsure ? element("span", "tag unsure", "unsure") : "",
    element("span", "muted", scores.join(" · ")),
  );
  const absent = { id: pair.earlier_id, title: [], body: [["kept by an earlier run", "gap"]] };
  return element("article", "pair", head, column("Earlier", pair.earlier ?? absent), column("New", pair.new));
}

// Highlights the search words, also where they run across marked passages.
function highlight() {
  if (!CSS.highlights) return;
  const hits = new Highlight();
  for (const block of $("pairs").querySelectorAll(".text")) {
    const nodes = [...block.children].map((span) => span.firstChild);
    const locate = (offset) => {
      for (const node of nodes) {
        if (offset <= node.length) return [node, offset];
        offset -= node.length;
      }
      return [nodes.at(-1), nodes.at(-1).length];
    };
    // Folded a character at a time, so that offsets stay those of the page.
    const text = block.textContent.replace(/[^]/g, (c) => (fold(c).length === 1 ? fold(c) : c));
    for (const word of view.words) {
      for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
        const range = new Range();
        range.setStart(...locate(at));
        range.setEnd(...locate(at + word.length));
        hits.add(range);
      }
    }
  }
  CSS.highlights.set("hit", hits);
}

function showMore() {
  $("pairs").append(...view.matches.slice(view.shown, (view.shown += PAGE)).map(card));
  $("more").hidden = view.shown >= view.matches.length;
  highlight();
}

function status() {
  const judged = Number($("status").dataset.judged);
  const some = view.matches.length < pairs.length ? `${count(view.matches.length)} of ` : "";
  const sample = judged > pairs.length ? ` The run has ${count(judged)}: this page holds and searches the closest calls.` : "";
  return `${some}${count(pairs.length)} ${pairs.length === 1 ? "pair" : "pairs"}, unsure ones first.${sample}`;
}

function refresh() {
  view.words = fold($("search").value).split(/\s+/).filter(Boolean);
  const found = pairs.filter((pair) => view.words.every((word) => searchable(pair).includes(word)));
  for (const button of $("filters").children) {
    button.setAttribute("aria-pressed", button.value === view.filter);
    button.lastChild.textContent = count(found.filter((pair) => passes(pair, button.value)).length);
  }
  view.matches = found.filter((pair) => passes(pair, view.filter));
  view.shown = 0;
  $("status").textContent = status();
  $("pairs").replaceChildren(view.matches.length ? "" : element("p", "empty", "No pairs to show."));
  showMore();
}

const reasons = [...$("reasons").querySelectorAll(".tag")].map((tag) => tag.textContent);
for (const filter of ["all", "unsure", ...reasons]) {
  if (!pairs.some((pair) => passes(pair, filter))) continue;
  const button = element("button", "", filter, element("small", ""));
  button.value = filter;
  button.addEventListener("click", () => {
    view.filter = filter;
    refresh();
  });
  $("filters").append(button);
}
$("search").addEventListener("input", refresh);
$("more").addEventListener("click", showMore);
refresh();
