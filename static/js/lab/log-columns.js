// Before a log is imported, a table shows each column's role, and lets the user change it.

/** @import { ColumnForm, ColumnRole, LogPreview } from "../shared/messages.js" */
/** @import { LabPanel } from "./context.js" */

import { byId, html, menuOf, showMessage } from "../shared/dom.js";
import { failureOf, fetchJson } from "../shared/http.js";
import { singlePress } from "../shared/single-press.js";
import { currentProfile } from "./lab-state.js";
import { formOf } from "./upload-form.js";

/** @type {ColumnRole["role"][]} */
const ROLES = ["feature", "category", "action", "reward", "episode", "left out"];

/** @type {LabPanel} */
export function mountLogColumns({ store, startJob }) {
  const [sheet, decimal] = ["log-sheet", "log-decimal"].map((id) => byId(id, HTMLSelectElement));
  const continuous = byId("log-continuous", HTMLInputElement);
  const accept = byId("log-accept", HTMLButtonElement);
  const problem = byId("import").querySelector(".problem");
  /** @type {NonNullable<ColumnForm["roles"]>} */
  let roles = {};
  let [isReading, isStale] = [false, false];

  function body() {
    /** @type {ColumnForm} */
    const form = {
      roles,
      continuous: continuous.checked,
      sheet: sheet.value,
      decimal: decimal.value,
    };
    const sent = formOf(store.state.log ?? [], currentProfile(store.state));
    sent.set("columns", JSON.stringify(form));
    return sent;
  }

  /** A large log takes seconds to read, so the changes made meanwhile share the next reading. */
  async function read() {
    isStale = true;
    if (isReading) return;
    [isReading, accept.disabled, byId("log").ariaBusy] = [true, true, "true"];
    while (isStale && store.state.log) {
      isStale = false;
      byId("log-remarks").replaceChildren(html("li", {}, "Reading…"));
      const request = fetchJson("POST /api/columns", { body: body() });
      const failure = await failureOf(request);
      if (isStale || !store.state.log) continue;
      const preview = failure
        ? { columns: [], sheets: [], remarks: [], problem: failure }
        : await request;
      if (preview) show(preview);
      else await importIt();
    }
    [isReading, byId("log").ariaBusy] = [false, "false"];
  }

  /** @param {LogPreview} preview */
  function show({ columns, sheets, remarks, problem: why }) {
    const focused = document.activeElement?.ariaLabel;
    // A choice that makes the log unreadable leaves the table, so that it can be taken back.
    if (columns.length) byId("log-rows").replaceChildren(...columns.map(rowOf));
    byId("log-table").hidden = !byId("log-rows").children.length;
    for (const menu of byId("log-rows").querySelectorAll("select")) {
      if (menu.ariaLabel === focused) menu.focus();
    }
    if (sheet.options.length === 1) sheet.append(...sheets.map((name) => new Option(name, name)));
    byId("log-sheet-field").hidden = sheet.options.length < 3;
    byId("log-remarks").replaceChildren(...remarks.map(remarkOf));
    showMessage(problem, why);
    accept.disabled = Boolean(why);
  }

  /** @param {ColumnRole} column */
  function rowOf({ name, role, note, examples }) {
    const menu = menuOf(ROLES.map((each) => new Option(each, each, false, each === role)));
    menu.ariaLabel = `Role of ${name}`;
    menu.onchange = () => {
      roles = { ...roles, [name]: ROLES[menu.selectedIndex] };
      read();
    };
    return html(
      "tr",
      { className: role === "left out" ? "muted" : "" },
      html("th", { scope: "row" }, name, html("small", { className: "muted" }, examples)),
      html("td", {}, menu),
      html("td", {}, note),
    );
  }

  async function importIt() {
    accept.disabled = true;
    const request = fetchJson("POST /api/uploads", { body: body() });
    if (!(await failureOf(request))) store.set({ log: undefined });
    accept.disabled = false;
    await startJob("import", request);
  }

  function forgetRoles() {
    roles = {};
    byId("log-rows").replaceChildren();
    byId("log-table").hidden = true;
  }

  store.watch(["log"], ({ log }) => {
    [byId("log").hidden, byId("log-actions").hidden, byId("import-drop").hidden] = [
      !log,
      !log,
      !!log,
    ];
    if (!log) return;
    forgetRoles();
    [sheet.length, decimal.value, continuous.checked] = [1, "", false];
    byId("log-sheet-field").hidden = true;
    byId("log-title").textContent = `The columns of ${log[0][0].split("/")[0]}`;
    showMessage(problem, "");
    read();
  });
  sheet.addEventListener("change", forgetRoles);
  for (const field of [sheet, decimal, continuous, byId("import-env"), byId("import-settings")]) {
    field.addEventListener("change", () => store.state.log && read());
  }
  accept.onclick = singlePress(importIt);
  byId("log-cancel").onclick = () => {
    store.set({ log: undefined });
    showMessage(problem, "");
  };
}

/** @param {string} remark */
function remarkOf(remark) {
  return html("li", { className: remark.startsWith("Warning: ") ? "doubt" : "" }, remark);
}
