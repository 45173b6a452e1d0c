// The Rules tab checks a typed rule, and lists the tree's rules with whether each holds now.

/** @import { RuleVerdict } from "../../shared/messages.js" */
/** @import { Panel } from "../context.js" */

import { byId, html, setText, showMessage } from "../../shared/dom.js";
import { sleep } from "../../shared/sleep.js";
import { describeVerdict, exampleRule, summariseVerdicts } from "../rule-words.js";
import { checkRule } from "../state/rule-checking.js";

const RESTING_MS = 200;

/** @type {Panel} */
export function mountRuleList(context) {
  const { store, player, drafting, watch, onNewModel } = context;
  if (context.isExported) return;
  const [field, check] = [byId("rule", HTMLInputElement), byId("check-rule", HTMLButtonElement)];

  byId("rule-form").addEventListener("submit", async (event) => {
    event.preventDefault();
    const rule = field.value.trim();
    if (!rule || store.state.isChecking) return;
    const fault = await checkRule(context, rule);
    store.set({ ruleFault: fault ? { rule, fault } : undefined });
    if (store.state.model?.requirements.includes(rule)) field.value = "";
  });

  /** @param {string} rule */
  async function keep(rule) {
    const isKept = await drafting.revise(() => ({ do: "keep rule", rule }));
    const fault = store.state.notice;
    store.set(isKept ? { ruleFault: undefined } : { ruleFault: { rule: "", fault }, notice: "" });
    byId("rules-panel").focus();
  }

  /**
   * @param {string} rule
   * @param {RuleVerdict | undefined} verdict
   */
  function rowFor(rule, verdict) {
    const { badge, tone, text } = describeVerdict(verdict);
    const drop = html("button", {
      className: "icon quiet",
      textContent: "×",
      ariaLabel: `Drop the rule ${rule}`,
      title: "Drop this rule",
      onclick: () => drafting.revise(() => ({ do: "drop rule", rule })),
    });
    const remedies = html(
      "div",
      { className: "row", hidden: verdict?.proof?.holds !== false },
      html("button", { onclick: () => checkRule(context, rule) }, "Show where"),
      html("button", { onclick: () => keep(rule) }, "Make the tree keep it"),
    );
    return html(
      "li",
      {},
      html("span", { className: `badge ${tone}` }, badge),
      html("b", {}, rule),
      drop,
      html("p", { className: "muted small", hidden: !text }, text),
      remedies,
    );
  }

  onNewModel(({ model }) => {
    if (model.forms) field.placeholder = exampleRule(model);
    const warning = `This tree plays in mode ${model.mode}, which may act otherwise.`;
    setText(byId("other-mode"), model.mode === "hard" ? "" : warning);
  });
  watch(["isChecking"], ({ isChecking }) => {
    check.ariaDisabled = `${isChecking}`;
    setText(check, isChecking ? "Checking…" : "Check");
  });
  watch(["ruleFault"], ({ ruleFault }) => {
    showMessage(byId("rule-fault"), ruleFault?.fault ?? "");
    field.ariaInvalid = `${Boolean(ruleFault?.rule)}`;
    if (ruleFault?.rule) field.value = ruleFault.rule;
  });
  watch(["model", "verdicts"], async ({ model, verdicts }) => {
    if (verdicts || !model.requirements.length || model.recording) return;
    const isCurrent = () => model === store.state.model;
    await sleep(RESTING_MS);
    const reply = await player.ask("prove", () => (isCurrent() ? null : undefined));
    if (reply && isCurrent()) store.set({ verdicts: reply.verdicts });
  });
  watch(["model", "verdicts", "shownBreach"], ({ model, verdicts, shownBreach }) => {
    const known = [...(verdicts ?? []), ...(shownBreach ? [shownBreach.verdict] : [])];
    const newest = new Map(known.map((verdict) => [verdict.rule, verdict]));
    const rows = model.requirements.map((rule) => rowFor(rule, newest.get(rule)));
    byId("rule-list").replaceChildren(...rows.reverse());
    showMessage(byId("broken-rules"), summariseVerdicts(verdicts).count);
  });
}
