// Conveniences only: every page but the playground works without this.
"use strict";

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];

function showLocalTimes(root) {
  const relative = new Intl.RelativeTimeFormat("en", { style: "short" });
  for (const element of root.querySelectorAll("time")) {
    const date = new Date(element.dateTime);
    const age = (Date.now() - date) / 1000;
    const [unit, seconds] = UNITS.find(([, length]) => age >= length) ?? [];
    const detail = age > 300 * 86400 ? { year: "numeric" } : { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
    element.title = date.toLocaleString(undefined, { dateStyle: "full", timeStyle: "long" });
    if (element.closest("[data-exact]") || age < -60 || age > 7 * 86400) {
      element.textContent = date.toLocaleString("en", { month: "short", day: "numeric", ...detail });
    } else {
      element.textContent = unit ? relative.format(-Math.floor(age / seconds), unit) : "just now";
    }
  }
}

// A third tick takes the place of the oldest.
function chooseTwo(form) {
  let ticked = [];
  const update = () => {
    const checked = [...form.querySelectorAll("input:checked")];
    ticked = [...new Set([...ticked.filter((box) => box.checked), ...checked])];
    while (ticked.length > 2) ticked.shift().checked = false;
    const runs = ticked.map((box) => `#${box.value}`);
    form.querySelector("[data-chosen]").textContent = ["Tick two runs", `${runs[0]} and…`, runs.join(" and ")][runs.length];
    form.querySelector("button").classList.toggle("primary", runs.length === 2);
    form.classList.toggle("choosing", runs.length > 0);
  };
  form.addEventListener("change", update);
  addEventListener("pageshow", update);
}

showLocalTimes(document);
document.querySelectorAll("[data-choose-two]").forEach(chooseTwo);
for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}

const signOut = document.querySelector("[action='/signout']");
if (signOut) {
  // A log that was pasted into the playground goes with the session.
  signOut.addEventListener("submit", () => sessionStorage.clear());
  // Some browsers keep a page for Back although they were told not to.
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
