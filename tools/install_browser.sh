#!/bin/sh
# Gives the browser tests a Chromium: the system's if it has or can get one, else Playwright's.
set -eu

if command -v chromium > /dev/null; then
    exit
elif [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium > /dev/null
else
    .venv/bin/playwright install --with-deps chromium
fi
