// Search, filters and paging for a report. Without it, the page shows everything.
(() => {
  "use strict";

  const PAGE_SIZE = 200;
  const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();

  function enhance(report) {
    const one = (selector) => report.querySelector(selector);
    const all = (selector) => [...report.querySelectorAll(selector)];
    const search = one("[data-search]");
    const group = one("[data-group-filter]");
    const rule = one("[data-rule-filter]");
    const count = one("[data-count]");
    const more = one("[data-more]");
    const panels = all("[data-panel]");
    const toggles = [...one("[data-toolbar]").querySelectorAll("button")];
    const controls = all("[data-toolbar] [name]");
    const items = all(".item");
    const byId = new Map(items.map((item) => [item.id, item]));
    const texts = new Map();
    const state = { filter: "", view: "list", limit: PAGE_SIZE };

    // A row of the comparison stands for the items that it links to.
    const entries = {
      list: items.map((item) => ({ element: item, items: [item] })),
      comparison: all(".comparison tbody tr").map((row) => ({
        element: row,
        items: [...row.querySelectorAll("a")].map((link) => byId.get(link.hash.slice(1))),
      })),
    };

    function textOf(item) {
      if (!texts.has(item)) texts.set(item, fold(item.textContent));
      return texts.get(item);
    }

    function matches(item, words) {
      if (state.filter && !item.dataset.tags.split(" ").includes(state.filter)) return false;
      if (group?.value && item.dataset.group !== group.value) return false;
      if (rule?.value && !item.dataset.rules?.split(" ").includes(rule.value)) return false;
      return words.every((word) => textOf(item).includes(word));
    }

    // A trace may break several rules, and should then show and lead with the chosen one.
    function focusOnRule(item) {
      const problems = [...item.querySelectorAll("[data-rule]")];
      const chosen = problems.filter((problem) => problem.dataset.rule === rule.value);
      for (const problem of problems) problem.hidden = chosen.length > 0 && !chosen.includes(problem);
      const message = (chosen[0] ?? problems[0])?.querySelector(".message").lastChild.textContent.trim();
      if (message) item.querySelector(".headline").textContent = message.length > 200 ? `${message.slice(0, 199)}…` : message;
    }

    function update(change) {
      Object.assign(state, { limit: PAGE_SIZE }, change);
      const words = fold(search.value).split(/\s+/).filter(Boolean);
      let found = 0;
      for (const entry of entries[state.view]) {
        const wanted = entry.items.some((item) => matches(item, words));
        if (wanted) found += 1;
        entry.element.toggleAttribute("hidden", !wanted || found > state.limit);
        if (rule && !entry.element.hidden) focusOnRule(entry.element);
      }
      for (const panel of panels) panel.hidden = panel.dataset.panel !== state.view || !found;
      for (const toggle of toggles) {
        toggle.setAttribute("aria-pressed", toggle.dataset.filter === state.filter || toggle.dataset.view === state.view);
      }
      const shown = Math.min(found, state.limit).toLocaleString("en");
      count.textContent = found
        ? count.dataset.showing.replace("{shown}", shown).replace("{found}", found.toLocaleString("en"))
        : count.dataset.none;
      more.hidden = found <= state.limit;
      writeAddress();
    }

    // So that a link shows others the same, and Back and reload keep it.
    function writeAddress() {
      const address = new URL(location);
      const chosen = { status: state.filter, view: state.view === "list" ? "" : state.view };
      for (const control of controls) chosen[control.name] = control.value;
      for (const [name, value] of Object.entries(chosen)) {
        if (value) address.searchParams.set(name, value);
        else address.searchParams.delete(name);
      }
      try {
        if (address.href !== location.href) history.replaceState(null, "", address);
      } catch {} // A sandboxed frame has no address of its own.
    }

    function readAddress() {
      const query = new URLSearchParams(location.search);
      const offered = (name, value) => value && toggles.some((toggle) => toggle.dataset[name] === value);
      for (const control of controls) {
        control.value = query.get(control.name) ?? "";
        if (control.selectedIndex < 0) control.value = "";
      }
      if (offered("filter", query.get("status"))) state.filter = query.get("status");
      if (offered("view", query.get("view"))) state.view = query.get("view");
    }

    function reveal(hash) {
      const target = document.getElementById(hash.slice(1));
      const item = target?.closest(".item");
      if (!item) return;
      if (item.hidden || state.view !== "list") {
        for (const control of controls) control.value = "";
        update({ filter: "", view: "list" });
        item.hidden = false;
      }
      item.open = true;
      target.scrollIntoView({ block: target === item ? "start" : "nearest" });
      if (target === item) item.querySelector("summary").focus();
    }

    async function copy(button) {
      const command = button.previousElementSibling;
      getSelection().selectAllChildren(command);
      try {
        await navigator.clipboard.writeText(command.textContent);
        button.textContent = "Copied";
      } catch {
        button.textContent = "Selected"; // Plain HTTP has no clipboard.
      }
      setTimeout(() => (button.textContent = "Copy"), 1500);
    }

    report.addEventListener("click", ({ target }) => {
      const link = target.closest(".comparison a");
      if (link) reveal(link.hash);
      const button = target.closest("button");
      const data = button?.dataset ?? {};
      if ("filter" in data) update({ filter: data.filter === state.filter ? "" : data.filter });
      else if ("view" in data) update({ view: data.view });
      else if ("more" in data) update({ limit: state.limit + 5 * PAGE_SIZE });
      else if ("copy" in data) copy(button);
    });
    one("[data-toolbar]").addEventListener("input", () => update());
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
      event.preventDefault();
      search.focus();
    });
    addEventListener("hashchange", () => reveal(location.hash));

    report.classList.add("scripted");
    one("[data-toolbar]").hidden = false;
    readAddress();
    update();
    reveal(location.hash);
  }

  const start = () => document.querySelectorAll("[data-report]").forEach(enhance);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
