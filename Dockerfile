# The viewer serves on loopback only, so the container shares the host's network:
#   docker build -t graybox . && docker run --network host -v graybox:/storage graybox
FROM python:3.11-slim

# Figures and videos need a font.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-dejavu-core \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir -c /source/constraints.txt torch \
        --extra-index-url https://download.pytorch.org/whl/cpu \
    && pip install --no-cache-dir -c /source/constraints.txt /source \
    && useradd --create-home gray \
    && install -d -o gray /storage

USER gray
ENV GRAYBOX_STORAGE=/storage
VOLUME /storage
ENTRYPOINT ["gray"]
CMD ["web", "--no-browser"]
