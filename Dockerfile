# Any base will do whose python3 is 3.11 or later and can make a virtual environment.
ARG BASE_IMAGE=python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS build
ENV PATH=/opt/evocp/bin:$PATH \
    NUMBA_CPU_NAME=generic \
    PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source

# The dependencies get a layer of their own, which a change to the code leaves cached.
COPY pyproject.toml constraints.txt ./
RUN python3 -m venv /opt/evocp \
    && python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && pip install --no-cache-dir --no-compile --only-binary :all: --constraint constraints.txt --requirement requirements.txt

COPY README.md LICENSE NOTICE.md ./
COPY service service
# A read-only container cannot cache bytecode. Unchecked hashes keep it valid whatever a builder
# does to the files' times.
RUN pip install --no-cache-dir --no-compile --no-deps . \
    && pip uninstall --yes pip setuptools \
    && python -m compileall -q -f -j 0 --invalidation-mode unchecked-hash /opt/evocp/lib \
    && evocp compile \
    && evocp models init --store /models

FROM ${BASE_IMAGE}
# The official Python images ship the standard library without its bytecode.
RUN python3 -c "import compileall, re, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), rx=re.compile('site-packages'), quiet=1)" \
    && useradd --uid 10001 --user-group --no-create-home --no-log-init --shell /usr/sbin/nologin evocp \
    && install --directory --owner 10001 --group 10001 /models
COPY --from=build /opt/evocp /opt/evocp
COPY --from=build --chown=10001:10001 /models /models

# The loops were compiled for any processor of this architecture.
ENV PATH=/opt/evocp/bin:$PATH \
    NUMBA_CPU_NAME=generic \
    EVOCP_HOST=0.0.0.0 \
    EVOCP_STORE=/models
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["evocp", "health"]
ENTRYPOINT ["evocp"]
CMD ["serve"]
