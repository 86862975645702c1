// Every page works without this. It keeps a page up to date, and adds a few conveniences.
"use strict";

const POLL_MS = 5000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
let typedIn = false;

function swap(fresh) {
  const focused = document.activeElement.getAttribute("href");
  for (const region of all("[data-live]", fresh)) {
    const shown = document.getElementById(region.id);
    if (!shown || shown.innerHTML === region.innerHTML) continue;
    const hadFocus = shown.contains(document.activeElement);
    shown.replaceChildren(...region.childNodes);
    if (hadFocus) all("a", shown).find((link) => link.getAttribute("href") === focused)?.focus({ preventScroll: true });
  }
  if (fresh.title) document.title = fresh.title;
  // A Request is never replaced under its reader: its buttons stop, and they choose when to look at the new one.
  if (document.querySelector("[data-closed]")) all("[data-answer] button").forEach((button) => (button.disabled = true));
  const moved = document.querySelector("[data-moved] a");
  if (moved && !typedIn && document.querySelector(".talk") && !location.search.includes("before=")) location.replace(moved.href);
}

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

document.addEventListener("input", () => (typedIn = true));

for (const button of all("[data-inert]")) button.addEventListener("click", (event) => event.preventDefault());

// An answer runs its case, which may take a while. The server takes a repeat as one; this only shows the wait.
document.addEventListener("submit", (event) => event.submitter?.setAttribute("aria-busy", "true"));
window.addEventListener("pageshow", () => all("[aria-busy]").forEach((button) => button.removeAttribute("aria-busy")));

document.addEventListener("keydown", (event) => {
  const step = { j: 1, k: -1 }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, textarea")) return;
  const rows = all(".list a");
  rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
});

for (const search of all("[data-narrow]")) {
  search.hidden = false;
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  search.addEventListener("input", () => {
    const words = search.value.trim().toLowerCase();
    for (const option of all("label", search.parentElement)) {
      // The chosen one stays in sight, since it is what would be sent.
      option.hidden = !option.control.checked && !option.textContent.toLowerCase().includes(words);
    }
  });
}
