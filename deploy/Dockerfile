# The image of the site, the scheduler and the worker. Bots run in another: see sandbox/Dockerfile.
ARG BASE_IMAGE=debian:12-slim
FROM ${BASE_IMAGE}

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates python3-venv \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/spar
ENV PATH=/opt/spar/bin:$PATH PYTHONUNBUFFERED=1 LANG=C.UTF-8 SPAR_DATA=/data

COPY requirements.txt /source/
RUN pip install --no-cache-dir -r /source/requirements.txt

COPY . /source
# A new volume gets the owner of the directory that it is mounted on, so create those directories.
RUN pip install --no-cache-dir --no-deps /source \
    && install /source/deploy/spar-secrets /source/deploy/spar-health /opt/spar/bin/ \
    && useradd --uid 10001 --no-create-home --home-dir /data spar \
    && install -d -o spar -g spar /data /secrets/database /secrets/broker /secrets/worker

USER spar
WORKDIR /data
CMD ["gunicorn", "-c", "python:arena.server", "--bind", "0.0.0.0:8000"]
