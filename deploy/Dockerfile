# Two images, built from the repository's root:
#
#   docker build -f deploy/Dockerfile --target slim    -t quizwright:0.1.0 .
#   docker build -f deploy/Dockerfile --target trainer -t quizwright-trainer:0.1.0 .

FROM python:3.15-slim AS installer
WORKDIR /src
ENV VIRTUAL_ENV=/opt/quizwright UV_CONSTRAINT=requirements.lock UV_COMPILE_BYTECODE=1
COPY pyproject.toml requirements.lock ./
RUN python -m venv /opt/uv \
    && /opt/uv/bin/pip install --constraint requirements.lock uv \
    && python -m venv --without-pip /opt/quizwright

FROM installer AS slim-packages
RUN /opt/uv/bin/uv pip install --requirements pyproject.toml

# torch's wheels bring CUDA with them. The node supplies only the driver.
FROM installer AS trainer-packages
RUN /opt/uv/bin/uv pip install --requirements pyproject.toml --extra local

# A layer of its own, so that a change to the code does not move gigabytes of packages.
FROM installer AS application
COPY LICENSE README.md ./
COPY services services
RUN /opt/uv/bin/uv pip install --no-deps .

# The user is vLLM's, since the two share volumes. A new Docker volume takes its owner from these folders.
FROM python:3.15-slim AS runtime
RUN useradd --uid 2000 --gid 0 --home-dir /tmp quizwright \
    && install --directory --owner 2000 --group 0 --mode 775 /data /data/adapters /models
ENV PATH=/opt/quizwright/bin:$PATH
ENTRYPOINT ["quizwright"]

FROM runtime AS trainer
# Triton compiles a launcher for TRL's GPU kernels when they are first used.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev && rm -r /var/lib/apt/lists
# Some clusters, such as GKE, only mount the driver here. Without it, torch would train on the CPU.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64
COPY --from=trainer-packages /opt/quizwright /opt/quizwright
COPY --from=application /opt/quizwright /opt/quizwright
USER 2000:0

FROM runtime AS slim
COPY --from=slim-packages /opt/quizwright /opt/quizwright
COPY --from=application /opt/quizwright /opt/quizwright
USER 2000:0
