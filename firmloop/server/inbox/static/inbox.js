// Every page works without this. It keeps a page up to date, and adds a few conveniences.
"use strict";

const POLL_MS = 5000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
// What the server last gave for each region. The page's own copy changes as its reader opens things.
const drawn = new Map(all("[data-live]").map((region) => [region.id, region.innerHTML]));

function swap(fresh) {
  const focused = document.activeElement.dataset.key;
  for (const region of all("[data-live]", fresh)) {
    const shown = document.getElementById(region.id);
    if (!shown || drawn.get(region.id) === region.innerHTML || isInUse(shown)) continue;
    const followed = shown.id === "talk" && isInView(shown.lastElementChild);
    drawn.set(region.id, region.innerHTML);
    const hadFocus = shown.contains(document.activeElement);
    const ticked = all("[type=checkbox]:checked", shown).map((box) => box.name);
    shown.replaceChildren(...region.cloneNode(true).childNodes);
    for (const box of all("[type=checkbox]", shown)) box.checked = ticked.includes(box.name);
    if (hadFocus) all("[data-key]", shown).find((each) => each.dataset.key === focused)?.focus({ preventScroll: true });
    if (followed) shown.lastElementChild.scrollIntoView({ block: "nearest" });
  }
  if (fresh.title) document.title = fresh.title;
  if (fresh.body.dataset.poll) document.body.dataset.poll = fresh.body.dataset.poll;
  // A Request is never replaced under its reader: its buttons stop, and they choose when to look at the new one.
  if (document.querySelector("[data-closed]")) all(":is([data-answer], [data-closes]) button").forEach((button) => (button.disabled = true));
}

const isInUse = (region) => region.querySelector("[data-typed], :is(input, select, textarea):focus");
const isInView = (element) => element && element.getBoundingClientRect().top < innerHeight && element.getBoundingClientRect().bottom > 0;

async function poll() {
  if (document.hidden) return;
  const response = await fetch(document.body.dataset.poll, { redirect: "error" }).catch(() => null);
  document.getElementById("offline").hidden = Boolean(response?.ok);
  if (response?.ok) swap(new DOMParser().parseFromString(await response.text(), "text/html"));
}

if (document.body.dataset.poll) {
  const later = () => setTimeout(() => poll().finally(later), POLL_MS);
  later();
  document.addEventListener("visibilitychange", poll);
}

document.addEventListener("input", ({ target }) => target.form?.setAttribute("data-typed", ""));

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-inert]")) event.preventDefault();
  // The way to what happened takes the form along, so that the next page has what was typed.
  const form = event.target.closest("[data-closed] a") && document.querySelector("[data-answer]");
  if (!form) return;
  event.preventDefault();
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "set" }));
  form.submit();
});

// An answer runs its case, which may take a while. The server takes a repeat as one; this only shows the wait.
document.addEventListener("submit", (event) => event.submitter?.setAttribute("aria-busy", "true"));
window.addEventListener("pageshow", () => all("[aria-busy]").forEach((button) => button.removeAttribute("aria-busy")));

document.addEventListener("keydown", (event) => {
  const step = { j: 1, k: -1 }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, textarea")) return;
  const rows = all(".list a");
  rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
});

function showTotals(form) {
  const ticked = all("[data-cost]:checked", form).map((box) => box.dataset);
  const sum = (numbers) => numbers.reduce((total, each) => total + Number(each), 0);
  form.querySelector("[data-selected]").textContent = ticked.length;
  form.querySelector("[data-warned]").textContent = sum(ticked.map((each) => each.warnings));
  for (const total of all("[data-total]", form)) {
    const costs = ticked.filter((each) => each.domain === total.dataset.total).map((each) => each.cost);
    const digits = Math.min(20, Math.max(0, ...costs.map((cost) => cost.split(".")[1]?.length ?? 0)));
    total.textContent = sum(costs).toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
  }
}

for (const form of all("[data-many]")) {
  const invert = form.querySelector("[data-invert]");
  [invert.hidden, form.querySelector("[data-recount]").hidden] = [false, true];
  form.addEventListener("change", () => showTotals(form));
  window.addEventListener("pageshow", () => showTotals(form));
  invert.addEventListener("click", () => {
    for (const box of all("[data-cost]", form)) box.checked = !box.checked;
    showTotals(form);
  });
}

// Letters such as ø and ł have no accent to take off.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", "’": "'" };
const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[øłđıßæœ’]/g, (letter) => PLAIN_LETTERS[letter]);

for (const search of all("[data-narrow]")) {
  const options = all("label", search.parentElement).map((option) => [option, plain(option.textContent)]);
  search.hidden = false;
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  search.addEventListener("input", () => {
    const words = plain(search.value).split(/[\s,]+/);
    let matches = 0;
    for (const [option, text] of options) {
      const isMatch = words.every((word) => text.includes(word));
      matches += isMatch;
      // The chosen one stays in sight, since it is what would be sent.
      option.hidden = !isMatch && !option.control.checked;
    }
    search.parentElement.querySelector("[data-matches]").textContent = matches ? `${matches} of ${options.length} match.` : "Nothing matches.";
  });
}
