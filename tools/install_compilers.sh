#!/bin/sh
# Gives the tests of the exports a C compiler, a LaTeX with TikZ, and fonts for wide scripts.
set -eu

if command -v cc > /dev/null && command -v pdflatex > /dev/null && kpsewhich tikz.sty > /dev/null &&
    ! { command -v fc-list > /dev/null && [ -z "$(fc-list :lang=zh)" ]; }; then
    exit
elif [ "$(id -u)" = 0 ] && command -v apt-get > /dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-upgrade \
        gcc libc6-dev texlive-latex-base texlive-pictures fonts-dejavu-core fonts-wqy-microhei \
        > /dev/null
else
    echo "Some tests of the exports need cc, pdflatex with TikZ, and a Chinese font." >&2
    echo "On Debian: sudo sh $0" >&2
fi
