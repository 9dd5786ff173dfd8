FROM python:3.11-slim AS build
# Leave out an extra that has no build for your processor: --build-arg EXTRAS=ifc
ARG EXTRAS=ifc,scan
COPY . /source
RUN python -m venv /venv \
    && /venv/bin/pip install --no-cache-dir -c /source/constraints.txt "/source[${EXTRAS}]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home wythe
COPY --from=build /venv /venv
ENV PATH=/venv/bin:$PATH WYTHE_HOME=/home/wythe/data
USER 10001
WORKDIR /home/wythe
EXPOSE 8000
CMD ["wythe", "serve", "--host", "0.0.0.0"]
