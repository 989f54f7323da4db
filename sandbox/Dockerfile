# The image in which the Docker sandbox builds and runs bots. It has toolchains, but no Spar code.
ARG BASE_IMAGE=debian:12-slim
FROM ${BASE_IMAGE}

# The JDK's package fails to install without the man directory, which slim images do not have.
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        -o Dpkg::Options::=--force-unsafe-io \
        python3 python3-numpy nodejs gcc g++ make default-jdk-headless golang-go rustc \
        cargo cmake esbuild \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* /usr/share/doc /usr/share/go-*/test /usr/lib/jvm/*/jmods

# Each bot runs with one of these user ids (BOT_UIDS in common/environment.py), and needs a name.
RUN echo 'bot:x:60578:' >>/etc/group \
    && seq --format 'bot:x:%g:60578::/tmp:/bin/sh' 60578 61183 >>/etc/passwd
