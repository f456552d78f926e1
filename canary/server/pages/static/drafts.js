// What the playground keeps in the browser.
// A tab holds its own text, which outlasts a reload. Whatever was typed is also on a list that all tabs share,
// where a tab only ever writes over the text that it put there.

const PREFIX = "llm-canary.playground.";
const DRAFT = `${PREFIX}draft.`;
const ONLY_DRAFT_OF_1_0 = `${PREFIX}policy`;
const MAX_DRAFTS = 30;

// A browser may refuse storage, or have no room left.
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

export const inTab = {
  get: (name) => attempt(() => sessionStorage.getItem(PREFIX + name)),
  // What does not fit is left empty, so that an older text never comes back in its place.
  set(name, value) {
    for (const text of ["", value]) attempt(() => sessionStorage.setItem(PREFIX + name, text));
  },
};

// The latest first.
export function savedDrafts() {
  const read = ([key, value]) => {
    if (key === ONLY_DRAFT_OF_1_0) return { key, text: value, time: 0 };
    return key.startsWith(DRAFT) && attempt(() => ({ ...JSON.parse(value), key }));
  };
  const drafts = (attempt(() => Object.entries(localStorage)) ?? []).map(read);
  return drafts.filter((draft) => draft?.text?.trim()).sort((a, b) => b.time - a.time);
}

// Puts another text in this tab, and leaves the list as it is.
export function openDraft(text, key = "") {
  inTab.set("text", text);
  inTab.set("key", key);
}

export function saveDraft(text) {
  const drafts = savedDrafts();
  const own = drafts.find((draft) => draft.key === inTab.get("key") && draft.text === inTab.get("text"));
  // Emptying the editor starts another draft.
  if (!text.trim()) return openDraft(text);
  const key = own?.key.startsWith(DRAFT) ? own.key : DRAFT + Math.random().toString(36).slice(2);
  openDraft(text, key);
  attempt(() => {
    for (const old of drafts.filter((draft) => draft.key !== key).slice(MAX_DRAFTS - 1)) localStorage.removeItem(old.key);
    localStorage.setItem(key, JSON.stringify({ text, time: Date.now() }));
  });
}
