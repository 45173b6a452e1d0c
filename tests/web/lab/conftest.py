import re
import shutil

import pytest
from helpers import gray
from lab_page import session_at


@pytest.fixture
def profile(served_storage, request):
    name = re.sub(r"\W", "", request.node.name)[-30:].strip("_")
    gray("profile-create", name, "--storage", served_storage)
    yield name
    shutil.rmtree(served_storage / name, ignore_errors=True)


@pytest.fixture
def lab(page, site, profile):
    page.goto(f"{site}/lab")
    page.get_by_label("Profile", exact=True).select_option(profile)
    return page


@pytest.fixture
def api(site):
    """Afterwards it cancels and forgets every job, so that no test meets another's."""
    with session_at(site) as session:
        yield session
        for _ in range(2):
            for job in session.get(f"{site}/api/jobs").json():
                session.delete(f"{site}/api/jobs/{job['id']}")
