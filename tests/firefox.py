"""Driving Debian's Firefox by Marionette, whose messages are JSON after their length."""

import json
import socket
import subprocess
from contextlib import contextmanager
from functools import partial

from helpers import wait_until
from shipped import tool

PREFERENCES = {
    "marionette.port": 0,
    # Firefox would look up its makers' hosts as it starts.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def _receive(stream):
    length = b"".join(iter(lambda: stream.read(1) or b":", b":"))
    return json.loads(stream.read(int(length)))


def _call(stream, command, **parameters):
    message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
    stream.write(b"%d:%s" % (len(message), message))
    stream.flush()
    *_, error, result = _receive(stream)
    assert error is None, error
    return result.get("value")


@contextmanager
def firefox_in(profile):
    """Yield the function that sends a WebDriver command, and returns its value."""
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(own)});' for name, own in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [tool("firefox-esr"), "--headless", "--marionette", "--profile", profile]
    with subprocess.Popen(command) as firefox:
        try:
            announced = profile / "MarionetteActivePort"
            port = int(wait_until(lambda: announced.exists() and announced.read_text()))
            with socket.create_connection(("127.0.0.1", port), 120) as connection:
                _receive(stream := connection.makefile("rwb"))
                _call(stream, "NewSession")
                _call(stream, "SetWindowRect", width=1366, height=900)
                yield partial(_call, stream)
        finally:
            firefox.terminate()
