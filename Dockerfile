FROM python:3.13-slim AS build
WORKDIR /src
COPY . .
RUN python -m venv /opt/bachot \
    && /opt/bachot/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home bachot \
    && install --directory --owner bachot --group bachot --mode 700 /data
COPY --from=build /opt/bachot /opt/bachot
ENV PATH=/opt/bachot/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    BACHOT_DATA_DIR=/data
USER 10001
WORKDIR /home/bachot
# Holds the embedded database, which runs unless BACHOT_DATABASE_URL is set.
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, timeout=4); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["bachot", "serve", "--host", "0.0.0.0"]
