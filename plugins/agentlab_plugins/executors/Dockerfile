# The image of the `container` executor. A base needs Python 3.11 or later as `python3`, and
# either pip or these libraries; with the libraries, the build needs no network.
ARG BASE_IMAGE=python:3.13-slim
FROM ${BASE_IMAGE}
RUN python3 -c "import pandas, matplotlib" 2>/dev/null \
    || python3 -m pip install --no-cache-dir "pandas>=3.1,<4" "matplotlib>=3.11,<4"
USER 65534:65534
