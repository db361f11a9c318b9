// The word or slot under the mouse, or else the one in focus, shows its probability and its box.
// A tap and the keyboard both give focus.
const PART = ".card [tabindex]";
const tip = Object.assign(document.createElement("p"), { id: "tip", role: "status" });

function point(part) {
  tip.remove();
  for (const lit of document.querySelectorAll(".lit, .pointing")) lit.classList.remove("lit", "pointing");
  if (!part) return;
  const { box, probability } = part.dataset;
  if (box) {
    const card = part.closest(".card");
    card.classList.add("pointing");
    for (const same of card.querySelectorAll(`[data-box="${box}"]`)) same.classList.add("lit");
  }
  if (probability) {
    const origin = box ? `retrieved from slot ${Number(box) + 1}` : "generated";
    tip.textContent = `${part.textContent}: ${origin}, probability ${probability}`;
    part.closest("dd").append(tip);
  }
}

function pointAt({ target }) {
  point(target.closest(PART) ?? document.activeElement.closest(PART));
}

addEventListener("mouseover", pointAt);
addEventListener("focusin", pointAt);
addEventListener("focusout", () => point(null));
addEventListener("keydown", (event) => {
  if (!event.target.matches(PART) || event.altKey || event.metaKey || event.shiftKey) return;
  const { previousElementSibling: ArrowLeft, nextElementSibling: ArrowRight } = event.target;
  ({ ArrowLeft, ArrowRight })[event.key]?.focus();
  if (event.key === "Escape") point(null);
});
