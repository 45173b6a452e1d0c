"""Driving the Lab in a browser."""

import re

import psutil
import requests
from helpers import has_ended
from playwright.sync_api import expect

PATIENT = {"timeout": 180_000}


def session_at(site):
    session = requests.Session()
    session.headers["X-CSRF-Token"] = session.get(f"{site}/api/csrf").json()["token"]
    return session


def newest(page):
    return page.locator(".job").first


def submit(page, verb, **values):
    for name, value in values.items():
        field = page.locator(f"#{verb}-{name}")
        if not field.is_visible():
            page.locator(f"#{verb} summary").click()
        is_choice = field.evaluate("field => field.tagName") == "SELECT"
        (field.select_option if is_choice else field.fill)(str(value))
    with page.expect_response(
        lambda r: r.url.endswith("/jobs") and r.request.method == "POST"
    ) as it:
        page.locator(f"#{verb} > button").click()
    expect(newest(page).locator("h3")).to_have_text(it.value.json()["title"])


def finished(page):
    expect(newest(page).locator(".badge")).to_have_text(re.compile("done|failed"), **PATIENT)
    expect(newest(page)).not_to_contain_text("failed")
    return newest(page)


def workers():
    started = psutil.Process().children(recursive=True)
    return [p for p in started if not has_ended(p) and "graybox.play.worker_process" in p.cmdline()]


def answer(page, button, name=None):
    if name:
        page.get_by_role("dialog").get_by_label("Name", exact=True).fill(name)
    page.get_by_role("dialog").get_by_role("button", name=button).click()
