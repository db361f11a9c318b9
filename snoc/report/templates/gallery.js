const PAGE = 24;
const FILTERS = ["model", "object", "outcome"];

const fields = document.querySelector("#filters").elements;
const more = document.querySelector("#more");
const cards = [...document.querySelectorAll(".card")];
let limit = PAGE;

function allows(filter, element) {
  return ["", element.dataset[filter]].includes(fields[filter].value);
}

// The object and the outcome must meet in one mark of one model's caption.
function matches(card) {
  const marks = [...card.querySelectorAll(".reading:not([hidden]) .mark")];
  if (fields.outcome.value === "none") return !marks.length && !fields.object.value;
  if (!fields.object.value && !fields.outcome.value) return true;
  return marks.some((mark) => allows("object", mark) && allows("outcome", mark));
}

function show(count) {
  limit = count;
  for (const reading of document.querySelectorAll(".reading")) {
    reading.hidden = !allows("model", reading);
  }
  const matching = cards.filter(matches);
  const visible = new Set(matching.slice(0, limit));
  for (const card of cards) card.hidden = !visible.has(card);
  fields.matches.value = `${matching.length} of this page's ${cards.length} photos`;
  more.hidden = matching.length <= limit;
}

// Pointing at a word or a slot singles out its box.
function point(event) {
  const card = event.currentTarget;
  const box = event.type === "mouseover" && event.target.closest("[data-box]")?.dataset.box;
  card.classList.toggle("pointing", Boolean(box));
  for (const part of card.querySelectorAll("[data-box]")) {
    part.classList.toggle("lit", part.dataset.box === box);
  }
}

for (const filter of FILTERS) fields[filter].addEventListener("change", () => show(PAGE));
more.addEventListener("click", () => show(limit + 2 * PAGE));
for (const link of document.querySelectorAll(".causes a")) {
  link.addEventListener("click", () => {
    for (const filter of FILTERS) fields[filter].value = link.dataset[filter];
    show(PAGE);
  });
}
for (const card of cards) {
  card.addEventListener("mouseover", point);
  card.addEventListener("mouseleave", point);
}
// Going back restores the fields only after this script has run.
addEventListener("pageshow", () => show(limit));
show(PAGE);
