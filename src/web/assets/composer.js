// The box that the user writes in, and the files that wait in it.

import { all, make, on, one, toast } from "./dom.js";
import { upload } from "./server.js";

/** What is written and attached but not sent, by page. @type {Map<string, {text: string, files: File[]}>} */
const drafts = new Map();

function draft(path = location.pathname) {
  const found = drafts.get(path) ?? { text: "", files: [] };
  drafts.set(path, found);
  return found;
}

export function showDraft() {
  const box = document.querySelector("#message");
  if (!(box instanceof HTMLTextAreaElement)) return;
  const { text, files } = draft();
  if (box.value !== text) box.value = text;
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
  const chips = files.map((file, place) => {
    const properties = { textContent: `${file.name} ×`, ariaLabel: `Remove ${file.name}`, className: "chip" };
    return make("button", { ...properties, type: "button", onclick: () => (files.splice(place, 1), showDraft()) });
  });
  one("#files").replaceChildren(...chips);
}

/** @param {FileList | null | undefined} files */
function attach(files) {
  const most = Number(one("#composer").dataset.mostMb);
  for (const file of files ?? []) {
    if (file.size <= most * 1e6) draft().files.push(file);
    else toast(`${file.name} is over the limit of ${most} MB (limits.file_mb)`, true);
  }
  showDraft();
  one("#message").focus();
}

/** @param {{go: (path: string) => Promise<void>, submit: (path: string, fields: object) => Promise<void>}} page */
export function setUpComposer({ go, submit }) {
  let isSending = false;
  const send = async () => {
    const sent = draft();
    const { text, files } = sent;
    if (isSending || !text.trim()) return;
    const conversation = all("#thread")[0]?.dataset.conversation;
    isSending = true;
    Object.assign(sent, { text: "", files: [] });
    showDraft();
    one("#send").classList.add("busy");
    try {
      const uploads = await Promise.all(files.map(upload));
      await submit("/messages", { conversation, text, uploads });
      one("#scroller").scrollTop = one("#scroller").scrollHeight;
    } catch (error) {
      Object.assign(sent, { text: text + sent.text, files: [...files, ...sent.files] });
      showDraft();
      throw error;
    } finally {
      isSending = false;
      document.querySelector("#send")?.classList.remove("busy");
    }
  };
  on("submit", "#composer", (_, event) => (event.preventDefault(), send()));
  on("keydown", "#message", (_, event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) return event.preventDefault(), send();
  });
  on("input", "#message", (box) => {
    draft().text = /** @type {HTMLTextAreaElement} */ (box).value;
    showDraft();
  });
  on("click", "[data-fill]", async ({ dataset }) => {
    if (!document.querySelector("#message")) await go("/");
    draft().text = dataset.fill ?? "";
    showDraft();
    one("#message").focus();
  });

  on("click", "#attach", () => one("#picker").click());
  on("change", "#picker", (element) => {
    const picker = /** @type {HTMLInputElement} */ (element);
    attach(picker.files);
    picker.value = "";
  });
  on("paste", "#message", (_, { clipboardData }) => clipboardData?.getData("text") || attach(clipboardData?.files));
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    on(type, "body", (body, event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      body.classList.toggle("dropping", type === "dragover");
      if (type === "drop" && document.querySelector("#composer")) attach(event.dataTransfer.files);
    });
  }
}
