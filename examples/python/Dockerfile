# Troupe's actor, with your environment and its packages. See docs/pettingzoo.md.
ARG ACTOR_IMAGE=troupe-actor
FROM ${ACTOR_IMAGE}
USER root
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv && python3 -m venv /opt/venv
COPY requirements.txt /app/
RUN /opt/venv/bin/pip install --no-cache-dir --requirement /app/requirements.txt
COPY . /app
ENV PATH=/opt/venv/bin:$PATH
WORKDIR /app
USER 10001
