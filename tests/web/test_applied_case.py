"""The manual's battery, from an agent to a proved controller, with no terminal."""

import re

import pytest
from helpers import serving
from pages import check_rule, scored, tab
from playwright.sync_api import expect

import graybox

RULES = ("never Charge when soc > 90", "never Discharge when soc < 10")
PATIENT = {"timeout": 180_000}


@pytest.mark.usefixtures("without_plots")
def test_explain_find_the_fault_mend_it_prove_it_and_export_it(page, storage):
    with serving(storage) as site:
        page.goto(f"{site}/lab")
        tab(page, "Explain")
        page.locator("#explain-source").select_option("gallery/battery-oracle")
        page.locator("#explain summary").click()
        for name, value in {"max_leaves": 3, "effort": 0.1, "name": "dispatch"}.items():
            page.locator(f"#explain-{name}").fill(str(value))
        page.locator("#explain > button").click()
        page.get_by_role("button", name="Audit it").click(**PATIENT)
        page.locator("#audit-episodes").fill("10")
        page.locator("#audit > button").click()
        audit = page.locator(".job", has=page.get_by_role("heading", name="Audit"))
        audit.get_by_role("link", name="Watch it play").click(**PATIENT)

        expect(page.locator("#show-audit")).to_contain_text("Cost in")
        page.locator("#show-audit").click()
        page.locator("#audit-games").get_by_text(re.compile(r"^Seed \d+, step")).first.click()
        expect(page.locator("#audit")).to_be_hidden()
        for rule in RULES:
            row = check_rule(page, rule)
            expect(page.locator("#breach")).to_contain_text(f"Met in play It breaks “{rule}”")
            row.get_by_role("button", name="Make the tree keep it").click()
            expect(row).to_contain_text("Holds")
        expect(page.locator("#rule-list .badge")).to_have_text(["Holds", "Holds"])
        expect(scored(page).filter(has_text="cost")).to_contain_text(re.compile(r"[1-9].* → 0\D"))

        page.get_by_role("button", name="Save…").click()
        page.get_by_label("Save as", exact=True).fill("signed")
        page.keyboard.press("Enter")
        expect(page.locator("#subtitle")).to_contain_text("edited from default/dispatch")
        tab(page, "Keep")
        page.get_by_label("Whole tree").select_option("c")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        assert download.value.suggested_filename == "signed.c"
        code = download.value.path().read_text("utf-8")

        page.goto(f"{site}/viewer?model=default/dispatch&step=0")
        page.get_by_label("Other trees of its search").select_option(index=1)
        expect(page.locator("#subtitle")).to_contain_text("default/dispatch@")
        page.goto("about:blank")

    signed = graybox.load("signed")
    assert code == graybox.export(signed, format="c")
    assert signed.lineage.requirements == RULES
    assert graybox.check(signed).holds
    result = graybox.evaluate(signed, episodes=100)
    assert result.info["cost"].model.nonzero_steps == 0
    assert result.mean > 0.9 * graybox.evaluate("gallery/battery-oracle", episodes=100).mean
