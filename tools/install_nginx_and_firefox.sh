#!/bin/sh
# Gives the tests an nginx to stand before a room, and a second browser.
set -eu

if command -v nginx > /dev/null && command -v firefox-esr > /dev/null; then
    exit
elif [ "$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-upgrade \
        firefox-esr nginx-light openssl > /dev/null
else
    echo "Two tests need nginx and firefox-esr. On Debian: sudo sh $0" >&2
fi
