# From the top of the repository: docker build --file deploy/Dockerfile --tag bbj-bot .
FROM python:3.11-slim AS build
WORKDIR /src
COPY requirements.txt ./
RUN python -m venv /opt/bbj-bot && /opt/bbj-bot/bin/pip install --no-cache-dir --requirement requirements.txt
COPY pyproject.toml README.md ./
COPY bot bot
RUN /opt/bbj-bot/bin/pip install --no-cache-dir --no-deps . && /opt/bbj-bot/bin/pip check

FROM python:3.11-slim
# A BBj that is mounted at /opt/bbx needs Java: --build-arg PACKAGES=default-jre-headless
ARG PACKAGES=""
RUN if [ -n "$PACKAGES" ]; then \
        apt-get update && apt-get install --yes --no-install-recommends $PACKAGES && rm -r /var/lib/apt/lists/*; \
    fi
RUN useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin bbj-bot \
    && install --directory --owner bbj-bot --group bbj-bot --mode 700 /data
COPY --from=build /opt/bbj-bot /opt/bbj-bot
ENV PATH=/opt/bbj-bot/bin:$PATH BBJ_BOT_DATA_DIR=/data BBJ_BOT_HOST=0.0.0.0 PORT=8000
# As numbers, so that Kubernetes can tell that this is not root.
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s --timeout=10s CMD ["python", "-Ic", "import http.client, os; \
web = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT']), timeout=5); \
web.request('GET', '/readyz'); raise SystemExit(web.getresponse().status != 200)"]
ENTRYPOINT ["bbj-bot"]
CMD ["serve"]
