import { inTab, openDraft, saveDraft, savedDrafts } from "./drafts.js";
import { Editor } from "./editor.js";

const PAUSE_MS = 250;

const byId = (id) => document.getElementById(id);
const [policy, source, log, file, at] = ["policy", "source", "log", "file", "at"].map(byId);
const [drafts, scope] = ["drafts", "scope"].map(byId);
const words = document.querySelector(".workbench").dataset;

function remember(control, storage, fallback) {
  control.value = storage.get(control.id) ?? fallback;
  control.addEventListener("input", () => storage.set(control.id, control.value));
}

function setInAddress(name, value) {
  const address = new URL(location);
  if (value) address.searchParams.set(name, value);
  else address.searchParams.delete(name);
  history.replaceState(null, "", address);
}

function keepSource() {
  setInAddress("trace", Number(source.value));
  setInAddress("keep", "1");
}

const isOfRun = new URLSearchParams(location.search).has("run");
const brought = byId("brought")?.dataset.text;
policy.value = brought ? JSON.parse(brought) : (inTab.get("text") ?? savedDrafts()[0]?.text ?? policy.defaultValue);
if (policy.value !== inTab.get("text")) openDraft(policy.value);
// A reload must not bring the run's policy again, in place of what was made of it.
if (brought) keepSource();
remember(log, inTab, log.defaultValue);
remember(at, inTab, "");
const editor = new Editor(policy, byId("mirror"));

function listDrafts() {
  const others = savedDrafts().filter((draft) => draft.text !== policy.value);
  const options = others.map(({ key, text, time }) => {
    const when = time ? new Date(time).toLocaleString(undefined, { dateStyle: "short", timeStyle: "short" }) : "";
    return new Option(`${when} ${text.trim().split("\n").at(-1).slice(0, 60)}`, key);
  });
  drafts.replaceChildren(drafts.options[0], ...options);
  drafts.value = "";
  drafts.hidden = !options.length;
}

let loading = false;

function load(text, key) {
  loading = true;
  editor.replace(null, text);
  loading = false;
  openDraft(policy.value, key);
  listDrafts();
}

function edited() {
  if (!loading) saveDraft(policy.value);
  listDrafts();
  byId("stored")?.classList.add("stale");
  byId("brought")?.remove();
  byId("unfit").hidden = true;
}

function draftForm(fields = []) {
  const form = new FormData();
  for (const [name, value] of fields) form.append(name, value);
  form.append("policy", new Blob([policy.value]));
  return form;
}

function reviewForm() {
  const form = draftForm();
  form.append("at", at.value);
  if (source.value === "paste") {
    if (log.value.trim()) form.append("log", new Blob([log.value]), "pasted log");
  } else if (source.value === "file") {
    if (file.files.length) form.append("log", file.files[0]);
  } else form.append("stored", source.value);
  return form;
}

// Gives the answer's parts by name, or throws what to tell the reader.
async function ask(path, body) {
  const response = await fetch(`${path}?language=${document.documentElement.lang}`, { method: "POST", body }).catch(() => {
    throw new Error(words.noAnswer);
  });
  if (response.status === 401) throw new Error(words.signedOut);
  const answer = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) {
    throw new Error(answer.querySelector("[data-refusal]")?.textContent ?? words.answered.replace("{status}", response.status));
  }
  return Object.fromEntries([...answer.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
}

function fill(parts) {
  for (const [id, part] of Object.entries(parts)) {
    byId(id).replaceChildren(...part.childNodes);
    byId(id).classList.remove("stale");
  }
}

const line = (className, textContent) => Object.assign(document.createElement("span"), { className, textContent });

let edits = 0;
let reviewed = -1;
let asking = false;
let downloading = false;
let timer;

// One request at a time, since the server finishes a job even if nobody waits for it.
async function review() {
  if (asking) return;
  asking = true;
  const asked = edits;
  const answer = await ask("/playground/review", reviewForm()).catch((error) => error);
  asking = false;
  if (asked !== edits) return review();
  reviewed = asked;
  byId("meaning").classList.add("stale");
  if (answer instanceof Error) {
    byId("status").replaceChildren(line("is-fail", answer.message));
    byId("outcome").replaceChildren(line("notice is-fail", answer.message));
    for (const id of ["diagnostics", "verdict"]) byId(id).replaceChildren();
  } else fill(answer);
  const marks = [...document.querySelectorAll("[data-marks]")];
  editor.draw(marks.map((mark) => ({ ...mark.dataset, tone: mark.matches(".is-fail") ? "is-fail" : "is-warn" })));
  byId("status").ariaBusy = false;
  if (downloading) download();
}

// It waits for the review of the text as it stands.
function download() {
  downloading = reviewed !== edits;
  if (downloading) return;
  if (byId("status").querySelector("[data-usable]")) byId("download").submit();
  else byId("unfit").hidden = false;
}

function changed(event) {
  edits += 1;
  byId("status").ariaBusy = true;
  clearTimeout(timer);
  // Half-converted Japanese is not yet what the writer means.
  if (!event?.isComposing) timer = setTimeout(review, PAUSE_MS);
}

function show(pane) {
  for (const button of document.querySelectorAll("[data-show]")) button.ariaPressed = button.dataset.show === pane;
  for (const element of document.querySelectorAll("[data-pane]")) element.hidden = element.dataset.pane !== pane;
}

function showSource() {
  for (const element of document.querySelectorAll("[data-source]")) {
    element.hidden = !element.dataset.source.split(" ").includes(source.value);
  }
}

let trying = false;

async function tryOnStored() {
  if (trying) return;
  trying = true;
  const [draft, chosen] = [policy.value, scope.value];
  byId("stored").replaceChildren(line("remarks", words.trying));
  await ask("/playground/stored", draftForm(new URLSearchParams(scope.value))).then(fill, (error) =>
    byId("stored").replaceChildren(line("notice is-fail", error.message)),
  );
  byId("stored").classList.toggle("stale", draft !== policy.value || chosen !== scope.value);
  trying = false;
}

for (const control of [policy, source, log, file, at]) {
  control.addEventListener("input", changed);
  control.addEventListener("compositionend", changed);
}
for (const control of [source, log, file, at]) control.addEventListener("input", () => show("outcome"));
source.addEventListener("input", () => {
  showSource();
  keepSource();
});
policy.addEventListener("input", edited);
scope?.addEventListener("input", () => byId("stored").classList.add("stale"));
byId("try-stored")?.addEventListener("click", tryOnStored);
byId("reset").addEventListener("click", () => load(policy.defaultValue));
drafts.addEventListener("change", () => {
  const chosen = savedDrafts().find((draft) => draft.key === drafts.value);
  if (chosen) load(chosen.text, chosen.key);
});
addEventListener("storage", listDrafts);
byId("download").addEventListener("submit", (event) => {
  if (event.submitter === byId("anyway")) return;
  event.preventDefault();
  download();
});
byId("diagnostics").addEventListener("click", ({ target }) => {
  const place = target.closest("button")?.dataset;
  if (!place || reviewed !== edits) return; // After an edit, the place may hold other text.
  if ("text" in place) editor.replace(place, JSON.parse(place.text));
  else editor.select(place);
});
for (const button of document.querySelectorAll("[data-show]")) {
  button.addEventListener("click", () => show(button.dataset.show));
}

listDrafts();
showSource();
if (isOfRun) show("stored");
else if (source.value !== "paste") show("outcome");
review();
