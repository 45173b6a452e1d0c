// The "Keep" panel: links, bookmarks, clips in the profile, and files to take away.

/** @import { Place } from "./address.js" */
/** @import { Desk } from "./desk.js" */
/** @import { Clips, Download, Export, Model } from "./messages.js" */

import { addressOf } from "./address.js";
import { playback } from "./connection.js";
import { byId, html, setText } from "./dom.js";
import { announce } from "./notices.js";
import { openTab } from "./tabs.js";

const title = byId("keep-title", HTMLInputElement);
const LONG_MS = 120_000;

export class Keeping {
  #desk;
  #place;
  /** @type {unknown} */
  #listed;

  /**
   * @param {Desk} desk
   * @param {() => Place} place
   * @param {() => Omit<Export, "format">} overlay
   */
  constructor(desk, place, overlay) {
    this.#desk = desk;
    this.#place = place;
    byId("copy-link").addEventListener("click", () => this.copyLink());
    byId("send").addEventListener("click", () => {
      desk.player.pause();
      openTab("keep");
      title.focus();
      announce("Give the moment a title, then press Page to send.");
    });
    byId("bookmarking").addEventListener("submit", (event) => {
      event.preventDefault();
      this.bookmark();
    });
    byId("add-bookmark").addEventListener("click", () => this.bookmark());
    byId("save-frame").addEventListener("click", () => this.#save(false));
    byId("save-episode").addEventListener("click", () => this.#save(true));
    for (const format of /** @type {const} */ (["svg", "png", "html"])) {
      byId(`export-${format}`).addEventListener("click", () =>
        this.#export({ format, title: title.value, ...overlay() }),
      );
    }
  }

  /** @param {Model} model */
  async open(model) {
    if (playback) return;
    /** @type {Clips | undefined} */
    const clips = await fetch("/api/clips").then(
      (answer) => answer.json(),
      () => undefined,
    );
    const own = clips?.items.filter(({ model_id }) => model_id === model.summary.id) ?? [];
    const rows = own.map(({ ref, title, steps }) => {
      const link = html("a", { href: addressOf({ clip: ref }) }, title);
      return row(link, steps > 1 ? `${steps.toLocaleString("en")} steps` : "1 frame", async () => {
        if (!confirm(`Delete “${title}” from your profile?`)) return;
        if (await this.#desk.player.request("discard", { ref })) this.open(model);
      });
    });
    byId("clips").replaceChildren(...rows);
  }

  /** @param {Model} model */
  show({ marks, summary, images }) {
    const { seed } = this.#place();
    const ref = /^[\w./+-]+$/.test(summary.ref) ? summary.ref : `"${summary.ref}"`;
    setText(byId("record-command"), `gray record ${ref}${images ? "" : ` --seed ${seed}`}`);
    if (marks === this.#listed) return;
    this.#listed = marks;
    const rows = marks.bookmarks.map((bookmark) => {
      const onclick = () => this.#desk.visit(bookmark);
      const where = images
        ? `image ${bookmark.step}`
        : `seed ${bookmark.seed}, step ${bookmark.step}`;
      const link = html("button", { className: "link", onclick }, bookmark.title);
      return row(link, where, () => this.#desk.player.request("unmark", bookmark));
    });
    byId("bookmarks").replaceChildren(...rows);
  }

  async copyLink() {
    const { player } = this.#desk;
    await player.rewind(({ frame }) => frame.step);
    const link = addressOf({ ...this.#place(), check: player.now?.frame.checksum });
    try {
      await navigator.clipboard.writeText(link);
      announce("Link copied. It opens on this server: for another computer, use Send.", 7000);
    } catch {
      announce("The browser keeps its clipboard shut. Copy the address from its bar.");
    }
  }

  async bookmark() {
    if (await this.#keep("bookmark", {}))
      announce("Bookmarked. It is on the timeline, and under Keep.");
  }

  /** @param {boolean} episode */
  async #save(episode) {
    announce("Saving…", LONG_MS);
    const saved = await this.#keep("save", { episode });
    announce(saved ? `Saved as ${saved.ref}. The Gallery lists it too.` : "");
    if (this.#desk.player.now) this.open(this.#desk.player.now.model);
  }

  /**
   * @param {string} event
   * @param {object} more
   */
  async #keep(event, more) {
    const { player, node } = this.#desk;
    const reply = await player.request(event, { title: title.value, node, ...more });
    if (reply) title.value = "";
    return reply;
  }

  /** @param {Export} request */
  async #export(request) {
    this.#desk.player.pause();
    announce("Making the file…", LONG_MS);
    /** @type {Download | undefined} */
    const file = await this.#desk.player.request("export", request);
    announce(file ? `Downloading ${file.name}` : "");
    if (!file) return;
    const href = URL.createObjectURL(new Blob([file.content]));
    html("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), LONG_MS);
  }
}

/**
 * @param {HTMLElement} link
 * @param {string} note
 * @param {() => void} onclick Removes it.
 */
function row(link, note, onclick) {
  const ariaLabel = `Remove ${link.textContent}`;
  const remove = html("button", { className: "quiet", ariaLabel, title: "Remove", onclick }, "×");
  return html("li", {}, link, html("span", { className: "muted" }, note), remove);
}
