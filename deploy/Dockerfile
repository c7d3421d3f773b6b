# From the repository's root: docker build --file deploy/Dockerfile --tag deskhand .
FROM python:3.13-slim AS build
WORKDIR /src
COPY requirements requirements
RUN python -m venv /opt/deskhand && /opt/deskhand/bin/pip install --no-cache-dir --no-deps --requirement requirements/base.txt
COPY pyproject.toml README.md LICENSE ./
COPY app app
RUN /opt/deskhand/bin/pip install --no-cache-dir --no-deps . && /opt/deskhand/bin/pip check

FROM python:3.13-slim
RUN useradd --uid 10001 --user-group --home-dir /data --create-home deskhand
COPY --from=build /opt/deskhand /opt/deskhand
ENV PATH=/opt/deskhand/bin:$PATH DESKHAND_DATA_DIR=/data
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=60s CMD ["python", "-c", "import http.client as h, sys; c = h.HTTPConnection('127.0.0.1', 8000, timeout=5); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["deskhand"]
CMD ["serve", "--host", "0.0.0.0"]
