# From the repository's root: docker build -f deploy/Dockerfile --target TARGET .
# The targets are actor, learner, learner-cuda, prometheus and grafana.
ARG BUILD_IMAGE=mambaorg/micromamba:2.3.2
ARG BASE_IMAGE=debian:12.11-slim
ARG PROMETHEUS_IMAGE=prom/prometheus:v3.5.0
ARG GRAFANA_IMAGE=grafana/grafana:11.6.5

# The sources without deploy/, so that a change to a dashboard does not build the programs again.
FROM ${BASE_IMAGE} AS source
COPY . /source
RUN rm -r /source/deploy

FROM ${BUILD_IMAGE} AS cpu-build
USER root
COPY --from=source /source /source
RUN --mount=type=cache,target=/root/.cache/troupe \
    /source/scripts/stage release /out/actor troupe && \
    /source/scripts/stage release /out/learner troupe troupe-learner && \
    rm -r /source/build

FROM ${BUILD_IMAGE} AS cuda-build
USER root
COPY --from=source /source /source
RUN --mount=type=cache,target=/root/.cache/troupe \
    /source/scripts/stage cuda /out troupe troupe-learner && \
    mkdir /out/site-packages && \
    cd "$(/source/scripts/toolchain cuda)/lib/python3.12/site-packages" && \
    cp -r --parents torch/lib nvidia/*/lib /out/site-packages && \
    rm -r /source/build

FROM ${BASE_IMAGE} AS service
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --no-create-home troupe && \
    install -d -o troupe -g troupe /runs /pools /keys /volumes/learner /volumes/actor \
      /volumes/league /volumes/monitor /volumes/operator /volumes/grafana
COPY deploy/make-keys deploy/start-learner /usr/local/bin/
ENV PATH=/opt/troupe/bin:/usr/local/bin:/usr/bin:/bin TROUPE_CREDENTIALS=/keys
USER 10001

# It also runs the league and the monitor.
FROM service AS actor
COPY --from=cpu-build /out/actor /opt/troupe
HEALTHCHECK --interval=10s --start-period=30s CMD ["troupe", "health", "actor", "127.0.0.1:7412"]
CMD ["troupe", "actor", "--listen=127.0.0.1:7412"]

FROM service AS learner-service
HEALTHCHECK --interval=10s --start-period=5m CMD ["troupe", "health", "learner", "127.0.0.1:7410"]
CMD ["start-learner"]

FROM learner-service AS learner
COPY --from=cpu-build /out/learner /opt/troupe

FROM learner-service AS learner-cuda
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=cuda-build /out /opt/troupe

FROM ${PROMETHEUS_IMAGE} AS prometheus
COPY deploy/prometheus/prometheus.yml deploy/prometheus/alerts.yml /etc/prometheus/

FROM ${GRAFANA_IMAGE} AS grafana
COPY deploy/grafana/datasources.yml /etc/grafana/provisioning/datasources/troupe.yml
COPY deploy/grafana/dashboards.yml /etc/grafana/provisioning/dashboards/troupe.yml
COPY deploy/grafana/troupe.json /etc/grafana/dashboards/troupe.json
ENV GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH=/etc/grafana/dashboards/troupe.json \
    GF_SECURITY_ADMIN_PASSWORD__FILE=/run/secrets/grafana-password \
    GF_ANALYTICS_REPORTING_ENABLED=false \
    GF_ANALYTICS_CHECK_FOR_UPDATES=false
