// The filters. They live in the address, and how many photos are shown in the history's state.
const PAGE = 24;
const SEARCHED = {
  "": ".reading:not([hidden]) .caption, .references li",
  captions: ".reading:not([hidden]) .caption",
  references: ".references li",
  files: "footer",
};

const form = document.querySelector("#filters");
const fields = [...form.querySelectorAll("[name]")];
const more = document.querySelector("#more");
const cards = [...document.querySelectorAll(".card")];
const readings = document.querySelectorAll(".reading");
let limit = PAGE;
let typing = false; // One search is one step of the history, however many keys it takes.

function spaced(text) {
  return ` ${text.normalize("NFKC").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu)?.join(" ") ?? ""} `;
}

// A bare word matches the start of a word, and a phrase in quotes matches whole words.
function terms(search) {
  return [...search.matchAll(/["“]([^"”]*)["”]|\S+/g)]
    .map(([word, phrase]) => (phrase === undefined ? spaced(word).trimEnd() : spaced(phrase)))
    .filter((term) => term.trim());
}

function says(card, wanted, place) {
  if (!wanted.length) return true;
  const texts = [...card.querySelectorAll(SEARCHED[place])].map((part) => spaced(part.textContent));
  return wanted.every((term) => texts.some((text) => text.includes(term)));
}

// The object and the outcome must meet in one mark of one model's caption.
function marked(card, { object, outcome }) {
  if (!object && !outcome) return true;
  const marks = [...card.querySelectorAll(".reading:not([hidden]) .mark")].filter(
    (mark) => !object || mark.dataset.object === object,
  );
  if (outcome === "none") return !marks.length;
  return marks.some((mark) => !outcome || mark.classList.contains(outcome));
}

function chosen() {
  return Object.fromEntries(fields.map((field) => [field.name, field.value]));
}

// A value that this page lacks, as in a link to another run's report, stands for any.
function choose(filters) {
  for (const field of fields) {
    field.value = filters[field.name] ?? "";
    if (field.selectedIndex === -1) field.value = "";
  }
}

function address(filters) {
  const url = new URL(location.href);
  url.search = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  url.hash = "photos";
  return url.href;
}

// Returns the cards that are now visible.
function show(count) {
  limit = count;
  const filters = chosen();
  const wanted = terms(filters.search);
  for (const reading of readings) {
    reading.hidden = !["", reading.dataset.model].includes(filters.model);
  }
  const matching = cards.filter((card) => marked(card, filters) && says(card, wanted, filters.in));
  const visible = new Set(matching.slice(0, limit));
  for (const card of cards) card.hidden = !visible.has(card);
  form.elements.found.value = `${matching.length} of ${cards.length} photos`;
  document.querySelector("#empty").hidden = matching.length > 0;
  more.hidden = matching.length <= limit;
  return [...visible];
}

function go(stillTyping = false) {
  show(PAGE);
  const url = address(chosen());
  const inPlace = (typing && stillTyping) || url === location.href;
  history[inPlace ? "replaceState" : "pushState"](null, "", url);
  typing = stillTyping;
  document.querySelector("#photos").scrollIntoView();
}

function restore() {
  typing = false;
  choose(Object.fromEntries(new URLSearchParams(location.search)));
  show(history.state?.limit ?? PAGE);
}

form.addEventListener("input", (event) => go(event.target.name === "search"));
form.addEventListener("change", () => (typing = false));
form.addEventListener("submit", (event) => event.preventDefault());
form.elements.clear.addEventListener("click", () => {
  choose({});
  go();
});
more.addEventListener("click", () => {
  const first = limit;
  show(limit + 2 * PAGE)[first].querySelector(".reading:not([hidden]) [tabindex]")?.focus({ preventScroll: true });
  history.replaceState({ limit }, "");
});
for (const link of document.querySelectorAll(".causes a")) {
  link.href = address(link.dataset);
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    choose(link.dataset);
    go();
    form.elements.outcome.focus({ preventScroll: true });
  });
}
addEventListener("popstate", restore);
restore();
