# Debian's PostgreSQL and Redis, started as docker-compose.yml starts the official images.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        -o Dpkg::Options::=--force-unsafe-io postgresql-15 redis-server \
    && install -d -o postgres -m 700 /var/lib/postgresql/data
ENV PATH=/usr/lib/postgresql/15/bin:$PATH PGDATA=/var/lib/postgresql/data
USER postgres
CMD set -e; if [ ! -s $PGDATA/PG_VERSION ]; then \
        initdb -E UTF8 -U $POSTGRES_USER --pwfile $POSTGRES_PASSWORD_FILE; \
        echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres; \
        echo "host all all all scram-sha-256" >>$PGDATA/pg_hba.conf; \
    fi; exec postgres -c listen_addresses='*'
