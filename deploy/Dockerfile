# From the repository's root: docker build -f deploy/Dockerfile -t mtscore .
FROM python:3.12-slim-bookworm

ENV MTSCORE_CACHE=/var/cache/mtscore PYTHONUNBUFFERED=1
COPY . /usr/src/mtscore
RUN pip install --no-cache-dir --constraint /usr/src/mtscore/constraints.txt /usr/src/mtscore \
    && useradd --uid 10001 --create-home mtscore \
    && install --directory --owner mtscore "$MTSCORE_CACHE"

USER 10001
WORKDIR /home/mtscore
# Kernels are compiled for the builder's processor. On another kind, a worker compiles them again as it starts.
RUN mtscore compile

ENTRYPOINT ["mtscore"]
CMD ["worker"]
