// Keeps what is typed into a form in this tab's own storage, so that Back and Reload bring it back.
"use strict";

{
  const { user, posted } = document.body.dataset;
  const forms = () => [...document.querySelectorAll("form[data-draft]")];
  const keyOf = (form) => JSON.stringify([user, form.dataset.draft]);
  const isOwn = (name) => !["csrf", "key", "confirmed"].includes(name);
  const fieldsOf = (form) => [...new FormData(form)].filter(([name]) => isOwn(name));
  // The fields whose names end in a colon say which items and variants a form has.
  const shapeOf = (fields) => JSON.stringify(fields.filter(([name]) => name.endsWith(":")));

  const save = (form) => {
    try {
      sessionStorage.setItem(keyOf(form), JSON.stringify(fieldsOf(form)));
    } catch {
      sessionStorage.removeItem(keyOf(form)); // It is too large to keep, and an older draft would mislead.
    }
  };

  const restore = async (form) => {
    const fields = JSON.parse(sessionStorage.getItem(keyOf(form)));
    if (!fields) return;
    if (shapeOf(fields) !== shapeOf(fieldsOf(form))) {
      const body = new URLSearchParams([...fields, ["csrf", form.elements.csrf.value], ["set", ""]]);
      const response = await fetch(form.getAttribute("action"), { method: "POST", body });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const drawn = [...page.querySelectorAll("form[data-draft]")].find((each) => keyOf(each) === keyOf(form));
      if (drawn) form.replaceWith(drawn);
      return;
    }
    for (const [name, value] of fields) {
      const field = form.elements.namedItem(name);
      if (field) field.value = value;
    }
  };

  const returned = history.state === "seen";
  for (const form of forms()) {
    if (posted) save(form);
    else if (returned) restore(form);
    else sessionStorage.removeItem(keyOf(form));
  }
  // This also makes Back ask for a page that a form led to, and not send that form again.
  if (forms().length) history.replaceState("seen", "");

  document.addEventListener("input", ({ target }) => target.form?.dataset.draft && save(target.form));
  document.addEventListener("submit", ({ target, submitter }) => {
    if (target.matches("[data-sign-out]")) sessionStorage.clear();
    else if (target.dataset.draft && submitter?.name !== "set") sessionStorage.removeItem(keyOf(target));
  });
}
