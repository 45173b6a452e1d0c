#!/bin/sh
# Gives the browser tests a Chromium: the system's if it has or can get one, else Playwright's.
# The shell has no window of its own to draw, so a page costs a third less.
set -eu

if command -v chromium-headless-shell > /dev/null; then
    exit
elif [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium-headless-shell > /dev/null
else
    .venv/bin/playwright install --with-deps --only-shell chromium
fi
