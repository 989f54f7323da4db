# The image in which the Docker sandbox builds and runs bots. It has toolchains, but no Spar code.
ARG BASE_IMAGE=debian:12-slim
FROM ${BASE_IMAGE}

# The JDK's package fails to install without the man directory, which slim images do not have.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        -o Dpkg::Options::=--force-unsafe-io \
        python3 python3-numpy nodejs gcc g++ make default-jdk-headless golang-go rustc \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* /usr/share/doc /usr/share/go-*/test /usr/lib/jvm/*/jmods
