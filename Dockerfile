# docker build -t graybox .
# docker run -p 8421:8421 -v graybox:/storage graybox
FROM python:3.11-slim AS build

RUN python -m venv /opt/graybox
COPY constraints.txt /source/
RUN /opt/graybox/bin/pip install --no-cache-dir -c /source/constraints.txt torch \
        --extra-index-url https://download.pytorch.org/whl/cpu
COPY . /source
RUN /opt/graybox/bin/pip install --no-cache-dir -c /source/constraints.txt /source

FROM python:3.11-slim

# Figures and videos need fonts. Debian drops old versions, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends \
        fonts-dejavu-core fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 gray \
    && install -d -o gray /storage
COPY --from=build /opt/graybox /opt/graybox

USER 1000
ENV PATH=/opt/graybox/bin:$PATH GRAYBOX_STORAGE=/storage
VOLUME /storage
EXPOSE 8421
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8421/healthz')"]
ENTRYPOINT ["gray"]
CMD ["web", "--no-browser", "--host", "0.0.0.0"]
