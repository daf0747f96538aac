# ELBA with AI2-THOR and the detector. From the repository's root:
#   docker build -f cluster/Dockerfile -t elba .
# The driver, with its X module, comes from the host through NVIDIA's container toolkit.
FROM python:3.12-slim-bookworm
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=all

RUN apt-get update && apt-get install --yes --no-install-recommends \
      xserver-xorg-core x11-utils libgl1 libglib2.0-0 libglu1-mesa libxcursor1 libxrandr2 \
      libvulkan1 vulkan-tools \
    && rm -rf /var/lib/apt/lists/*

COPY setup.cfg pyproject.toml constraints.txt README.md LICENSE /src/
COPY experiments /src/experiments
COPY elba_pl /src/elba_pl
RUN pip install --no-cache-dir --constraint /src/constraints.txt "/src[thor,detector]"
COPY cluster/with-x /usr/local/bin/

# Everything that is downloaded or derived lies in the folder mounted here.
WORKDIR /project
ENV ELBA_CACHE=/project/data/cache HF_HOME=/project/data/huggingface \
    TEACH_AI2THOR_BASE_DIR=/project/data/ai2thor
CMD ["elba", "doctor", "--preset", "paper"]
